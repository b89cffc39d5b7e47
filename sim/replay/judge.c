/* Brings the parts of each call together. A rank's nth call with a party meets the others' nth. */
#include "sim/replay/judge.h"

#include <stdlib.h>

#include "sim/local/driver.h"
#include "sim/replay/meeting.h"

/* Where a controller's call belongs. */
struct seat {
    struct meeting *meeting;
    struct member *member;
};

struct judge {
    struct cluster *cluster;
    struct judge_listener *listener;
    struct meeting *meetings; /* oldest first */
    struct seat seats[][CONTROLLER_COUNT];
};

struct judge *judge_create(struct cluster *cluster, struct judge_listener *listener)
{
    struct judge *const judge = calloc(1, sizeof *judge + cluster->ranks * sizeof judge->seats[0]);

    if (judge) {
        judge->cluster = cluster;
        judge->listener = listener;
    }
    return judge;
}

static void drop(struct judge *judge, struct meeting *meeting)
{
    struct meeting **link = &judge->meetings;

    while (*link != meeting) {
        link = &(*link)->next;
    }
    *link = meeting->next;
    for (uint32_t position = 0; position < meeting->party.size; position++) {
        struct member *const member = &meeting->members[position];

        for (uint32_t controller = 0; member->call && controller < CONTROLLER_COUNT; controller++) {
            if (judge->seats[member->rank][controller].meeting == meeting) {
                judge->seats[member->rank][controller] = (struct seat){0};
            }
        }
        free(member->source.data);
        free(member->second.data);
        free(member->result.data);
    }
    free(meeting);
}

void judge_destroy(struct judge *judge)
{
    while (judge && judge->meetings) {
        drop(judge, judge->meetings);
    }
    free(judge);
}

static void *allocate(struct judge *judge, uint64_t bytes)
{
    void *const block = judge->listener->has_room(judge->listener, bytes) ? calloc(1, bytes) : NULL;

    judge->cluster->runtime.out_of_memory |= !block;
    return block;
}

static const struct memory *memory_of(const struct judge *judge, const struct member *member,
                                      const struct copy *copy)
{
    return card_memory(judge->cluster->cards[member->rank], copy->from.host);
}

static void take_copy(struct judge *judge, struct meeting *meeting, const struct member *member,
                      struct copy *copy)
{
    const struct memory *const memory = memory_of(judge, member, copy);

    if (copy->bytes == 0 || !meeting->can_be_judged) {
        return;
    }
    if (memory_contains(memory, copy->from.address, copy->bytes)) {
        copy->data = allocate(judge, copy->bytes);
    }
    meeting->can_be_judged = copy->data != NULL;
    if (copy->data) {
        memory_read(memory, copy->from.address, copy->data, copy->bytes);
    }
}

static bool has_place_for(const struct meeting *meeting, const struct share *share)
{
    const uint32_t sent = share->member == 0 ? share->call.tag : meeting->call.tag;
    const uint32_t wanted = share->member == 0 ? meeting->call.tag : share->call.tag;

    /* Once the parts have failed to match, nothing tells which of the later ones belong together.
     */
    return meeting->party.key == share->party.key && meeting->party.size == share->party.size &&
           (meeting->is_mismatched ||
            (!meeting->members[share->member].call && tag_matches(sent, wanted)));
}

static struct meeting *find_meeting(struct judge *judge, const struct trace_event *event,
                                    const struct share *share, uint64_t run)
{
    const struct exchange *const exchange = &judge->cluster->cards[event->rank]->ports.exchange;
    struct meeting **link = &judge->meetings;

    while (*link && !has_place_for(*link, share)) {
        link = &(*link)->next;
    }
    if (*link) {
        return *link;
    }
    struct meeting *const meeting =
        allocate(judge, sizeof *meeting + share->party.size * sizeof(struct member));

    if (!meeting) {
        return NULL;
    }
    *meeting = (struct meeting){
        .party = share->party,
        .call = job_call_under(share->call, judge->cluster->config.algorithm, share->party.size),
        .run = run,
        .can_be_judged = true};
    for (uint32_t member = 0; member < share->party.size; member++) {
        meeting->members[member].rank =
            share_card(exchange, event->rank, &event->call, share, member);
    }
    *link = meeting;
    return meeting;
}

static bool is_same_call(const struct meeting *meeting, const struct share *share)
{
    const struct job_call *const a = &meeting->call;
    const struct job_call *const b = &share->call;
    const bool knows_types = meeting->can_be_judged && share->can_be_judged;

    return a->operation == b->operation && a->root == b->root && a->count == b->count &&
           (!knows_types ||
            (a->type == b->type && a->function == b->function && a->compress == b->compress));
}

static void join(struct judge *judge, struct meeting *meeting, const struct trace_event *event,
                 const struct share *share)
{
    const struct shape shape = shape_of(&meeting->call, share->member, meeting->party.size);
    const uint64_t each = cclo_type_bytes(meeting->call.type);
    struct member *const member = &meeting->members[share->member];

    *member = (struct member){
        .rank = event->rank,
        .call = event->id,
        .source = {.from = share->source, .bytes = shape.source * each},
        .second = {.from = share->second, .bytes = shape.second * each},
        .result = {.from = share->result, .bytes = shape.result * each},
    };
    meeting->is_mismatched = !is_same_call(meeting, share);
    meeting->can_be_judged &= share->can_be_judged && !meeting->is_mismatched;
    take_copy(judge, meeting, member, &member->source);
    take_copy(judge, meeting, member, &member->second);
    judge->seats[event->rank][event->call.controller] = (struct seat){meeting, member};
}

static bool has_data(const struct trace_call *call)
{
    return call->operation >= OP_COPY && call->operation <= OP_ALLTOALL &&
           call->operation != OP_BARRIER && call->count > 0;
}

static void see_start(struct judge *judge, const struct trace_event *event, uint64_t run)
{
    const struct card *const card = judge->cluster->cards[event->rank];
    const struct trace_call *const call = &event->call;
    const bool needs_no_recv = call->operation == OP_SEND && (call->buffer_flags & STREAM_RESULT);
    struct share share;

    judge->listener->calls++;
    if (card->ports.memories.no_payload || card->controllers.each[call->controller].busy ||
        needs_no_recv || !share_decode(&card->ports.exchange, event->rank, call, &share)) {
        return;
    }
    struct meeting *const meeting = find_meeting(judge, event, &share, run);

    if (meeting && !meeting->is_mismatched) {
        join(judge, meeting, event, &share);
    }
}

static void see_end(struct judge *judge, const struct trace_event *event)
{
    struct seat *const seat = &judge->seats[event->rank][event->call_end.controller];
    struct meeting *const meeting = seat->meeting;
    struct member *const member = seat->member;

    if (!meeting) {
        return;
    }
    *seat = (struct seat){0};

    /* A program that never sees the code goes on to use the result. */
    meeting->can_be_judged &= driver_return_code(judge->cluster->config.card.enacted,
                                                 (uint32_t)event->call_end.return_code) == 0 &&
                              event->call_end.return_code != RETURN_TIMED_OUT;
    take_copy(judge, meeting, member, &member->result);
    if (meeting->can_be_judged) {
        meeting_check_input(meeting, member, &member->source,
                            memory_of(judge, member, &member->source), judge->listener);
        meeting_check_input(meeting, member, &member->second,
                            memory_of(judge, member, &member->second), judge->listener);
    }
    if (++meeting->ended < meeting->party.size || meeting->is_mismatched) {
        return;
    }
    if (meeting->can_be_judged) {
        judge->cluster->runtime.out_of_memory |= !meeting_check_results(meeting, judge->listener);
        judge->listener->judged += meeting->party.size;
    }
    drop(judge, meeting);
}

/*
 * One reset does not end a meeting: a rank may send to one that is still starting, or close before
 * its message is received. Once both sides have been reset, it is left over from an earlier
 * program.
 */
static bool is_over_after_reset(struct meeting *meeting, uint32_t rank)
{
    for (uint32_t position = 0; position < meeting->party.size; position++) {
        const struct member *const member = &meeting->members[position];

        meeting->has_lost_comer |= member->rank == rank && member->call;
        meeting->has_lost_absentee |= member->rank == rank && !member->call;
    }
    return meeting->has_lost_comer && (meeting->has_lost_absentee || !meeting->can_be_judged);
}

static void see_reset(struct judge *judge, uint32_t rank)
{
    for (struct meeting *meeting = judge->meetings, *next; meeting; meeting = next) {
        next = meeting->next;
        if (is_over_after_reset(meeting, rank)) {
            drop(judge, meeting);
        }
    }
}

void judge_see(struct judge *judge, const struct trace_event *event, uint64_t run)
{
    if (event->kind == TRACE_CALL && has_data(&event->call)) {
        see_start(judge, event, run);
    } else if (event->kind == TRACE_CALL_END) {
        see_end(judge, event);
    } else if (event->kind == TRACE_RESET || event->kind == TRACE_REPROGRAM) {
        see_reset(judge, event->rank);
    }
}
