/* What moved data in one stretch of a trace, kept so that it can be searched backwards. */
#ifndef SIM_ORIGIN_HISTORY_H
#define SIM_ORIGIN_HISTORY_H

#include "core/array.h"
#include "core/error.h"
#include "model/memory_port.h"
#include "net/topology.h"
#include "traces/event.h"

/* An index of something that happened before the stretch, or not at all. */
#define NOT_KEPT UINT32_MAX

enum move_side {
    SIDE_OP0,
    SIDE_OP1,
    SIDE_RESULT,
    SIDE_COUNT,
};

struct past_move {
    event_id id;
    event_id call;
    event_id end; /* 0 if it has not ended */
    picoseconds time;
    uint64_t addresses[SIDE_COUNT];
    uint32_t status;
    uint32_t sent_bytes;
    uint32_t first_take; /* among its rank's */
    uint32_t take_count;
    uint16_t rank;
    uint16_t source;
    uint16_t target;
    uint8_t places[SIDE_COUNT]; /* enum trace_place */
    uint8_t sizes[SIDE_COUNT];  /* of an element; never 0 */
    uint8_t alu;
};

/* An eager message, a write, or the done message of one. */
struct past_message {
    event_id id;
    uint32_t move;
    uint32_t offset; /* of its first byte within what that move sent */
};

enum writer_kind {
    WRITER_HOST,
    WRITER_MOVE, /* of the same rank */
    WRITER_PEER,
    WRITER_MESSAGE, /* which lands in an rx buffer */
};

/* A peer's bytes count as written when the last of them has arrived. */
struct past_write {
    event_id id;
    picoseconds time;
    uint64_t address;
    uint64_t bytes;
    uint32_t from; /* the move, or for WRITER_MESSAGE the message */
    uint16_t buffer;
    uint8_t kind; /* enum writer_kind */
    bool host;
};

/* A move takes the message in an rx buffer. */
struct past_take {
    event_id id;
    uint32_t buffer;
    uint32_t bytes;
};

/* A rank tells a peer where to write. */
struct past_offer {
    event_id id;
    struct location to;
    uint32_t count;
    uint32_t peer;
};

/* A bit of a packet flips. */
struct past_damage {
    event_id packet;
    picoseconds time;
    uint32_t rank;
    struct trace_fabric fabric;
    char link[2 * NODE_NAME_BYTES];
    bool has_header; /* its message does */
    uint32_t move;   /* whose data the bit is in, or NOT_KEPT */
    uint64_t offset; /* of its byte within what that move sent */
    bool is_taken;
};

/* Each array is in the order of the trace. */
struct rank_history {
    ARRAY_OF(struct past_write) writes;
    ARRAY_OF(struct past_take) takes;
    ARRAY_OF(struct past_offer) offers;
    uint32_t rx_buffer_bytes;
};

struct movements {
    bool is_from_start;
    ARRAY_OF(struct past_move) moves;
    ARRAY_OF(struct past_message) messages;
    ARRAY_OF(struct past_message) write_messages;
    ARRAY_OF(struct past_damage) damages;
    uint32_t rank_count;
    struct rank_history *ranks;
};

/* Whether or not it succeeds, end with history_destroy. */
bool history_load(const char *path, uint32_t ranks, event_id first, event_id last,
                  struct movements *history, struct error *error);
void history_destroy(struct movements *history);

/* How many of the rank's writes came before the event. */
size_t history_writes_before(const struct movements *history, uint32_t rank, event_id event);

/* The move whose data a write holds, or NULL if it is the host's or is not kept. */
const struct past_move *history_mover(const struct movements *history,
                                      const struct past_write *write);

static inline bool write_covers(const struct past_write *write, struct location location)
{
    return write->host == location.host && location.address - write->address < write->bytes;
}

static inline bool is_local_memory(uint64_t place)
{
    return place == TRACE_CARD_MEMORY || place == TRACE_HOST_MEMORY;
}

static inline bool move_reduces(const struct past_move *move)
{
    return move->places[SIDE_OP0] != TRACE_NOWHERE && move->places[SIDE_OP1] != TRACE_NOWHERE;
}

/* Where one side of a move has an element, if that side is in some memory. */
static inline struct location move_location(const struct past_move *move, enum move_side side,
                                            uint64_t element)
{
    const uint8_t place = move->places[side];

    return (struct location){move->addresses[side] + element * move->sizes[side],
                             place == TRACE_HOST_MEMORY || place == TRACE_PEER_HOST_MEMORY};
}

#endif
