/* Keeps the verdict of each run, as it was recorded and as the replay finds it. */
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "sim/hang.h"
#include "sim/local/driver.h"
#include "sim/replay/stage.h"

static struct replayed_run *add_run(struct stage *stage, uint64_t number)
{
    struct replay_outcome *const outcome = stage->outcome;

    stage->lacks_requests = false;
    if (!ARRAY_ADD(&outcome->runs, (struct replayed_run){.number = number})) {
        stage->cluster->runtime.out_of_memory = true;
        return NULL;
    }
    return &outcome->runs.items[outcome->runs.count - 1];
}

struct replayed_run *runs_current(struct stage *stage)
{
    const struct replay_outcome *const outcome = stage->outcome;

    return outcome->runs.count > 0 ? &outcome->runs.items[outcome->runs.count - 1]
                                   : add_run(stage, 1);
}

/* A run keeps its first fault, unless that is only a wrong result. It takes over `cause`. */
static void fail(struct stage *stage, enum trace_status status, char *cause)
{
    struct replayed_run *const run = runs_current(stage);

    stage->cluster->runtime.out_of_memory |= !cause;
    if (run && (run->replayed.status == TRACE_STATUS_OK ||
                (run->replayed.status == TRACE_STATUS_WRONG && status != TRACE_STATUS_WRONG))) {
        free(run->replayed.cause);
        run->replayed.status = status;
        run->replayed.cause = cause;
        run->replayed.is_in_doubt = status == TRACE_STATUS_HANG && stage->lacks_requests;
    } else {
        free(cause);
    }
}

static void count_wrong(struct stage *stage, struct run_verdict *verdict, uint32_t rank,
                        uint64_t count)
{
    if (!verdict->wrong && stage_has_room(stage, stage->cluster->ranks * sizeof(uint64_t))) {
        verdict->wrong = calloc(stage->cluster->ranks, sizeof(uint64_t));
    }
    if (verdict->wrong) {
        verdict->wrong[rank] += count;
    } else {
        stage->cluster->runtime.out_of_memory = true;
    }
}

void runs_add_wrong(struct stage *stage, const struct wrong_result *wrong)
{
    struct wrong_results *const kept = &stage->outcome->wrong;
    struct replayed_run *const run = runs_current(stage);
    struct error cause;

    if (!run || (kept->list.count < WRONG_RESULTS_KEPT && !ARRAY_ADD(&kept->list, *wrong))) {
        stage->cluster->runtime.out_of_memory = true;
        return;
    }
    count_wrong(stage, &run->replayed, wrong->rank, wrong->first.count);
    error_set(&cause, "rank %u: %s", wrong->rank, wrong->description);
    fail(stage, TRACE_STATUS_WRONG, strdup(cause.text));
}

/* What was wrong must not pass as right merely because the judge has not looked at it. */
static void keep_doubt(struct stage *stage, struct replayed_run *run)
{
    const uint64_t all = stage->listener.calls - stage->listener.judged;
    const uint64_t unjudged = all - min64(all, stage->earlier_unjudged);
    struct error cause;

    stage->earlier_unjudged = all;
    if (run->recorded.status == TRACE_STATUS_WRONG && run->replayed.status == TRACE_STATUS_OK &&
        unjudged > 0) {
        error_set(&cause, "%s call%s cannot be judged", grouped(unjudged).text, plural(unjudged));
        fail(stage, TRACE_STATUS_WRONG, strdup(cause.text));
        run->replayed.is_in_doubt = true;
    }
}

void runs_see_recorded(struct stage *stage, const struct trace_event *request)
{
    struct replayed_run *const run = runs_current(stage);

    if (!run) {
        return;
    }
    if (request->kind == TRACE_STALL || request->kind == TRACE_CALL) {
        stage->had_stalled = request->kind == TRACE_STALL;
    } else if (request->kind == TRACE_PROGRAM && request->program.run > run->number) {
        add_run(stage, request->program.run);
    } else if (request->kind == TRACE_WRONG) {
        count_wrong(stage, &run->recorded, request->rank, request->wrong.count);
    } else if (request->kind == TRACE_VERDICT) {
        run->recorded.is_known = true;
        run->recorded.status = (enum trace_status)request->verdict.status;
        run->recorded.has_digest = true;
        run->recorded.digest = request->verdict.digest;
        keep_doubt(stage, run);
    }
}

bool runs_is_waiting(const struct stage *stage, uint32_t rank)
{
    for (uint32_t controller = 0; controller < CONTROLLER_COUNT; controller++) {
        if (stage_controllers(stage, rank)->each[controller].busy &&
            !stage->ranks[rank].calls[controller].is_abandoned) {
            return true;
        }
    }
    return false;
}

void runs_abandon_calls(struct stage *stage, uint32_t rank)
{
    for (uint32_t controller = 0; controller < CONTROLLER_COUNT; controller++) {
        stage->ranks[rank].calls[controller].is_abandoned = true;
    }
}

static char *explain_hang(const struct stage *stage)
{
    bool gone[MAX_RANKS];
    char *text = NULL;
    size_t length = 0;
    FILE *const out = open_memstream(&text, &length);

    if (!out) {
        return NULL;
    }
    for (uint32_t rank = 0; rank < stage->cluster->ranks; rank++) {
        gone[rank] = stage->ranks[rank].is_killed;
    }
    fprintf(out, "hang at cycle %s: nothing can move\n",
            grouped(cluster_cycle(stage->cluster)).text);
    hang_explain(stage->cluster, gone, out);
    if (fclose(out) != 0) {
        free(text);
        return NULL;
    }
    return text;
}

char *runs_find_hang(struct stage *stage)
{
    for (uint32_t rank = 0; rank < stage->cluster->ranks; rank++) {
        if (runs_is_waiting(stage, rank)) {
            char *const explanation = explain_hang(stage);

            fail(stage, TRACE_STATUS_HANG, explanation ? strdup(explanation) : NULL);
            return explanation;
        }
    }
    return NULL;
}

static void see_call_end(struct stage *stage, const struct trace_event *event)
{
    struct staged_rank *const staged = &stage->ranks[event->rank];
    struct open_call *const call = &staged->calls[event->call_end.controller];
    const uint32_t code =
        driver_return_code(stage->plan->config.card.enacted, (uint32_t)event->call_end.return_code);
    struct error cause;

    call->made.ended = event->time;
    if (call->position < staged->history.count) {
        staged->history.items[call->position] = call->made;
    }
    if (code != 0 && !call->is_abandoned) {
        error_set(&cause, "rank %u: %s returned 0x%x: %s", event->rank,
                  operation_name((uint32_t)event->call_end.operation), code,
                  return_code_meaning(code));
        fail(stage, TRACE_STATUS_ERROR, strdup(cause.text));
    }
}

/* A call that somebody gives up on has hung. */
static void give_up(struct stage *stage, uint32_t rank)
{
    if (stage->judge && runs_is_waiting(stage, rank)) {
        free(runs_find_hang(stage));
    }
}

static void see_verdict(struct stage *stage, const struct trace_event *event)
{
    struct replayed_run *const run = runs_current(stage);

    if (run) {
        run->replayed.has_digest = true;
        run->replayed.digest = event->verdict.digest;
    }
    for (uint32_t rank = 0; rank < stage->cluster->ranks; rank++) {
        runs_abandon_calls(stage, rank);
        stage->ranks[rank].history.count = 0;
        for (uint32_t controller = 0; controller < CONTROLLER_COUNT; controller++) {
            stage->ranks[rank].calls[controller].position = SIZE_MAX;
        }
    }
}

void runs_see_replayed(struct stage *stage, const struct trace_event *event)
{
    switch (event->kind) {
    case TRACE_CALL_END:
        see_call_end(stage, event);
        break;
    case TRACE_PROGRAM:
        stage->ranks[event->rank].is_killed = false;
        break;
    case TRACE_KILL:
        if (stage->had_stalled) {
            give_up(stage, event->rank);
        }
        stage->ranks[event->rank].is_killed = true;
        runs_abandon_calls(stage, event->rank);
        break;
    case TRACE_FAIL_CALLS:
        give_up(stage, event->rank);
        break;
    case TRACE_VERDICT:
        if (stage->judge && scheduler_is_idle(&stage->cluster->runtime.scheduler)) {
            free(runs_find_hang(stage));
        }
        see_verdict(stage, event);
        break;
    default:
        break;
    }
}
