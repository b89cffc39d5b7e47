#include "sim/cli/serve/hosting.h"

#include <inttypes.h>
#include <string.h>

#include "core/text.h"
#include "sim/cli/report/engine.h"
#include "sim/cli/report/fault_json.h"

static void print_note(void *context, enum note_level level, uint32_t rank, const char *text)
{
    const struct serving_values *const values = context;

    (void)rank;
    if (level <= values->log_level) {
        cli_say_lines("%s", text);
    }
}

static bool open_ranks(struct hosting *hosting, bool loopback, struct error *error)
{
    for (uint32_t rank = 0; rank < hosting->values->ranks; rank++) {
        if (!server_open_rank(hosting->server, rank, loopback, error)) {
            return false;
        }
    }
    return serving_start_records(hosting->server, hosting->values, &hosting->watching, error);
}

enum exit_status hosting_begin(struct hosting *hosting, struct serving_values *values,
                               struct server_config config, bool loopback)
{
    struct error error;

    *hosting = (struct hosting){
        .values = values,
        .engines = serving_open_engines(values, config.enacted),
        .strictness = config.strictness,
    };
    if (!hosting->engines) {
        return EXIT_USAGE;
    }
    config.engines = hosting->engines;
    config.note = print_note;
    config.context = values;
    hosting->server = server_create(&config, &error);
    if (hosting->server && open_ranks(hosting, loopback, &error)) {
        return EXIT_OK;
    }
    cli_say("%s", error.text);
    return EXIT_USAGE;
}

enum exit_status hosting_end(struct hosting *hosting, enum exit_status status)
{
    server_destroy(hosting->server);
    return hosting->engines ? cli_close_engines(hosting->engines, status) : status;
}

const char *hosting_status(const struct hosting *hosting, bool has_broken)
{
    const struct server_summary *const summary = server_summary(hosting->server);

    if (!server_has_failed(hosting->server) && !has_broken) {
        return "ok";
    }
    return summary->failed_calls > 0 && !has_broken && !summary->halt_cause ? "hang" : "error";
}

void hosting_say_failures(const struct hosting *hosting)
{
    const struct server_summary *const summary = server_summary(hosting->server);
    const uint64_t failed_calls = summary->failed_calls;
    const uint64_t findings = summary->findings.total;

    if (failed_calls > 0) {
        cli_say("%" PRIu64 " stuck call%s failed", failed_calls, plural(failed_calls));
    }
    if (strictness_fails(&hosting->strictness, summary->errata, 0)) {
        cli_say("failed by --fail-on-errata: real cards would meet the errata above");
    }
    if (strictness_fails(&hosting->strictness, 0, findings)) {
        cli_say("failed by --fail-on-findings: the monitors had %" PRIu64 " finding%s", findings,
                plural(findings));
    }
}

void hosting_add_json(yajl_gen json, const struct hosting *hosting, const char *status)
{
    const struct server_summary *const summary = server_summary(hosting->server);

    json_boolean(json, "ok", strcmp(status, "ok") == 0);
    json_string(json, "status", status);
    if (summary->halt_cause) {
        json_string(json, "cause", summary->halt_cause);
    }
    json_number(json, "failed_calls", summary->failed_calls);
    json_string(json, "digest", hex_digest(summary->digest).text);
    json_errata(json, "errata", summary->errata);
    json_findings(json, &summary->findings);
    json_engines(json, hosting->engines, (uint32_t)hosting->values->ranks);
    json_algorithm(json, server_cluster(hosting->server));
}
