#include "sim/replay/cues.h"

#include <stdlib.h>
#include <string.h>

#include "sim/access.h"
#include "sim/local/driver.h"

const struct trace_event *cue_read(struct stage *stage)
{
    const struct trace_event *const event =
        stage_goes_on(stage) ? trace_reader_next(stage->plan->reader) : NULL;

    if (!event || !request_check(stage, event)) {
        return NULL;
    }
    runs_follow_recording(stage, event);
    return event;
}

bool cues_are_complete(const struct stage *stage)
{
    struct error note;

    return trace_reader_ending(stage->plan->reader, &note) == TRACE_WHOLE;
}

void cue_queue_push(struct cue_queue *queue, struct cue *cue)
{
    cue->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = cue;
    queue->last = cue;
}

void cue_queue_add(struct stage *stage, struct cue_queue *queue, const struct trace_event *event)
{
    struct cue *const cue =
        stage_has_room(stage, event->data_bytes) ? malloc(sizeof *cue + event->data_bytes) : NULL;

    if (!cue) {
        stage->cluster->runtime.out_of_memory = true;
        return;
    }
    cue->event = *event;
    cue->event.data = cue->data;
    if (event->data_bytes > 0) {
        memcpy(cue->data, event->data, event->data_bytes);
    }
    cue_queue_push(queue, cue);
}

struct cue *cue_queue_pop(struct cue_queue *queue)
{
    struct cue *const cue = queue->first;

    queue->first = cue->next;
    return cue;
}

void cue_queue_clear(struct cue_queue *queue)
{
    while (queue->first) {
        free(cue_queue_pop(queue));
    }
}

picoseconds cue_due(const struct stage *stage, const struct anchor *anchor,
                    const struct trace_event *request)
{
    const picoseconds thinking = request->time - min64(request->time, anchor->recorded);

    return max64(anchor->replayed + thinking, stage_now(stage));
}

bool cue_is_blocked(const struct stage *stage, const struct trace_event *cue)
{
    return cue->kind == TRACE_CALL_END &&
           stage_controllers(stage, cue->rank)->each[cue->call_end.controller].busy &&
           !stage->ranks[cue->rank].calls[cue->call_end.controller].is_abandoned;
}

bool cue_needs_program(const struct trace_event *cue)
{
    return (cue->kind >= TRACE_READ_WORD && cue->kind <= TRACE_CALL &&
            cue->kind != TRACE_RELEASE) ||
           cue->kind == TRACE_STREAM_IN || cue->kind == TRACE_CALL_END ||
           cue->kind == TRACE_BARRIER;
}

static void note_reply(struct stage *stage, struct changed_reply reply)
{
    struct replay_outcome *const outcome = stage->outcome;
    uint32_t of_its_kind = 0;

    for (uint32_t index = 0; index < outcome->kept_reply_count; index++) {
        of_its_kind += outcome->kept_replies[index].kind == reply.kind;
    }
    if (of_its_kind < REPLIES_KEPT_PER_KIND) {
        reply.when = cluster_cycle(stage->cluster);
        outcome->kept_replies[outcome->kept_reply_count++] = reply;
    }
    outcome->changed_reply_count++;
}

static void compare_reply(struct stage *stage, const struct trace_event *cue, enum reply_kind kind,
                          uint64_t subject, uint64_t old_value, uint64_t new_value)
{
    if (old_value == new_value) {
        return;
    }
    /* Nearly any change alters every one of these, which would bury the replies that matter. */
    if (kind == REPLY_WORD && subject == REG_CYCLES) {
        stage->outcome->changed_durations++;
        return;
    }
    note_reply(stage, (struct changed_reply){.kind = kind,
                                             .rank = cue->rank,
                                             .recorded_event = cue->id,
                                             .subject = subject,
                                             .old_value = old_value,
                                             .new_value = new_value});
}

static void take_ending(struct stage *stage, struct anchor *anchor, const struct trace_event *cue)
{
    const struct trace_call_end *const end = &cue->call_end;
    struct open_call *const call = &stage->ranks[cue->rank].calls[end->controller];
    const struct call_result *const result =
        &stage_controllers(stage, cue->rank)->each[end->controller].result;

    if (call->awaited && !call->is_abandoned) {
        compare_reply(
            stage, cue, REPLY_RETURN_CODE, end->operation,
            driver_return_code(stage->plan->recorded.card.enacted, (uint32_t)end->return_code),
            driver_return_code(stage->plan->config.card.enacted, result->return_code));
        anchor->recorded = max64(anchor->recorded, cue->time);
        anchor->replayed = max64(anchor->replayed, result->ended);
    }
    call->awaited = 0;
}

void cues_note_ended_calls_of(struct stage *stage, uint32_t rank)
{
    for (uint32_t index = 0; index < CONTROLLER_COUNT; index++) {
        const struct controller *const controller = &stage_controllers(stage, rank)->each[index];
        struct open_call *const call = &stage->ranks[rank].calls[index];

        if (call->awaited && !call->is_abandoned && !controller->busy) {
            note_reply(stage, (struct changed_reply){.kind = REPLY_ENDED,
                                                     .rank = rank,
                                                     .recorded_event = call->awaited,
                                                     .subject = call->event.call.operation,
                                                     .new_value = controller->result.return_code});
            stage->lacks_requests = true;
            call->awaited = 0;
        }
    }
}

void cues_note_ended_calls(struct stage *stage)
{
    for (uint32_t rank = 0; rank < stage->cluster->ranks; rank++) {
        cues_note_ended_calls_of(stage, rank);
    }
}

void cues_fail_calls(struct stage *stage, uint32_t rank)
{
    const struct controllers *const controllers = stage_controllers(stage, rank);

    if (controllers_are_busy(controllers) && stage_goes_on(stage)) {
        access_fail_calls(stage->cluster, rank);
        stage_settle(stage);
    }
}

bool cues_report_hang(struct stage *stage)
{
    char *const explanation = stage_goes_on(stage) ? runs_find_hang(stage) : NULL;

    if (!explanation) {
        return false;
    }
    access_note_stall(stage->cluster, explanation);
    free(explanation);
    return true;
}

/* A server's covers all of its runs. */
static enum trace_status status_for_verdict(const struct replay_outcome *outcome)
{
    enum trace_status status = TRACE_STATUS_OK;

    for (size_t run = outcome->runs.count;
         run > 0 && !outcome->runs.items[run - 1].replayed.has_digest; run--) {
        const enum trace_status own = outcome->runs.items[run - 1].replayed.status;

        status = own == TRACE_STATUS_OK ? status : own;
    }
    return status;
}

static void give_verdict(struct stage *stage)
{
    const struct wrong_results *const found = &stage->outcome->wrong;

    for (; stage->wrong_noted < found->list.count; stage->wrong_noted++) {
        const struct wrong_result *const wrong = &found->list.items[stage->wrong_noted];

        access_note_wrong(stage->cluster, wrong->rank, wrong->call, &wrong->first,
                          wrong->description);
    }
    access_give_verdict(stage->cluster, status_for_verdict(stage->outcome));
}

static void start_call(struct stage *stage, const struct trace_event *cue)
{
    const struct call_words words = request_call_words(&cue->call);
    struct trace_event request = *cue;

    request.call.skips_count = driver_skips_count(stage->plan->config.card.enacted, &words);
    request_make(stage, &request);
    stage->ranks[cue->rank].calls[cue->call.controller].awaited = cue->id;
}

static void make_request(struct stage *stage, const struct trace_event *cue)
{
    switch (cue->kind) {
    case TRACE_STALL:
    case TRACE_WRONG:
        break; /* the replay finds its own */
    case TRACE_VERDICT:
        give_verdict(stage);
        break;
    case TRACE_CALL:
        start_call(stage, cue);
        break;
    case TRACE_FAIL_CALLS:
        if (controllers_are_busy(stage_controllers(stage, cue->rank))) {
            request_make(stage, cue);
        }
        break;
    case TRACE_READ_WORD:
        request_make(stage, cue);
        compare_reply(stage, cue, REPLY_WORD, cue->word.offset, cue->word.value,
                      stage->reply.word.value);
        break;
    case TRACE_READ_MEMORY:
        request_make(stage, cue);
        compare_reply(stage, cue, REPLY_MEMORY, cue->memory.address, cue->memory.hash,
                      stage->reply.memory.hash);
        break;
    default:
        request_make(stage, cue);
        break;
    }
}

void cue_play(struct stage *stage, struct anchor *anchor, const struct trace_event *cue)
{
    if (!stage_goes_on(stage)) {
        return;
    }
    if (cue->kind == TRACE_CALL_END) {
        take_ending(stage, anchor, cue);
        return;
    }
    runs_see_recorded(stage, cue);
    make_request(stage, cue);
    *anchor = (struct anchor){max64(anchor->recorded, cue->time), stage_now(stage)};
}
