/* Keeps the verdict of each run, as it was recorded and as the replay finds it. */
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "core/text_stream.h"
#include "sim/hang.h"
#include "sim/local/driver.h"
#include "sim/replay/stage.h"
#include "traces/line.h"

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

static struct replayed_run *run_of(struct stage *stage, const struct open_call *call)
{
    return runs_current(stage) ? &stage->outcome->runs.items[call->run] : NULL;
}

/* A run keeps its first fault, unless that is only a wrong result, or a served run then hangs. */
static bool is_worse(const struct stage *stage, enum trace_status status, enum trace_status before)
{
    return status != before &&
           (before == TRACE_STATUS_OK || before == TRACE_STATUS_WRONG ||
            (status == TRACE_STATUS_HANG && stage->plan->hosts == HOSTS_SOCKET));
}

/* It takes over `cause`. `run` is NULL when out of memory. */
static void fail(struct stage *stage, struct replayed_run *run, enum trace_status status,
                 char *cause)
{
    stage->cluster->runtime.out_of_memory |= !cause;
    if (run && is_worse(stage, status, run->replayed.status)) {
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
    fail(stage, run, TRACE_STATUS_WRONG, strdup(cause.text));
}

void runs_note_halt(struct stage *stage)
{
    struct replayed_run *const run = runs_current(stage);

    if (run) {
        run->replayed.status = TRACE_STATUS_OK;
        fail(stage, run, TRACE_STATUS_ERROR, strdup(stage->cluster->runtime.halt_cause.text));
    }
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
        fail(stage, run, TRACE_STATUS_WRONG, strdup(cause.text));
        run->replayed.is_in_doubt = true;
    }
}

void runs_follow_recording(struct stage *stage, const struct trace_event *event)
{
    stage->cluster->runtime.out_of_memory |= !fates_see(stage->fates, event);
}

void runs_close_recording(struct stage *stage)
{
    for (size_t index = 0; index < stage->outcome->runs.count; index++) {
        struct replayed_run *const run = &stage->outcome->runs.items[index];
        const struct fate *const fate = fates_of(stage->fates, run->number);

        if (stage->plan->hosts == HOSTS_SOCKET) {
            run->recorded.is_known = fate != NULL;
            run->recorded.status = fate ? fate->status : TRACE_STATUS_OK;
        }
    }
}

void runs_see_recorded(struct stage *stage, const struct trace_event *request)
{
    struct replayed_run *const run = runs_current(stage);

    if (!run) {
        return;
    }
    if (request->kind == TRACE_PROGRAM && request->program.run > run->number) {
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

static bool is_awaited(const struct stage *stage, uint32_t rank, uint32_t controller)
{
    return stage_controllers(stage, rank)->each[controller].busy &&
           !stage->ranks[rank].calls[controller].is_abandoned;
}

bool runs_is_waiting(const struct stage *stage, uint32_t rank)
{
    for (uint32_t controller = 0; controller < CONTROLLER_COUNT; controller++) {
        if (is_awaited(stage, rank, controller)) {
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
    FILE *const out = text_stream_open(&text, &length);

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

/* A call that somebody gives up on has hung. A recorded stall knows best which programs had gone.
 */
static void give_up(struct stage *stage, uint32_t rank)
{
    for (uint32_t controller = 0; stage->judge && controller < CONTROLLER_COUNT; controller++) {
        struct replayed_run *const run = run_of(stage, &stage->ranks[rank].calls[controller]);

        if (run && is_awaited(stage, rank, controller) &&
            is_worse(stage, TRACE_STATUS_HANG, run->replayed.status)) {
            fail(stage, run, TRACE_STATUS_HANG,
                 stage->stall ? strdup(stage->stall) : explain_hang(stage));
        }
    }
}

char *runs_find_hang(struct stage *stage)
{
    bool has_hung = false;

    for (uint32_t rank = 0; rank < stage->cluster->ranks; rank++) {
        has_hung |= runs_is_waiting(stage, rank);
        give_up(stage, rank);
    }
    return has_hung ? explain_hang(stage) : NULL;
}

static void keep_stall(struct stage *stage, char *explanation)
{
    free(stage->stall);
    stage->stall = explanation;
}

static void see_program(struct stage *stage, const struct trace_event *event)
{
    struct staged_rank *const staged = &stage->ranks[event->rank];

    staged->is_killed = false;
    staged->run = runs_current(stage) ? stage->outcome->runs.count - 1 : 0;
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
        fail(stage, run_of(stage, call), TRACE_STATUS_ERROR, strdup(cause.text));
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
        see_program(stage, event);
        break;
    case TRACE_STALL:
        keep_stall(stage, trace_harmless_text(event->data, event->data_bytes));
        break;
    case TRACE_CALL:
    case TRACE_STREAM_IN:
        keep_stall(stage, NULL);
        break;
    case TRACE_KILL:
        stage->ranks[event->rank].is_killed = true;

        /* A scenario means its kills. The calls of an outside program must still end. */
        if (stage->plan->hosts == HOSTS_LOCAL) {
            runs_abandon_calls(stage, event->rank);
        }
        break;
    case TRACE_FAIL_CALLS:
        give_up(stage, event->rank);
        break;
    case TRACE_VERDICT:
        if (stage->judge && !event->verdict.is_moving) {
            free(runs_find_hang(stage));
        }
        see_verdict(stage, event);
        break;
    default:
        break;
    }
}
