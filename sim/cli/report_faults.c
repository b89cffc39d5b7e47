/* What `cclosim run` has to say on stderr. */
#include <stdio.h>
#include <string.h>

#include "core/text.h"
#include "sim/cli/cli.h"
#include "sim/cli/report.h"
#include "traces/describe.h"

enum {
    MOST_MISSES_SHOWN = 8
};

static struct short_text label_of(const struct report *report, uint32_t run)
{
    struct short_text label = {""};

    if (plan_run_count(report->plan) > 1) {
        snprintf(label.text, sizeof label.text, "run %u: ", run + 1);
    }
    return label;
}

static bool has_twin_before(const struct findings *findings, size_t position)
{
    for (size_t index = 0; index < position; index++) {
        if (strcmp(findings->kept.items[index].what.text,
                   findings->kept.items[position].what.text) == 0) {
            return true;
        }
    }
    return false;
}

/* Many ranks find the same, which is said once. */
static void say_findings(const struct outcome *outcome, const char *label)
{
    const struct findings *const findings = &outcome->findings;
    uint64_t unshown = findings->total;

    for (size_t index = 0; index < findings->kept.count; index++) {
        const struct error line = finding_describe(&findings->kept.items[index]);

        if (has_twin_before(findings, index)) {
            continue;
        }
        unshown--;
        if (strcmp(line.text, outcome->cause.text) != 0) {
            cli_say("%s%s", label, line.text);
        }
    }
    if (unshown > 0) {
        cli_say("%sand %s more finding%s like these", label, grouped(unshown).text,
                plural(unshown));
    }
}

static struct short_text value_text(const struct expected_value *kind, double value)
{
    struct short_text text = shortest_real(value);

    if (kind->quantity == QUANTITY_RX_STATUS) {
        snprintf(text.text, sizeof text.text, "%s", rx_status_name((uint64_t)value));
    } else if (kind->quantity == QUANTITY_RX_TAG && value == TAG_ANY) {
        text = (struct short_text){"any"};
    }
    return text;
}

static void say_missed_values(const char *path, const struct outcome *outcome, const char *label)
{
    uint64_t misses = 0;

    for (size_t index = 0; index < outcome->observations.count; index++) {
        const struct observation *const seen = &outcome->observations.items[index];

        if (!observation_agrees(seen) && misses++ < MOST_MISSES_SHOWN) {
            cli_say("%s:%u: %s%s %s%s, and %s was expected", path, seen->expected->line, label,
                    expected_value_name(seen->expected).text,
                    seen->exists ? "is " : "does not exist",
                    seen->exists ? value_text(seen->expected, seen->value).text : "",
                    value_text(seen->expected, seen->expected->value).text);
        }
    }
    if (misses > MOST_MISSES_SHOWN) {
        cli_say("%s: %sand %s more values differ", path, label,
                grouped(misses - MOST_MISSES_SHOWN).text);
    }
}

static void say_missed_outcome(const char *path, const struct expected_outcome *expected,
                               const struct outcome *outcome, const char *label)
{
    if (expected->status != outcome->status && expected->status != RUN_OK) {
        cli_say("%s:%u: %sthe status is %s, and %s was expected", path, expected->line, label,
                status_names[outcome->status], status_names[expected->status]);
    }
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(expected->errata & ~outcome->errata, erratum)) {
            cli_say("%s:%u: %s%s was expected, and is not predicted", path, expected->line, label,
                    errata[erratum].name);
        }
    }
    for (enum monitor monitor = 0; monitor < MONITOR_COUNT; monitor++) {
        if ((expected->monitors >> monitor & 1) && outcome->findings.counts[monitor] == 0) {
            cli_say("%s:%u: %sa finding of %s was expected, and there is none", path,
                    expected->line, label, monitor_names[monitor]);
        }
    }
}

static void say_run(const struct report *report, uint32_t run)
{
    const struct run_plan *const plan = report->plan;
    const struct outcome *const outcome = &report->runs[run];
    const struct short_text label = label_of(report, run);

    if (outcome->status == RUN_WRONG || outcome->status == RUN_ERROR) {
        cli_say("%s%s", label.text, outcome->cause.text);
    }
    say_findings(outcome, label.text);
    if (outcome->hang) {
        fprintf(stderr, "%s%s", label.text, outcome->hang);
    }
    if (outcome->hang && plan->trace_path) {
        fprintf(stderr, "  to see the state: cclosim state %s --run %u\n", plan->trace_path,
                run + 1);
    }
    if (plan->scenario_path && !outcome->is_halted) {
        say_missed_outcome(plan->scenario_path, &plan_run(plan, run)->expected, outcome,
                           label.text);
        say_missed_values(plan->scenario_path, outcome, label.text);
    }
}

void report_say_faults(const struct report *report)
{
    errata_set predicted = 0;

    for (uint32_t run = 0; run < report->run_count; run++) {
        say_run(report, run);
        predicted |= report->runs[run].errata;
    }
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(predicted & ~report->plan->strictness.ignored, erratum)) {
            cli_say("%s", erratum_warning(erratum).text);
        }
    }
}
