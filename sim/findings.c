#include "sim/findings.h"

#include "core/text.h"

struct finding finding_of(enum monitor monitor, uint32_t rank, cycle when, const char *what)
{
    struct finding finding = {.monitor = monitor, .rank = rank, .when = when};

    error_set(&finding.what, "%s", what);
    return finding;
}

bool findings_add(struct findings *findings, const struct finding *finding)
{
    findings->total++;
    return findings->counts[finding->monitor]++ >= FINDINGS_KEPT_PER_MONITOR ||
           ARRAY_ADD(&findings->kept, *finding);
}

struct error finding_describe(const struct finding *finding)
{
    const bool has_name = finding->monitor != MONITOR_BAD_REQUEST;
    struct error line;

    error_set(&line, "rank %u, cycle %s: %s%s%s", finding->rank, grouped(finding->when).text,
              has_name ? monitor_names[finding->monitor] : "", has_name ? ": " : "",
              finding->what.text);
    return line;
}
