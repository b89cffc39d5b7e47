/*
 * Snapshots let a reader pass over events. Each holds only what has changed since the one before,
 * so its size follows the work that was done, and not the size of the cluster.
 */
#ifndef TRACES_SNAPSHOT_H
#define TRACES_SNAPSHOT_H

#include "traces/format.h"
#include "traces/state.h"

enum {
    SNAPSHOT_MAX_RANK_BYTES = 2 * TRACE_MAX_EXCHANGE_BYTES
};

/* Writes a rank's changes, if it has any, and forgets them. Returns the end of what it wrote. */
uint8_t *snapshot_put_rank(uint8_t *to, struct trace_state *state, uint32_t rank);

/* Applies the changes of any number of ranks. Returns false if they are malformed. */
bool snapshot_apply(struct cursor body, struct trace_state *state);

#endif
