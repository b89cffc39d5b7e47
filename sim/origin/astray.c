/* Where data is not what it should be, finds the write that missed it or that went over it. */
#include <inttypes.h>

#include "sim/origin/walk.h"

static bool is_same_place(struct location a, struct location b)
{
    return a.host == b.host && a.address == b.address;
}

/* The latest offer of this call that covers the place, or NULL. */
static const struct past_offer *offer_of(struct walk *walk, const struct sought *sought,
                                         struct location place)
{
    const struct rank_history *const past = &walk->history->ranks[sought->part->rank];
    const event_id call = sought->part->id;

    for (size_t index = past->offers.count; index-- > 0 && past->offers.items[index].id > call;) {
        const struct past_offer *const offer = &past->offers.items[index];

        walk->probes++;
        if (offer->id < sought->before && offer->to.host == place.host &&
            (place.address - offer->to.address) / sought->size < offer->count) {
            return offer;
        }
    }
    return NULL;
}

/* Whether the call's own rank meant the place to be used. */
static bool is_intended(struct walk *walk, const struct sought *sought, struct location place)
{
    const struct call_part *const part = sought->part;

    return input_at(part, place).part || is_in_result(part, place) || offer_of(walk, sought, place);
}

/* The first write of the offer's peer that followed it, or NULL. */
static const struct past_write *answer_to(struct walk *walk, uint32_t rank,
                                          const struct past_offer *offer)
{
    const struct rank_history *const past = &walk->history->ranks[rank];
    const struct past_write *first = NULL;

    for (size_t index = history_writes_before(walk->history, rank, offer->id);
         index < past->writes.count; index++) {
        const struct past_write *const write = &past->writes.items[index];
        const struct past_move *const move = history_mover(walk->history, write);

        walk->probes++;
        if (write->kind != WRITER_PEER || !move || move->rank != offer->peer ||
            move->id < offer->id) {
            continue;
        }
        if (write->address == offer->to.address) {
            return write;
        }
        first = first ? first : write;
    }
    return first;
}

static bool blame_answer(struct walk *walk, const struct sought *sought, uint32_t victim)
{
    const struct past_offer *const offer = offer_of(walk, sought, sought->location);
    const struct past_write *const write =
        offer ? answer_to(walk, sought->part->rank, offer) : NULL;

    if (!write) {
        return false;
    }
    const struct location written = {write->address, write->host};
    const uint64_t element = (sought->location.address - offer->to.address) / sought->size;
    const uint32_t lead =
        add_move_lead(walk, LEAD_MISSED, victim, history_mover(walk->history, write), element);

    if (!is_same_place(written, offer->to)) {
        blame(walk, lead, STRENGTH_FAULT,
              "it writes to rank %u's %s, although that rank had offered %s (#%" PRIu64 ")",
              sought->part->rank, location_text(written).text, location_text(offer->to).text,
              offer->id);
    } else if (write_covers(write, sought->location)) {
        blame(walk, sought->reader, STRENGTH_FAULT,
              "%s is used before rank %u's write to it has arrived (#%" PRIu64 ")",
              location_text(sought->location).text, offer->peer, write->id);
    } else {
        blame(walk, lead, STRENGTH_FAULT,
              "it writes only %s bytes, where rank %u had asked for %s elements (#%" PRIu64 ")",
              grouped(write->bytes).text, sought->part->rank, grouped(offer->count).text,
              offer->id);
    }
    return true;
}

/* The call's latest write to the place before the reading, or NULL. */
static const struct past_write *write_of_call(struct walk *walk, const struct sought *sought,
                                              struct location place)
{
    const struct past_write *const writes = walk->history->ranks[sought->part->rank].writes.items;
    const event_id call = sought->part->id;

    for (size_t index = history_writes_before(walk->history, sought->part->rank, sought->before);
         index-- > 0 && writes[index].id > call;) {
        const struct past_write *const write = &writes[index];

        walk->probes++;
        if (write->kind != WRITER_MESSAGE && write_covers(write, place) &&
            part_of_move(walk, history_mover(walk->history, write))) {
            return write;
        }
    }
    return NULL;
}

/* Host and card memory have the same addresses, and one flag chooses between them. */
static bool blame_other_memory(struct walk *walk, const struct sought *sought, uint32_t victim)
{
    const struct location twin = {sought->location.address, !sought->location.host};
    const struct past_write *const write = write_of_call(walk, sought, twin);
    const bool is_misread = sought->reader != NO_PARENT && is_intended(walk, sought, twin) &&
                            !is_intended(walk, sought, sought->location);
    uint32_t lead = NO_PARENT;

    if (write) {
        lead = add_move_lead(walk, LEAD_MISSED, victim, history_mover(walk->history, write),
                             element_written(walk, write, twin.address));
    }
    if (is_misread) {
        blame(walk, sought->reader, STRENGTH_FAULT,
              "it reads %s, although the data is in %s memory",
              location_text(sought->location).text, twin.host ? "host" : "card");
    } else if (write) {
        blame(walk, lead, STRENGTH_FAULT,
              "it writes to %s, although the data is wanted in %s memory", location_text(twin).text,
              twin.host ? "card" : "host");
    }
    return is_misread || write;
}

void find_missed_write(struct walk *walk, const struct sought *sought, uint32_t victim)
{
    const struct call_part *const part = sought->part;

    if (blame_answer(walk, sought, victim) || blame_other_memory(walk, sought, victim)) {
        return;
    }
    if (sought->reader != NO_PARENT) {
        blame(walk, sought->reader, STRENGTH_FAULT,
              "it reads %s, which this call has not written and which is not its input",
              location_text(sought->location).text);
    } else if (part->return_code != 0) {
        blame(walk, NO_PARENT, STRENGTH_FAULT,
              "the call failed before it wrote this element, with 0x%x: %s", part->return_code,
              return_code_meaning(part->return_code));
    } else {
        blame(walk, NO_PARENT, STRENGTH_FAULT, "no move of this call wrote this element");
    }
}

static void blame_overrun(struct walk *walk, uint32_t lead, const struct past_write *landing,
                          uint64_t address, enum strength strength)
{
    blame(walk, lead, strength,
          "its message of %s bytes overruns rx buffer %u (#%" PRIu64 "), and so shares card "
          "0x%" PRIx64 " with other data",
          grouped(landing->bytes).text, landing->buffer, landing->id, address);
}

void blame_clobber(struct walk *walk, uint32_t parent, const struct past_write *write,
                   uint64_t address, enum strength strength)
{
    const struct past_move *const move = history_mover(walk->history, write);
    const struct short_text place = location_text((struct location){address, write->host});

    if (!move) {
        blame(walk, NO_PARENT, strength, "%s was overwritten (#%" PRIu64 ") while the call used it",
              place.text, write->id);
        return;
    }
    const uint32_t lead =
        add_move_lead(walk, LEAD_CLOBBER, parent, move, element_written(walk, write, address));

    if (write->kind == WRITER_MESSAGE) {
        blame_overrun(walk, lead, write, address, strength);
    } else {
        blame(walk, lead, strength, "it overwrites %s, whose data is still needed", place.text);
    }
}

/* When the first byte of a write could have arrived. */
static event_id start_of(const struct movements *history, const struct past_write *write)
{
    const struct past_move *const move = history_mover(history, write);

    if (write->kind == WRITER_MESSAGE && move) {
        return history->messages.items[write->from].id;
    }
    return move ? move->id : write->id;
}

/* One peer's messages arrive in order, but those of several may interleave. */
static bool may_follow(const struct movements *history, const struct past_write *write,
                       const struct past_write *landing)
{
    const struct past_move *const move = history_mover(history, write);

    return write->id > landing->id || (move && move->rank != history_mover(history, landing)->rank);
}

/*
 * The trace has when a message began to leave and when all of it had landed, but not when each byte
 * was written or read. So a write that is not wholly between the landing and the taking is a race.
 */
void check_landing(struct walk *walk, const struct reading *reading, const struct past_take *take,
                   const struct past_write *landing, uint64_t offset, uint32_t sender)
{
    const struct movements *const history = walk->history;
    const struct rank_history *const past = &history->ranks[reading->move->rank];
    const struct location place = {landing->address + offset, false};
    const size_t read = history_writes_before(history, reading->move->rank, reading->move->end);

    /* Each other buffer can have one message on its way in. */
    const size_t last = min64(past->writes.count, read + MAX_RX_BUFFERS);

    for (size_t index =
             history_writes_before(history, reading->move->rank, start_of(history, landing));
         index < last; index++) {
        const struct past_write *const write = &past->writes.items[index];
        const bool is_sure = write->id > landing->id && write->id < take->id;
        const enum strength strength = is_sure ? STRENGTH_FAULT : STRENGTH_RACE;

        walk->probes++;
        if (!write_covers(write, place) || start_of(history, write) > reading->move->end ||
            (write->kind == WRITER_MESSAGE && write->buffer == landing->buffer) ||
            !may_follow(history, write, landing) || (!is_sure && !walk->start->is_wrong)) {
            continue;
        }
        const struct past_move *const move = history_mover(history, write);

        if (offset < past->rx_buffer_bytes) {
            blame_clobber(walk, sender, write, place.address, strength);
            return;
        }
        if (move) {
            add_move_lead(walk, LEAD_CLOBBER, sender, move,
                          element_written(walk, write, place.address));
        }
        blame_overrun(walk, sender, landing, place.address, strength);
        return;
    }
}
