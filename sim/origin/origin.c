#include "sim/origin/origin.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/machine.h"
#include "sim/engines.h"
#include "sim/firmware/record.h"
#include "sim/origin/causes.h"
#include "sim/replay/replay.h"

enum {
    EARLIER_EVENTS = 1 << 20 /* kept from before the call, to tell whose data is stale */
};

static bool allows(uint64_t chosen, uint64_t value)
{
    return chosen == UNCHOSEN || chosen == value;
}

static bool is_chosen(const struct origin_choice *choice, const struct call_part *part)
{
    return part && part->end && allows(choice->rank, part->rank) &&
           allows(choice->call, part->number);
}

static const struct wrong_result *first_wrong(const struct survey *survey,
                                              const struct origin_choice *choice)
{
    for (size_t index = 0; index < survey->wrong.list.count; index++) {
        const struct wrong_result *const wrong = &survey->wrong.list.items[index];

        if (is_chosen(choice, survey_part(survey, wrong->call))) {
            return wrong;
        }
    }
    return NULL;
}

static const struct call_part *first_with_result(const struct survey *survey,
                                                 const struct origin_choice *choice)
{
    for (size_t index = 0; index < survey->parts.count; index++) {
        const struct call_part *const part = &survey->parts.items[index];

        if (is_chosen(choice, part) && part_shape(part).result > 0) {
            return part;
        }
    }
    return NULL;
}

static void start_at_wrong(struct origin *origin)
{
    const struct call_part *const part = survey_part(&origin->survey, origin->wrong->call);
    const struct trace_wrong *const first = &origin->wrong->first;
    const struct location location = {first->address, first->host != 0};

    origin->start = (struct trail_start){
        .part = part,
        .location = location,
        .element = first->element,
        .is_input = !is_in_result(part, location),
        .is_wrong = true,
    };
}

static bool start_at_choice(struct origin *origin, const struct origin_choice *choice,
                            struct error *error)
{
    const struct call_part *const part = origin->wrong
                                             ? survey_part(&origin->survey, origin->wrong->call)
                                             : first_with_result(&origin->survey, choice);
    const uint64_t element = choice->element == UNCHOSEN ? 0 : choice->element;

    if (!part) {
        return FAIL(error, "no call that fits the choice has ended with a result; "
                           "`cclosim show --kind calls` lists the calls");
    }
    if (element >= part_shape(part).result) {
        return FAIL(error,
                    "--element %" PRIu64 " is not among the %" PRIu64 " of rank %u's result of "
                    "call %" PRIu64,
                    element, part_shape(part).result, part->rank, part->number);
    }
    const struct location result = part->share.result;
    const struct location location = {result.address + element * part->result_size, result.host};

    origin->start = (struct trail_start){
        .part = part,
        .location = location,
        .element = element,
        .is_wrong = origin->wrong && origin->wrong->first.address == location.address,
    };
    return true;
}

static bool explain_element(const char *path, const struct trace_header *header,
                            struct origin *origin, struct error *error)
{
    struct trail_start *const start = &origin->start;
    event_id first = start->part->id;
    event_id last = start->part->end;
    struct movements history;

    origin->subject = SUBJECT_ELEMENT;
    origin->run = start->part->run;
    start->party = survey_party(&origin->survey, start->part);
    if (!start->party) {
        return FAIL(error, "out of memory");
    }
    for (uint32_t member = 0; member < start->part->share.party.size; member++) {
        if (start->party[member]) {
            first = min64(first, start->party[member]->id);
            last = max64(last, start->party[member]->end);
        }
    }
    const bool ok = history_load(path, header->ranks, first - min64(first - 1, EARLIER_EVENTS),
                                 last, &history, error) &&
                    (trail_follow(&history, start, &origin->trail) || FAIL(error, "out of memory"));

    history_destroy(&history);
    return ok && causes_collect(path, header, first, last, origin, error);
}

static bool explain_run(const char *path, const struct trace_header *header,
                        const struct fate *fate, struct origin *origin, struct error *error)
{
    origin->run = fate->run;
    return causes_collect(path, header, fate->start, fate->decided, origin, error);
}

static bool explain_subject(const char *path, const struct trace_header *header,
                            const struct origin_choice *choice, struct origin *origin,
                            struct error *error)
{
    const struct survey *const survey = &origin->survey;
    const event_id hang = survey->hang.call;
    const bool picks =
        choice->rank != UNCHOSEN || choice->call != UNCHOSEN || choice->element != UNCHOSEN;

    origin->wrong = first_wrong(survey, choice);
    if (!picks && hang && !(origin->wrong && origin->wrong->call < hang)) {
        origin->subject = SUBJECT_HANG;
        return explain_run(path, header, &survey->hang, origin, error);
    }
    if (origin->wrong && choice->element == UNCHOSEN) {
        start_at_wrong(origin);
        return explain_element(path, header, origin, error);
    }
    if (picks) {
        return start_at_choice(origin, choice, error) &&
               explain_element(path, header, origin, error);
    }
    if (survey->failure.decided) {
        origin->subject = SUBJECT_FAILURE;
        return explain_run(path, header, &survey->failure, origin, error);
    }
    /* The monitors see what the judge cannot, such as calls that do not match. */
    return !trace_is_served(header) ||
           causes_collect(path, header, survey->first, survey->last, origin, error);
}

/* Puts the replay's words to a call that hung or failed. Returns false when out of memory. */
static bool word_fate(const struct replay_outcome *judged, const struct fate *fate, char **why)
{
    const char *cause = "a call did not end well";

    if (!fate->call || *why) {
        return true;
    }
    for (size_t index = 0; index < judged->runs.count; index++) {
        const struct replayed_run *const run = &judged->runs.items[index];

        if (run->number == fate->run && run->replayed.status == fate->status) {
            cause = run->replayed.cause;
        }
    }
    *why = strdup(cause);
    return *why != NULL;
}

static bool judge(const char *path, const struct engines *engines, struct survey *survey,
                  struct error *error)
{
    struct replay_outcome judged = {.wrong = survey->wrong};
    const bool ok = judge_trace(path, engines, &judged, error) &&
                    ((word_fate(&judged, &survey->hang, &survey->why_hung) &&
                      word_fate(&judged, &survey->failure, &survey->why_failed)) ||
                     FAIL(error, "out of memory"));

    survey->wrong = judged.wrong;
    judged.wrong = (struct wrong_results){0};
    replay_outcome_destroy(&judged);
    return ok;
}

bool origin_find(const char *path, const struct trace_header *header, const struct engines *engines,
                 const struct origin_choice *choice, struct origin *origin, struct error *error)
{
    struct survey *const survey = &origin->survey;
    struct cluster_config config;
    enum recorded_hosts hosts = HOSTS_LOCAL;

    *origin = (struct origin){0};
    if (!settings_read(header, &config, &hosts, error)) {
        return false;
    }
    settings_release(&config); /* only the cards' settings matter here */
    if (!survey_trace(path, header, choice->run == UNCHOSEN ? 0 : choice->run, survey, error)) {
        return false;
    }
    if (!survey->first) {
        return choice->run == UNCHOSEN ? FAIL(error, "the trace has no events")
                                       : FAIL(error, "the trace has no run %" PRIu64, choice->run);
    }

    /* No event records an outside program's wrong result, or an input that a call has changed. */
    const bool needs_judge =
        trace_is_served(header) ||
        (survey->failure.status == TRACE_STATUS_WRONG && survey->wrong.list.count == 0);

    if ((needs_judge && !judge(path, engines, survey, error)) ||
        !explain_subject(path, header, choice, origin, error)) {
        return false;
    }
    origin->suspects = origin->predicted & config.card.enacted;
    if (!origin_is_wrong(origin)) {
        return true;
    }
    const bool has_memory = firmware_record_matches(header, engines_firmwares(engines), error)
                                ? causes_confirm(path, engines, origin)
                                : !error_is_lack_of_memory(error);

    return has_memory || FAIL(error, "out of memory");
}

void origin_destroy(struct origin *origin)
{
    survey_destroy(&origin->survey);
    free(origin->start.party);
    free(origin->trail.leads.items);
    free(origin->findings.kept.items);
}

bool origin_is_wrong(const struct origin *origin)
{
    if (origin->subject == SUBJECT_ELEMENT) {
        return origin->start.is_wrong || origin->trail.is_astray;
    }
    return origin->subject != SUBJECT_NOTHING;
}

bool origin_is_explained(const struct origin *origin)
{
    const uint64_t *const findings = origin->findings.counts;

    if (origin->subject == SUBJECT_FAILURE) {
        return findings[MONITOR_GAVE_UP] > 0 || findings[MONITOR_CORRUPTED] > 0;
    }
    return origin->subject == SUBJECT_HANG || origin->trail.is_astray;
}
