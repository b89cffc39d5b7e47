#include "sim/cli/replay/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/text.h"
#include "sim/cli/report/counters.h"
#include "sim/cli/report/engine.h"
#include "traces/describe.h"

enum {
    MOST_RANKS_SHOWN = 8,
    MOST_FINDINGS_SHOWN = 4,
};

/* By enum trace_status. */
static const char *const past_words[] = {"was right", "was wrong", "hung", "failed"};
static const char *const present_words[] = {"is right", "is wrong", "hangs", "fails"};
static const char *const changed_words[] = {"is now right", "is now wrong", "now hangs",
                                            "now fails"};
static const char *const same_words[] = {"is still right", "is still wrong", "still hangs",
                                         "still fails"};

bool replay_is_ok(const struct replay_report *report)
{
    const struct replay_outcome *const outcome = report->outcome;

    for (size_t run = 0; report->plan->mode == REPLAY_CHANGED && run < outcome->runs.count; run++) {
        if (outcome->runs.items[run].replayed.status != TRACE_STATUS_OK) {
            return false;
        }
    }
    return !outcome->difference.what && !outcome->is_halted;
}

struct error replay_describe_reply(const struct changed_reply *reply)
{
    const char *const operation = operation_name((uint32_t)reply->subject);
    struct error text = {""};

    switch (reply->kind) {
    case REPLY_RETURN_CODE:
        error_set(&text, "%s returns 0x%" PRIx64 ", not 0x%" PRIx64 " (%s)", operation,
                  reply->new_value, reply->old_value,
                  return_code_meaning(
                      (uint32_t)(reply->new_value != 0 ? reply->new_value : reply->old_value)));
        break;
    case REPLY_WORD:
        error_set(&text, "the word at 0x%" PRIx64 " reads 0x%" PRIx64 ", not 0x%" PRIx64,
                  reply->subject, reply->new_value, reply->old_value);
        break;
    case REPLY_MEMORY:
        error_set(&text, "memory at 0x%" PRIx64 " reads differently: hash %s, not %s",
                  reply->subject, hex_digest(reply->new_value).text,
                  hex_digest(reply->old_value).text);
        break;
    default:
        error_set(&text, "%s has ended, where it hung: the trace lacks what the program does next",
                  operation);
        break;
    }
    return text;
}

static struct short_text cycle_of(const struct cluster_config *config,
                                  const struct kept_event *kept)
{
    return grouped(kept->event.time / config->card.timing.clock_period);
}

static struct description describe(const struct kept_event *kept)
{
    const struct trace_event event = kept_event_recall(kept);

    return trace_describe(&event);
}

static void print_side(const struct replay_report *report, const char *label,
                       const struct kept_event *kept, const char *otherwise)
{
    const struct trace_event *const event = &kept->event;

    printf("  %s  ", label);
    if (event->id == 0) {
        printf("%s\n", otherwise);
        return;
    }
    printf("cycle %s (%s ps)", cycle_of(&report->plan->config, kept).text,
           grouped(event->time).text);
    if (event->rank != NO_RANK) {
        printf(", rank %u", event->rank);
    }
    if (event->cause != 0) {
        printf(", cause %s", grouped(event->cause).text);
    }
    printf(": %s\n", describe(kept).text);
}

static void print_difference(const struct replay_report *report)
{
    const struct difference *const difference = &report->outcome->difference;

    printf("event %s differs, in its %s; all before it match\n",
           grouped(report->outcome->events + 1).text, difference->what);
    print_side(report, "recorded", &difference->recorded, "nothing: the trace has ended");
    print_side(report, "replayed", &difference->replayed, "nothing");
}

static uint64_t total_wrong(const struct replay_report *report, const struct run_verdict *verdict)
{
    uint64_t total = 0;

    for (uint32_t rank = 0; verdict->wrong && rank < report->plan->config.ranks; rank++) {
        total += verdict->wrong[rank];
    }
    return total;
}

static void print_extent(const struct replay_report *report, const struct run_verdict *verdict)
{
    const uint64_t wrong = total_wrong(report, verdict);

    if (verdict->status == TRACE_STATUS_WRONG && wrong > 0) {
        printf(" in %s element%s", grouped(wrong).text, plural(wrong));
    }
}

static void print_indented(const char *text)
{
    while (*text) {
        const size_t length = strcspn(text, "\n");

        printf("  %.*s\n", (int)length, text);
        text += length + (text[length] != '\0');
    }
}

static void print_halt(const struct replayed_run *run)
{
    printf("run %" PRIu64 " fails, as the cards halt\n", run->number);
    print_indented(run->replayed.cause);
}

static void print_exact(const struct replay_report *report)
{
    const struct replay_outcome *const outcome = report->outcome;
    const bool is_served = report->plan->hosts == HOSTS_SOCKET;

    if (outcome->difference.what) {
        print_difference(report);
    } else if (outcome->is_halted) {
        printf("the first %s events match\n", grouped(outcome->events).text);
    }
    if (outcome->is_halted) {
        print_halt(&outcome->runs.items[outcome->runs.count - 1]);
    }
    if (!replay_is_ok(report)) {
        return;
    }
    printf("all %s events match%s\n", grouped(outcome->events).text,
           report->is_complete || outcome->has_stopped ? "" : ", as far as the trace goes");
    for (size_t index = 0; index < outcome->runs.count; index++) {
        const struct replayed_run *const run = &outcome->runs.items[index];

        if (run->recorded.is_known) {
            printf("  run %" PRIu64 " %s", run->number, past_words[run->recorded.status]);
            print_extent(report, &run->recorded);
            printf("%s", is_served ? "\n" : "");
        }
        if (run->recorded.has_digest) {
            if (is_served) {
                printf("  the server had %zu run%s, whose results are not judged", index + 1,
                       plural(index + 1));
            }
            printf("; digest %s\n", hex_digest(run->replayed.digest).text);
        }
    }
}

static void print_run(const struct replay_report *report, const struct replayed_run *run,
                      bool is_unfinished)
{
    const enum trace_status now = run->replayed.status;

    printf("run %" PRIu64 " ", run->number);
    if (is_unfinished || !run->recorded.is_known) {
        printf("%s", present_words[now]);
        print_extent(report, &run->replayed);
        printf(" so far");
    } else if (run->replayed.is_in_doubt) {
        printf("%s", past_words[run->recorded.status]);
        print_extent(report, &run->recorded);
        printf(", and the trace cannot tell whether that is fixed%s",
               now == TRACE_STATUS_HANG ? ": some ranks get further than it goes" : "");
    } else {
        printf("%s", past_words[run->recorded.status]);
        print_extent(report, &run->recorded);
        printf(", and %s", (now == run->recorded.status ? same_words : changed_words)[now]);
        print_extent(report, &run->replayed);
        if (now == TRACE_STATUS_OK && run->recorded.status >= TRACE_STATUS_HANG) {
            printf(", as far as its program got");
        }
    }
    printf("\n");
    if (run->replayed.cause) {
        print_indented(run->replayed.cause);
    }
    if (run->replayed.has_digest) {
        const bool is_same = run->replayed.digest == run->recorded.digest;

        printf("  digest %s, %s%s\n", hex_digest(run->replayed.digest).text,
               is_same ? "as recorded" : "recorded ",
               is_same ? "" : hex_digest(run->recorded.digest).text);
    }
}

static void print_rest(uint64_t count, uint64_t shown)
{
    if (count > shown) {
        printf("  and %s more\n", grouped(count - shown).text);
    }
}

static void print_replies(const struct replay_outcome *outcome)
{
    const uint64_t count = outcome->changed_reply_count;

    if (count > 0) {
        printf("%s changed %s could have altered the program:\n", grouped(count).text,
               count == 1 ? "reply" : "replies");
    }
    for (size_t index = 0; index < outcome->kept_reply_count; index++) {
        const struct changed_reply *const reply = &outcome->kept_replies[index];

        printf("  rank %u, cycle %s: %s\n", reply->rank, grouped(reply->when).text,
               replay_describe_reply(reply).text);
    }
    print_rest(count, outcome->kept_reply_count);
    if (outcome->changed_durations > 0) {
        printf("%s read%s of the cycle counter gave another number\n",
               grouped(outcome->changed_durations).text, plural(outcome->changed_durations));
    }
    if (count == 0) {
        printf("no %sreply to the program has changed\n",
               outcome->changed_durations > 0 ? "other " : "");
    }
}

static void print_findings(const struct findings *findings)
{
    const size_t shown = min64(findings->kept.count, MOST_FINDINGS_SHOWN);

    if (findings->total > 0) {
        printf("the monitors have %s finding%s:\n", grouped(findings->total).text,
               plural(findings->total));
    }
    for (size_t index = 0; index < shown; index++) {
        printf("  %s\n", finding_describe(&findings->kept.items[index]).text);
    }
    print_rest(findings->total, shown);
}

static void print_changed(const struct replay_report *report)
{
    const struct replay_outcome *const outcome = report->outcome;

    for (size_t index = 0; index < outcome->runs.count; index++) {
        const struct replayed_run *const run = &outcome->runs.items[index];

        if (replay_has_halted(outcome, run)) {
            print_halt(run);
        } else {
            print_run(report, run, index + 1 == outcome->runs.count && !run->replayed.has_digest);
        }
    }
    printf("%s call%s judged, and %s not\n", grouped(outcome->judged_calls).text,
           outcome->judged_calls == 1 ? " was" : "s were", grouped(outcome->unjudged_calls).text);
    print_findings(&outcome->findings);
    print_replies(outcome);
}

static void print_stop(const struct replay_report *report)
{
    const struct replay_outcome *const outcome = report->outcome;
    const struct cluster_config *const config = &report->plan->config;

    printf("stopped after cycle %s%s\n", grouped(report->plan->until).text,
           outcome->under_way.count == 0 ? ", with no call under way" : "");
    for (size_t index = 0; index < min64(outcome->under_way.count, MOST_RANKS_SHOWN); index++) {
        const struct call_under_way *const busy = &outcome->under_way.items[index];

        printf("  rank %u, since cycle %s: %s\n", busy->call.event.rank,
               cycle_of(config, &busy->call).text, describe(&busy->call).text);
        if (busy->latest.event.id != busy->call.event.id) {
            printf("    last, at cycle %s: %s\n", cycle_of(config, &busy->latest).text,
                   describe(&busy->latest).text);
        }
    }
    print_rest(outcome->under_way.count, MOST_RANKS_SHOWN);
}

void replay_print_text(const struct replay_report *report)
{
    (report->plan->mode == REPLAY_CHANGED ? print_changed : print_exact)(report);
    print_engines(report->plan->config.engines, report->plan->config.ranks,
                  report->outcome->is_halted);
    print_plugins(report->plan->config.engines, report->plan->config.ranks,
                  report->outcome->runs.count > 1);
    if (report->tally) {
        print_counters(report->tally);
    }
    if (report->outcome->has_stopped) {
        print_stop(report);
    } else if (report->plan->until != NEVER && !report->outcome->difference.what &&
               !report->outcome->is_halted) {
        printf("the replay is over by the end of cycle %s\n", grouped(report->plan->until).text);
    }
}
