/*
 * How much an eager move may carry.
 *
 * The data plane cuts a move into messages at the receiver's largest segment. That goes wrong if a
 * message overruns an rx buffer, if a cut falls within a beat, or if one receive needs more rx
 * buffers than it can hold. The collectives make ACCL's moves where those are safe, and shorter
 * ones elsewhere. Both ends work this out alike, so all ranks need the same rx buffers.
 */
#ifndef MODEL_FIRMWARE_EAGER_H
#define MODEL_FIRMWARE_EAGER_H

#include "model/firmware/call.h"

struct eager_plan {
    uint32_t buffer_count;  /* ACCL's unit: the uncompressed elements that fill an rx buffer */
    uint32_t safe_count;    /* the most elements in a move that is sure to arrive */
    uint32_t chunk_count;   /* the lesser of the two */
    uint32_t segment_bytes; /* the least of the receivers' largest segments */
    uint32_t buffers;
    uint32_t buffers_per_move;
};

/* Returns false, having failed the call, if not even one element can be sent. */
bool eager_plan(struct call *call, struct eager_plan *plan);

/* How many messages a move of `count` elements makes, at most. */
uint32_t eager_messages(const struct call *call, const struct eager_plan *plan, uint32_t count);

/* Advances the outbound number to ourselves, until a real message to ourselves needs it back. */
void eager_number_unsent(struct call *call, uint32_t messages);

/* Streams pass whole beats. Returns false, having failed the call, if `chunk` would split one. */
bool eager_suits_stream(struct call *call, struct endpoint endpoint, uint32_t chunk);

#endif
