/* Adds leads to a trail, and keeps the best account of what went astray. */
#include <inttypes.h>
#include <stdio.h>

#include "sim/origin/walk.h"
#include "traces/line.h"

const char *const lead_kind_names[] = {"move",   "input",   "kernel", "unwritten", "stale",
                                       "missed", "clobber", "lost",   "corrupted"};

struct short_text location_text(struct location location)
{
    struct short_text text;

    snprintf(text.text, sizeof text.text, "%s 0x%" PRIx64, location.host ? "host" : "card",
             location.address);
    return text;
}

const struct call_part *part_of_move(const struct walk *walk, const struct past_move *move)
{
    if (!move) {
        return NULL;
    }
    /* A rank that sends to itself has two parts, and the sender's is the first. */
    const struct call_part *const parts[] = {walk->part_of_rank[move->rank], walk->start->party[0]};

    for (size_t index = 0; index < ARRAY_LENGTH(parts); index++) {
        if (parts[index] && parts[index]->id == move->call && parts[index]->rank == move->rank) {
            return parts[index];
        }
    }
    return NULL;
}

uint64_t element_written(const struct walk *walk, const struct past_write *write, uint64_t address)
{
    const uint64_t earlier =
        write->kind == WRITER_MESSAGE ? walk->history->messages.items[write->from].offset : 0;

    return (earlier + address - write->address) /
           history_mover(walk->history, write)->sizes[SIDE_RESULT];
}

uint32_t add_lead(struct walk *walk, struct lead lead, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(lead.text, sizeof lead.text, format, arguments);
    va_end(arguments);
    if (!ARRAY_ADD(&walk->trail->leads, lead)) {
        walk->out_of_memory = true;
        return NO_PARENT;
    }
    return (uint32_t)walk->trail->leads.count - 1;
}

static void add_side(struct description *line, const struct past_move *move, enum move_side side,
                     uint64_t element)
{
    const struct short_text location = location_text(move_location(move, side, element));

    switch (move->places[side]) {
    case TRACE_CARD_MEMORY:
    case TRACE_HOST_MEMORY:
        line_add(line, "%s", location.text);
        break;
    case TRACE_PEER_CARD_MEMORY:
    case TRACE_PEER_HOST_MEMORY:
        line_add(line, "rank %u's %s", move->target, location.text);
        break;
    case TRACE_PEER:
        if (side == SIDE_RESULT) {
            line_add(line, "a message for rank %u", move->target);
        } else {
            line_add(line, "rank %u's message", move->source);
        }
        break;
    default:
        line_add(line, move->places[side] == TRACE_NOWHERE ? "nothing" : "a kernel stream");
    }
}

uint32_t add_move_lead(struct walk *walk, enum lead_kind kind, uint32_t parent,
                       const struct past_move *move, uint64_t element)
{
    const struct lead lead = {kind, parent, move->rank, move->id, move->time, false, ""};
    const bool has_op0 = move->places[SIDE_OP0] != TRACE_NOWHERE;
    struct description line = {""};

    if (move_reduces(move)) {
        line_add(&line, "the %s of ", move->alu < ALU_MAX_FLOAT32 ? "sum" : "max");
        add_side(&line, move, SIDE_OP0, element);
        line_add(&line, " and ");
        add_side(&line, move, SIDE_OP1, element);
    } else {
        add_side(&line, move, has_op0 ? SIDE_OP0 : SIDE_OP1, element);
    }
    line_add(&line, " goes to ");
    add_side(&line, move, SIDE_RESULT, element);
    return add_lead(walk, lead, "%s", line.text);
}

static event_id event_of(const struct trail *trail, uint32_t lead)
{
    return lead == NO_PARENT ? UINT64_MAX : trail->leads.items[lead].event;
}

void blame(struct walk *walk, uint32_t lead, enum strength strength, const char *format, ...)
{
    struct trail *const trail = walk->trail;
    va_list arguments;

    if (strength == STRENGTH_RACE && !walk->start->is_wrong) {
        return;
    }
    if (lead != NO_PARENT && strength >= STRENGTH_FAULT) {
        trail->leads.items[lead].is_astray = true;
    }
    if (strength < walk->strength ||
        (strength == walk->strength && event_of(trail, lead) >= event_of(trail, trail->bad_lead))) {
        return;
    }
    walk->strength = strength;
    trail->is_astray = true;
    trail->bad_lead = lead;
    va_start(arguments, format);
    error_set_list(&trail->why, format, arguments);
    va_end(arguments);
}
