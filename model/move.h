/*
 * A move is the firmware's only way to touch data. It reads op0, op1 or both; with both it reduces
 * them. Moves run in order, overlap in a pipeline, and each returns one status word. A count of 0
 * only loads the address registers, but a receive of 0 never returns.
 */
#ifndef MODEL_MOVE_H
#define MODEL_MOVE_H

#include <stdbool.h>
#include <stdint.h>

#include "traces/event.h"

/* How many rx buffers one move can hold. It frees them only when it ends. */
enum {
    MAX_BUFFERS_PER_MOVE = 64
};

enum operand_mode {
    MODE_NONE,
    MODE_STREAM, /* op0 and the result only */
    MODE_IMMEDIATE,
    MODE_RECEIVE,   /* op1 only */
    MODE_INCREMENT, /* where this operand of an earlier move ended */
    MODE_REPEAT,    /* where it started */
    MODE_STRIDE,    /* `stride` elements from where it started */
};

struct operand {
    enum operand_mode mode;
    bool host;
    bool compressed;
    int32_t stride;
    uint64_t address;
};

struct move {
    struct operand op0;
    struct operand op1;
    struct operand result;
    uint32_t count;
    uint32_t function;
    uint32_t arith; /* offsets in exchange memory */
    uint32_t comm;
    uint32_t source_rank; /* of a receive */
    uint32_t source_tag;
    bool remote;     /* the result goes to `target_rank` */
    bool rendezvous; /* as a write to the result's address there */
    uint32_t target_rank;
    uint32_t target_tag; /* or the id of the stream that the result goes to */
    event_id cause;
};

static inline bool is_in_memory(const struct operand *operand)
{
    return operand->mode == MODE_IMMEDIATE || operand->mode >= MODE_INCREMENT;
}

struct address_register {
    uint64_t start;
    uint32_t bytes;
};

/* For an operand that is in memory. */
static inline void address_register_load(struct address_register *previous,
                                         const struct operand *operand, uint32_t count,
                                         uint32_t element_bytes)
{
    if (operand->mode == MODE_IMMEDIATE) {
        previous->start = operand->address;
    } else if (operand->mode == MODE_INCREMENT) {
        previous->start += previous->bytes;
    } else if (operand->mode == MODE_STRIDE) {
        previous->start += (uint64_t)((int64_t)operand->stride * element_bytes);
    }
    previous->bytes = count * element_bytes;
}

static inline bool is_sent(const struct move *move)
{
    return move->remote && move->result.mode != MODE_NONE;
}

#endif
