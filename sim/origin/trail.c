/* Follows each reading back to the write that it saw, with a stack in place of recursion. */
#include <inttypes.h>
#include <stdlib.h>

#include "model/stream.h"
#include "sim/origin/walk.h"

/* A ring of MAX_RANKS needs far less of each. */
enum {
    MOST_LEADS = 16 * MAX_RANKS,
    MOST_PROBES = 1 << 30,
};

static void push_reading(struct walk *walk, struct reading reading)
{
    if (reading.move->places[reading.side] != TRACE_NOWHERE) {
        walk->out_of_memory |= !ARRAY_ADD(&walk->pending, reading);
    }
}

/* `size` is that of the elements which the parent takes the move's result for. */
static uint32_t follow_move(struct walk *walk, uint32_t parent, const struct past_move *move,
                            uint64_t element, uint32_t size)
{
    const uint32_t lead = add_move_lead(walk, LEAD_MOVE, parent, move, element);

    if (move->status != 0) {
        blame(walk, lead, STRENGTH_FAULT, "it fails with 0x%x: %s", move->status,
              return_code_meaning(move->status));
    } else if (move->sizes[SIDE_RESULT] != size) {
        blame(walk, lead, STRENGTH_FAULT, "its elements have %u bytes, and are read as having %u",
              move->sizes[SIDE_RESULT], size);
    }
    if (move_reduces(move)) {
        check_reduction(walk, lead, part_of_move(walk, move));
    }
    check_damaged_data(walk, lead, move, element);
    push_reading(walk, (struct reading){lead, move, SIDE_OP1, element});
    push_reading(walk, (struct reading){lead, move, SIDE_OP0, element});
    return lead;
}

static const struct past_write *last_write(struct walk *walk, const struct sought *sought)
{
    const struct past_write *const writes = walk->history->ranks[sought->part->rank].writes.items;

    for (size_t index = history_writes_before(walk->history, sought->part->rank, sought->before);
         index-- > 0;) {
        walk->probes++;
        if (write_covers(&writes[index], sought->location)) {
            return &writes[index];
        }
    }
    return NULL;
}

/* The end of a branch, with the write that put its data there if that is known. */
static struct lead leaf_of(enum lead_kind kind, const struct sought *sought,
                           const struct past_write *write)
{
    return (struct lead){
        .kind = kind,
        .parent = sought->reader,
        .rank = sought->part->rank,
        .event = write ? write->id : 0,
        .time = write ? write->time : 0,
        .is_astray = kind != LEAD_INPUT,
    };
}

static void end_at_input(struct walk *walk, const struct sought *sought,
                         const struct past_write *write, struct input_element input)
{
    add_lead(walk, leaf_of(LEAD_INPUT, sought, write), "%s is element %" PRIu64 " of its %s",
             location_text(sought->location).text, input.element,
             input.is_second ? "second input" : "input");
    if (!walk->start->is_input) {
        check_contribution(walk, sought->reader, input);
    }
}

static const char *stale_data_text(const struct walk *walk, const struct past_write *write)
{
    if (!write) {
        return walk->history->is_from_start ? "nothing has written it"
                                            : "nothing has written it in this call or just before";
    }
    return write->kind == WRITER_HOST ? "it still holds what the host wrote before the call"
                                      : "it still holds an earlier call's data";
}

static void end_at_stale_data(struct walk *walk, const struct sought *sought,
                              const struct past_write *write)
{
    const uint32_t victim =
        add_lead(walk, leaf_of(write ? LEAD_STALE : LEAD_UNWRITTEN, sought, write), "%s: %s",
                 location_text(sought->location).text, stale_data_text(walk, write));

    find_missed_write(walk, sought, victim);
}

static void end_at_clobber(struct walk *walk, const struct sought *sought,
                           const struct past_write *write)
{
    const uint32_t victim =
        add_lead(walk, leaf_of(LEAD_STALE, sought, write), "%s: it is overwritten during the call",
                 location_text(sought->location).text);

    blame_clobber(walk, victim, write, sought->location.address, STRENGTH_FAULT);
}

static void follow_memory(struct walk *walk, const struct sought *sought)
{
    const struct call_part *const part = sought->part;
    const struct past_write *const write = last_write(walk, sought);
    const struct input_element input = input_at(part, sought->location);

    if (!write || write->id < part->id) {
        if (input.part) {
            end_at_input(walk, sought, write, input);
        } else {
            end_at_stale_data(walk, sought, write);
        }
        return;
    }
    const struct past_move *const move = history_mover(walk->history, write);
    const bool is_read_only = input.part && !is_in_result(part, sought->location);

    if (write->kind == WRITER_MESSAGE || !part_of_move(walk, move) || is_read_only) {
        end_at_clobber(walk, sought, write);
    } else {
        follow_move(walk, sought->reader, move,
                    element_written(walk, write, sought->location.address), sought->size);
    }
}

/* Which message of a receive holds the element. `offset` becomes its place in that message. */
static const struct past_take *take_of(struct walk *walk, const struct reading *reading,
                                       uint64_t *offset)
{
    const struct past_move *const move = reading->move;

    *offset = reading->element * move->sizes[reading->side];
    for (uint32_t index = 0; index < move->take_count; index++) {
        const struct past_take *const take =
            &walk->history->ranks[move->rank].takes.items[move->first_take + index];

        walk->probes++;
        if (*offset < take->bytes) {
            return take;
        }
        if (take->bytes % BEAT_BYTES != 0) {
            blame(walk, reading->lead, STRENGTH_FAULT,
                  "it joins a message of %u bytes (#%" PRIu64 "), which ends within a beat, to the "
                  "next",
                  take->bytes, take->id);
        }
        *offset -= take->bytes;
    }
    return NULL;
}

static const struct past_write *landing_of(struct walk *walk, uint32_t rank,
                                           const struct past_take *take)
{
    const struct past_write *const writes = walk->history->ranks[rank].writes.items;

    for (size_t index = history_writes_before(walk->history, rank, take->id); index-- > 0;) {
        walk->probes++;
        if (writes[index].kind == WRITER_MESSAGE && writes[index].buffer == take->buffer) {
            return &writes[index];
        }
    }
    return NULL;
}

static void follow_receive(struct walk *walk, const struct reading *reading)
{
    const uint32_t rank = reading->move->rank;
    struct lead lead = {.kind = LEAD_LOST, .parent = reading->lead, .rank = rank};
    uint64_t offset = 0;
    const struct past_take *const take = take_of(walk, reading, &offset);
    const struct past_write *const landing = take ? landing_of(walk, rank, take) : NULL;
    const struct past_move *const move = landing ? history_mover(walk->history, landing) : NULL;

    if (!take) {
        add_lead(walk, lead, "no message that the move took holds the element");
        walk->trail->is_complete = false;
        return;
    }
    if (landing && part_of_move(walk, move)) {
        const uint32_t sender = follow_move(
            walk, reading->lead, move, element_written(walk, landing, landing->address + offset),
            reading->move->sizes[reading->side]);

        check_landing(walk, reading, take, landing, offset, sender);
        return;
    }
    if (move) {
        lead = (struct lead){LEAD_STALE, reading->lead, move->rank, move->id, move->time, true, ""};
        add_lead(walk, lead, "it sends that message for another call (#%" PRIu64 ")", move->call);
    }
    blame(walk, reading->lead, STRENGTH_FAULT,
          "it takes from rx buffer %u a message that rank %u sent for another call", take->buffer,
          reading->move->source);
}

static void follow_reading(struct walk *walk, const struct reading *reading)
{
    const struct past_move *const move = reading->move;
    const uint8_t place = move->places[reading->side];

    if (is_local_memory(place)) {
        follow_memory(walk, &(struct sought){reading->lead, part_of_move(walk, move),
                                             move_location(move, reading->side, reading->element),
                                             move->sizes[reading->side], move->id});
    } else if (place == TRACE_PEER) {
        follow_receive(walk, reading);
    } else {
        walk->trail->has_kernel = true;
        add_lead(walk,
                 (struct lead){.kind = LEAD_KERNEL, .parent = reading->lead, .rank = move->rank},
                 "the element comes from its kernel");
    }
}

static void follow_all(struct walk *walk)
{
    const struct trail_start *const start = walk->start;
    const struct call_part *const part = start->part;
    struct trail *const trail = walk->trail;

    follow_memory(walk, &(struct sought){NO_PARENT, part, start->location,
                                         start->is_input ? part->source_size : part->result_size,
                                         part->end});
    while (walk->pending.count > 0 && !walk->out_of_memory && trail->leads.count < MOST_LEADS &&
           walk->probes < MOST_PROBES) {
        const struct reading reading = walk->pending.items[--walk->pending.count];

        follow_reading(walk, &reading);
    }
    trail->is_complete &= walk->pending.count == 0;
    if (trail->is_complete && !trail->has_kernel && !start->is_input) {
        check_all_contributed(walk);
    }
    check_parts_match(walk);
    check_damaged_headers(walk);
}

bool trail_follow(const struct movements *history, const struct trail_start *start,
                  struct trail *trail)
{
    const uint32_t size = start->part->share.party.size;
    struct walk walk = {
        .history = history,
        .start = start,
        .trail = trail,
        .part_of_rank = calloc(history->rank_count, sizeof(void *)),
        .uses = calloc(size, sizeof(uint32_t)),
    };

    *trail = (struct trail){.is_complete = true, .bad_lead = NO_PARENT};
    walk.out_of_memory = !walk.part_of_rank || !walk.uses;
    if (!walk.out_of_memory) {
        for (uint32_t member = 0; member < size; member++) {
            if (start->party[member]) {
                walk.part_of_rank[start->party[member]->rank] = start->party[member];
            }
        }
        follow_all(&walk);
    }
    free(walk.part_of_rank);
    free(walk.uses);
    free(walk.pending.items);
    return !walk.out_of_memory;
}
