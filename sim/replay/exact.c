/* Makes each request at its recorded time, and compares every event with the recorded one. */
#include <string.h>

#include "sim/replay/stage.h"

struct checker {
    struct stage stage;
    const struct trace_event *next; /* recorded, and read but not yet matched */
    bool is_at_end;
};

static const struct trace_event *peek(struct checker *checker)
{
    if (!checker->next && !checker->is_at_end) {
        checker->next = trace_reader_next(checker->stage.plan->reader);
        checker->is_at_end = !checker->next;
    }
    return checker->next;
}

static bool has_same_data(const struct trace_event *a, const struct trace_event *b)
{
    /* A later release may word its findings better, but an erratum keeps its name. */
    const bool is_wording = trace_schemas[a->kind].data == TRACE_TEXT && a->kind != TRACE_ERRATUM;

    return is_wording || (a->data_bytes == b->data_bytes &&
                          (a->data_bytes == 0 || memcmp(a->data, b->data, a->data_bytes) == 0));
}

/* The name of the first thing that differs, or NULL. Ids are positions, and so are the same. */
static const char *compare(const struct trace_event *a, const struct trace_event *b)
{
    const struct trace_schema *const schema = &trace_schemas[a->kind];

    if (a->kind != b->kind) {
        return "kind";
    }
    if (a->rank != b->rank) {
        return "rank";
    }
    if (a->time != b->time) {
        return "time";
    }
    for (uint32_t field = 0; field < schema->field_count; field++) {
        if (a->fields[field] != b->fields[field]) {
            return schema->fields[field];
        }
    }
    if (a->cause != b->cause) {
        return "cause";
    }
    return has_same_data(a, b) ? NULL : "data";
}

static void differ(struct checker *checker, const struct trace_event *replayed, const char *what)
{
    checker->stage.outcome->difference =
        (struct difference){keep_event(checker->next), keep_event(replayed), what};
}

static void check(struct stage *stage, const struct trace_event *event)
{
    struct checker *const checker = CONTAINER_OF(stage, struct checker, stage);
    struct error note;

    if (!stage_goes_on(stage)) {
        return;
    }
    if (!peek(checker)) {
        if (trace_reader_ending(stage->plan->reader, &note) == TRACE_WHOLE) {
            differ(checker, event, "kind");
        }
        return;
    }
    const char *const what = compare(checker->next, event);

    if (what) {
        differ(checker, event, what);
    } else {
        runs_follow_recording(stage, event);
        checker->next = NULL;
        stage->outcome->events++;
    }
}

static void repeat_request(struct checker *checker)
{
    struct stage *const stage = &checker->stage;
    const struct trace_event request = *checker->next;

    if (!request_check(stage, &request) || !stage_advance(stage, request.time)) {
        return;
    }
    runs_see_recorded(stage, &request);
    request_make(stage, &request);
}

static void play(struct checker *checker)
{
    struct stage *const stage = &checker->stage;

    while (stage_goes_on(stage) && peek(checker)) {
        if (trace_schemas[checker->next->kind].is_request) {
            repeat_request(checker);
        } else if (!stage_step(stage) && !stage->has_failed && !stage->outcome->difference.what &&
                   !stage->cluster->runtime.is_halted) {
            stage->outcome->has_stopped = checker->next->time > stage->last_time;
            if (!stage->outcome->has_stopped) {
                differ(checker, NULL, "kind");
            }
        }
    }
}

bool replay_exactly(const struct replay_plan *plan, struct replay_outcome *outcome,
                    struct error *error)
{
    struct checker checker = {0};

    if (stage_open(&checker.stage, plan, outcome, error)) {
        checker.stage.see = check;
        play(&checker);
    }
    return stage_close(&checker.stage);
}
