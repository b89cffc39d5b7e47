#include "sim/replay/replay.h"

#include <stdlib.h>
#include <string.h>

#include "core/machine.h"
#include "core/text.h"
#include "sim/engines.h"
#include "sim/firmware/record.h"
#include "sim/replay/cues.h"
#include "traces/line.h"

bool replay_plan(struct replay_plan *plan, struct trace_reader *reader, const char *path,
                 struct error *error)
{
    struct error cause;

    *plan = (struct replay_plan){.reader = reader, .path = path, .until = NEVER};
    if (!settings_read(trace_reader_header(reader), &plan->recorded, &plan->hosts, &cause)) {
        struct description harmless = {""};

        line_add_text(&harmless, (const uint8_t *)cause.text, strlen(cause.text));
        return FAIL(error, "%s: this release cannot build its cluster: %s", path, harmless.text);
    }
    plan->config = plan->recorded;
    return true;
}

void replay_plan_destroy(struct replay_plan *plan)
{
    settings_release(&plan->recorded);
}

static bool has_its_firmware(const struct replay_plan *plan, struct error *error)
{
    struct error cause;

    return firmware_record_matches(trace_reader_header(plan->reader),
                                   engines_firmwares(plan->config.engines), &cause) ||
           FAIL(error, "this takes a replay, so name the trace's firmware with --firmware: %.300s",
                cause.text);
}

bool judge_trace(const char *path, const struct engines *engines, struct replay_outcome *outcome,
                 struct error *error)
{
    struct trace_reader *const reader = trace_reader_open(path, error);
    struct replay_plan plan;
    bool ok = reader && replay_plan(&plan, reader, path, error);

    if (ok) {
        plan.mode = REPLAY_JUDGED;
        plan.config.engines = engines;
        ok = has_its_firmware(&plan, error) && replay_exactly(&plan, outcome, error);
        replay_plan_destroy(&plan);
    }
    if (reader) {
        trace_reader_close(reader);
    }
    return ok && (!outcome->difference.what ||
                  FAIL(error, "%s does not replay: event %s differs; `cclosim replay` shows how",
                       path, grouped(outcome->events + 1).text));
}

/* A server cannot tell right from wrong, so its recording needs the judge too. */
static bool judge_recording(const struct replay_plan *plan, struct replay_outcome *outcome,
                            struct error *error)
{
    const bool had_firmware = firmware_record_patience(trace_reader_header(plan->reader)) > 0;
    const struct engines *const engines =
        had_firmware && engines_are_models(plan->config.engines) ? plan->config.engines : NULL;
    struct replay_outcome judged = {0};
    struct error refusal = {""}; /* then what its events show stands */

    if (is_trace_file(plan->path) && judge_trace(plan->path, engines, &judged, &refusal)) {
        for (size_t run = 0; run < min64(outcome->runs.count, judged.runs.count); run++) {
            struct run_verdict *const recorded = &outcome->runs.items[run].recorded;
            const struct run_verdict own = *recorded;

            *recorded = judged.runs.items[run].replayed;
            recorded->is_known = true;
            judged.runs.items[run].replayed = own;
        }
    }
    replay_outcome_destroy(&judged);
    return !error_is_lack_of_memory(&refusal) || FAIL(error, "%s", refusal.text);
}

bool replay(const struct replay_plan *plan, struct replay_outcome *outcome, struct error *error)
{
    *outcome = (struct replay_outcome){0};
    if (plan->mode != REPLAY_CHANGED) {
        return replay_exactly(plan, outcome, error);
    }
    if (plan->hosts == HOSTS_LOCAL) {
        return replay_local_hosts(plan, outcome, error);
    }
    return replay_socket_hosts(plan, outcome, error) && judge_recording(plan, outcome, error);
}

static void destroy_verdict(struct run_verdict *verdict)
{
    free(verdict->wrong);
    free(verdict->cause);
}

void replay_outcome_destroy(struct replay_outcome *outcome)
{
    for (size_t run = 0; run < outcome->runs.count; run++) {
        destroy_verdict(&outcome->runs.items[run].recorded);
        destroy_verdict(&outcome->runs.items[run].replayed);
    }
    free(outcome->runs.items);
    free(outcome->under_way.items);
    free(outcome->wrong.list.items);
    free(outcome->findings.kept.items);
}
