#include "sim/origin/history.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/message.h"
#include "net/packet.h"
#include "sim/origin/scan.h"
#include "traces/line.h"

enum {
    MOST_EVENTS = 1 << 26 /* about a gigabyte of history */
};

/* How many items come before an id. Each item begins with its own. */
static size_t count_before(const void *items, size_t count, size_t item_bytes, event_id id)
{
    size_t low = 0;

    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        const event_id *const found = (const void *)((const char *)items + middle * item_bytes);

        if (*found < id) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

static uint32_t index_of(const void *items, size_t count, size_t item_bytes, event_id id)
{
    const size_t index = count_before(items, count, item_bytes, id);

    return count_before(items, count, item_bytes, id + 1) > index ? (uint32_t)index : NOT_KEPT;
}

static uint32_t move_index(const struct movements *history, event_id id)
{
    return index_of(history->moves.items, history->moves.count, sizeof(struct past_move), id);
}

static uint32_t message_index(const struct movements *history, event_id id)
{
    return index_of(history->messages.items, history->messages.count, sizeof(struct past_message),
                    id);
}

size_t history_writes_before(const struct movements *history, uint32_t rank, event_id event)
{
    const struct rank_history *const past = &history->ranks[rank];

    return count_before(past->writes.items, past->writes.count, sizeof(struct past_write), event);
}

const struct past_move *history_mover(const struct movements *history,
                                      const struct past_write *write)
{
    uint32_t move = write->from;

    if (write->kind == WRITER_MESSAGE && write->from != NOT_KEPT) {
        move = history->messages.items[write->from].move;
    }
    return move == NOT_KEPT ? NULL : &history->moves.items[move];
}

static bool add_write(struct movements *history, const struct trace_event *event,
                      struct past_write write)
{
    write.id = event->id;
    write.time = event->time;
    return ARRAY_ADD(&history->ranks[event->rank].writes, write);
}

static bool add_host_write(struct movements *history, const struct trace_event *event,
                           uint64_t host, uint64_t address, uint64_t bytes)
{
    return add_write(history, event,
                     (struct past_write){.address = address,
                                         .bytes = bytes,
                                         .from = NOT_KEPT,
                                         .kind = WRITER_HOST,
                                         .host = host != 0});
}

static uint8_t byte_of(uint64_t value)
{
    return (uint8_t)clip(value, UINT8_MAX);
}

static uint8_t element_size(uint64_t bytes)
{
    return byte_of(max64(bytes, 1));
}

static bool add_move(struct movements *history, const struct trace_event *event)
{
    const struct trace_move *const fields = &event->move;
    const struct past_move move = {
        .id = event->id,
        .call = event->cause,
        .time = event->time,
        .addresses = {fields->op0_address, fields->op1_address, fields->result_address},
        .first_take = (uint32_t)history->ranks[event->rank].takes.count,
        .rank = (uint16_t)event->rank,
        .source = (uint16_t)fields->source,
        .target = (uint16_t)fields->target,
        .places = {byte_of(fields->op0), byte_of(fields->op1), byte_of(fields->result)},
        .sizes = {element_size(fields->op0_size), element_size(fields->op1_size),
                  element_size(fields->result_size)},
        .alu = byte_of(fields->alu),
    };
    const struct past_write write = {
        .address = fields->result_address,
        .bytes = fields->count * move.sizes[SIDE_RESULT],
        .from = (uint32_t)history->moves.count,
        .kind = WRITER_MOVE,
        .host = fields->result == TRACE_HOST_MEMORY,
    };

    return ARRAY_ADD(&history->moves, move) &&
           (!is_local_memory(fields->result) || add_write(history, event, write));
}

static void end_move(struct movements *history, const struct trace_event *event)
{
    const uint32_t index = move_index(history, event->cause);

    if (index != NOT_KEPT) {
        history->moves.items[index].end = event->id;
        history->moves.items[index].status = (uint32_t)event->move_end.status;
    }
}

static bool add_message(struct movements *history, const struct trace_event *event)
{
    const struct trace_message *const fields = &event->message;

    if (fields->type == MESSAGE_ADDRESS) {
        return ARRAY_ADD(&history->ranks[event->rank].offers,
                         (struct past_offer){event->id,
                                             {fields->address, fields->host != 0},
                                             (uint32_t)fields->count,
                                             (uint32_t)fields->peer});
    }
    struct past_message message = {event->id, move_index(history, event->cause), 0};

    if (message.move == NOT_KEPT) {
        return true;
    }
    if (fields->type == MESSAGE_WRITE) {
        return ARRAY_ADD(&history->write_messages, message);
    }
    message.offset = history->moves.items[message.move].sent_bytes;
    history->moves.items[message.move].sent_bytes += (uint32_t)fields->count;
    return ARRAY_ADD(&history->messages, message);
}

static bool add_peer_write(struct movements *history, const struct trace_event *event)
{
    const uint32_t message = message_index(history, event->cause);
    const struct past_write write = {
        .address = event->message.address,
        .bytes = event->message.count,
        .from = message == NOT_KEPT ? NOT_KEPT : history->messages.items[message].move,
        .kind = WRITER_PEER,
        .host = event->message.host != 0,
    };

    return add_write(history, event, write);
}

static bool add_landing(struct movements *history, const struct trace_event *event,
                        const struct rank_state *rank)
{
    const uint32_t buffer = clip(event->rx_fill.buffer, MAX_RX_BUFFERS);
    const struct past_write write = {
        .address = rank_state_rx_buffer(rank, buffer).address,
        .bytes = event->rx_fill.length,
        .from = message_index(history, event->cause),
        .buffer = (uint16_t)buffer,
        .kind = WRITER_MESSAGE,
    };

    history->ranks[event->rank].rx_buffer_bytes = rank_state_word(rank, REG_RX_BUFFER_BYTES);
    return add_write(history, event, write);
}

/* A decoder finds all of a move's messages before it goes on, so its takes lie side by side. */
static bool add_take(struct movements *history, const struct trace_event *event,
                     const struct rank_state *rank)
{
    const uint32_t index = move_index(history, event->cause);
    const uint32_t buffer = clip(event->sequence.buffer, MAX_RX_BUFFERS);

    if (index == NOT_KEPT || history->moves.items[index].rank != event->rank) {
        return true;
    }
    history->moves.items[index].take_count++;
    return ARRAY_ADD(
        &history->ranks[event->rank].takes,
        (struct past_take){event->id, buffer, rank_state_rx_buffer(rank, buffer).length});
}

static const struct past_message *damaged_message(const struct movements *history,
                                                  const struct past_damage *damage)
{
    const struct past_message *const items =
        damage->has_header ? history->messages.items : history->write_messages.items;
    const size_t count =
        damage->has_header ? history->messages.count : history->write_messages.count;
    const uint32_t index = index_of(items, count, sizeof *items, damage->fabric.message);

    return index == NOT_KEPT ? NULL : &items[index];
}

static bool add_damage(struct movements *history, const struct trace_event *event)
{
    struct past_damage damage = {
        .packet = event->cause,
        .time = event->time,
        .rank = event->rank,
        .fabric = event->fabric,
        .has_header = event->fabric.verb == VERB_SEND,
        .move = NOT_KEPT,
    };
    const struct past_message *const message = damaged_message(history, &damage);
    const uint64_t byte = damage.fabric.amount / CHAR_BIT;
    const uint64_t header_bytes = damage.has_header ? HEADER_BYTES : 0;
    struct description link = {""};

    line_add_text(&link, event->data, event->data_bytes);
    snprintf(damage.link, sizeof damage.link, "%.*s", (int)sizeof damage.link - 1, link.text);
    if (message && byte >= header_bytes) {
        damage.move = message->move;
        damage.offset = message->offset + byte - header_bytes;
    }
    return ARRAY_ADD(&history->damages, damage);
}

static void note_damage_taken(struct movements *history, const struct trace_event *finding)
{
    for (size_t index = 0; index < history->damages.count; index++) {
        struct past_damage *const damage = &history->damages.items[index];

        damage->is_taken |= damage->packet == finding->cause;
    }
}

static bool add_event(struct movements *history, const struct trace_event *event,
                      const struct trace_state *state)
{
    switch (event->kind) {
    case TRACE_WRITE_MEMORY:
        return add_host_write(history, event, event->memory.host, event->memory.address,
                              event->memory.bytes);
    case TRACE_FILL:
        return add_host_write(history, event, event->fill.host, event->fill.address,
                              event->fill.bytes);
    case TRACE_REPROGRAM:
        history->ranks[event->rank].writes.count = 0;
        return true;
    case TRACE_MOVE:
        return add_move(history, event);
    case TRACE_MOVE_END:
        end_move(history, event);
        return true;
    case TRACE_MESSAGE:
        return add_message(history, event);
    case TRACE_NOTIFICATION:
        return event->message.type != MESSAGE_DONE || add_peer_write(history, event);
    case TRACE_RX_FILL:
        return add_landing(history, event, &state->ranks[event->rank]);
    case TRACE_SEQUENCE:
        return event->sequence.is_outbound || add_take(history, event, &state->ranks[event->rank]);
    case TRACE_FABRIC:
        return event->fabric.mishap != MISHAP_CORRUPTED || add_damage(history, event);
    case TRACE_FINDING:
        if (event->finding.monitor == MONITOR_CORRUPTED) {
            note_damage_taken(history, event);
        }
        return true;
    default:
        return true;
    }
}

static bool visit(void *history, const struct trace_event *event, const struct trace_state *state,
                  struct error *error)
{
    return add_event(history, event, state) || FAIL(error, "out of memory");
}

bool history_load(const char *path, uint32_t ranks, event_id first, event_id last,
                  struct movements *history, struct error *error)
{
    *history = (struct movements){.is_from_start = first == 1};
    if (last - first > MOST_EVENTS) {
        return FAIL(error, "the call spans more than %d events, which is too many to keep",
                    MOST_EVENTS);
    }
    history->ranks = calloc(ranks, sizeof *history->ranks);
    if (!history->ranks) {
        return FAIL(error, "out of memory");
    }
    history->rank_count = ranks;
    return scan_trace(path, first, last, visit, history, error);
}

void history_destroy(struct movements *history)
{
    for (uint32_t rank = 0; rank < history->rank_count; rank++) {
        free(history->ranks[rank].writes.items);
        free(history->ranks[rank].takes.items);
        free(history->ranks[rank].offers.items);
    }
    free(history->ranks);
    free(history->moves.items);
    free(history->messages.items);
    free(history->write_messages.items);
    free(history->damages.items);
}
