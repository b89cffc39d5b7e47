/* The report of `cclosim replay --json`. */
#include "core/text.h"
#include "sim/cli/replay/report.h"
#include "sim/cli/report/counters.h"
#include "sim/cli/report/engine.h"
#include "sim/cli/trace/event_json.h"
#include "traces/describe.h"

static const char *const reply_names[] = {
    [REPLY_RETURN_CODE] = "return-code",
    [REPLY_WORD] = "word",
    [REPLY_MEMORY] = "memory",
    [REPLY_ENDED] = "ended",
};

static void write_verdict(yajl_gen json, const struct replay_report *report,
                          const struct run_verdict *verdict, bool is_known)
{
    if (!is_known) {
        json_null(json, "status");
        json_null(json, "wrong");
    } else {
        json_string(json, "status", trace_status_name(verdict->status));
        json_array(json, "wrong");
        for (uint32_t rank = 0; rank < report->plan->config.ranks; rank++) {
            json_number(json, NULL, verdict->wrong ? verdict->wrong[rank] : 0);
        }
        yajl_gen_array_close(json);
    }
    if (verdict->is_in_doubt) {
        json_boolean(json, "in_doubt", true);
    }
    if (verdict->cause) {
        json_string(json, "cause", verdict->cause);
    }
    if (verdict->has_digest) {
        json_string(json, "digest", hex_digest(verdict->digest).text);
    } else {
        json_null(json, "digest");
    }
}

static void write_run(yajl_gen json, const struct replay_report *report,
                      const struct replayed_run *run)
{
    struct run_verdict recorded = run->recorded;

    if (report->plan->mode != REPLAY_CHANGED && !replay_has_halted(report->outcome, run)) {
        recorded.digest = run->replayed.digest;
        write_verdict(json, report, &recorded, recorded.is_known);
        return;
    }
    write_verdict(json, report, &run->replayed, true);
    json_object(json, "recorded");
    write_verdict(json, report, &recorded, recorded.is_known);
    yajl_gen_map_close(json);
}

/* The keys at the top describe the last run that has a verdict, or else the last. */
static void write_runs(yajl_gen json, const struct replay_report *report)
{
    const struct replay_outcome *const outcome = report->outcome;
    const struct replayed_run *last = &(struct replayed_run){0};

    json_array(json, "runs");
    for (size_t index = 0; index < outcome->runs.count; index++) {
        const struct replayed_run *const run = &outcome->runs.items[index];

        json_object(json, NULL);
        json_number(json, "run", run->number);
        write_run(json, report, run);
        yajl_gen_map_close(json);
        last = run->replayed.has_digest || !last->replayed.has_digest ? run : last;
    }
    yajl_gen_array_close(json);
    write_run(json, report, last);
}

static void write_event(yajl_gen json, const struct replay_report *report, const char *key,
                        const struct kept_event *kept)
{
    const struct trace_header header = {.clock_period =
                                            report->plan->config.card.timing.clock_period};
    const struct trace_event event = kept_event_recall(kept);

    if (event.id == 0) {
        json_null(json, key);
        return;
    }
    json_object(json, key);
    json_event_keys(json, &header, &event);
    yajl_gen_map_close(json);
}

static void write_matching(yajl_gen json, const struct replay_report *report)
{
    const struct difference *const difference = &report->outcome->difference;

    json_boolean(json, "matches", !difference->what && !report->outcome->is_halted);
    if (difference->what) {
        json_object(json, "difference");
        json_number(json, "event", report->outcome->events + 1);
        json_string(json, "in", difference->what);
        write_event(json, report, "recorded", &difference->recorded);
        write_event(json, report, "replayed", &difference->replayed);
        yajl_gen_map_close(json);
    }
}

static void write_reply_value(yajl_gen json, const char *key, enum reply_kind kind, uint64_t value)
{
    if (kind == REPLY_MEMORY) {
        json_string(json, key, hex_digest(value).text);
    } else {
        json_number(json, key, value);
    }
}

static void write_reply(yajl_gen json, const struct changed_reply *reply)
{
    json_object(json, NULL);
    json_string(json, "kind", reply_names[reply->kind]);
    json_number(json, "rank", reply->rank);
    json_number(json, "cycle", reply->when);
    json_number(json, "recorded_event", reply->recorded_event);
    if (reply->kind == REPLY_ENDED) {
        json_null(json, "old");
    } else {
        write_reply_value(json, "old", reply->kind, reply->old_value);
    }
    write_reply_value(json, "new", reply->kind, reply->new_value);
    json_string(json, "text", replay_describe_reply(reply).text);
    yajl_gen_map_close(json);
}

static void write_changes(yajl_gen json, const struct replay_outcome *outcome)
{
    json_number(json, "judged_calls", outcome->judged_calls);
    json_number(json, "unjudged_calls", outcome->unjudged_calls);
    json_number(json, "finding_count", outcome->findings.total);
    json_number(json, "changed_cycle_counts", outcome->changed_durations);
    json_number(json, "changed_reply_count", outcome->changed_reply_count);
    json_array(json, "changed_replies");
    for (size_t index = 0; index < outcome->kept_reply_count; index++) {
        write_reply(json, &outcome->kept_replies[index]);
    }
    yajl_gen_array_close(json);
}

static void write_stop(yajl_gen json, const struct replay_report *report)
{
    const struct replay_outcome *const outcome = report->outcome;

    json_number(json, "stopped_at", report->plan->until);
    json_array(json, "under_way");
    for (size_t index = 0; index < outcome->under_way.count; index++) {
        json_object(json, NULL);
        write_event(json, report, "call", &outcome->under_way.items[index].call);
        write_event(json, report, "latest", &outcome->under_way.items[index].latest);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

void replay_print_json(const struct replay_report *report)
{
    const bool is_changed = report->plan->mode == REPLAY_CHANGED;
    yajl_gen json = json_begin();

    json_boolean(json, "ok", replay_is_ok(report) && !report->is_damaged);
    json_boolean(json, "changed", is_changed);
    json_boolean(json, "complete", report->is_complete);
    json_number(json, "events", report->outcome->events);
    if (is_changed) {
        write_changes(json, report->outcome);
    } else {
        write_matching(json, report);
    }
    write_runs(json, report);
    json_engines(json, report->plan->config.engines, report->plan->config.ranks);
    if (report->tally) {
        json_counters(json, report->tally);
    }
    if (report->outcome->has_stopped) {
        write_stop(json, report);
    }
    json_end(json);
}
