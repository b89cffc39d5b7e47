/*
 * Which thread blocks are at the ends of each connection. Where there is one at each end, the nth
 * send meets the nth receive. The prover and the cards' mapping both go by this.
 */
#ifndef MODEL_ALGORITHM_CONNECTIONS_H
#define MODEL_ALGORITHM_CONNECTIONS_H

#include "model/algorithm/algorithm.h"

/* A thread block that has a step which sends on a connection, or receives from it. */
struct connection_end {
    uint32_t sender;
    uint32_t receiver;
    uint32_t channel;
    bool receives;
    const struct thread_block *block;
    uint32_t id;     /* of the block on its GPU */
    uint32_t serial; /* its position among the blocks of all GPUs */
};

typedef ARRAY_OF(struct connection_end) connection_ends;

enum connection_order {
    BY_SENDER,
    BY_RECEIVER,
};

/*
 * Adds them connection by connection, with the sending ends of each first. A block whose peer does
 * not exist is left out. False means out of memory. Free the items either way.
 */
bool list_connection_ends(const struct algorithm *algorithm, enum connection_order order,
                          connection_ends *ends);

/* How many ends belong to the connection whose first is at `index`. */
size_t count_connection_ends(const connection_ends *ends, size_t index);

/* The first step from `position` on that uses this end, or else the block's length. */
uint32_t next_transfer(const struct connection_end *end, uint32_t position);

static inline bool is_transfer(const struct connection_end *end, uint32_t position)
{
    return position < end->block->step_count;
}

#endif
