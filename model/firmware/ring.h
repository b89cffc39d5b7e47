/* Ranks in a ring, and the two eager passes round it that several collectives share. */
#ifndef MODEL_FIRMWARE_RING_H
#define MODEL_FIRMWARE_RING_H

#include "model/firmware/eager.h"

static inline uint32_t ring_back(const struct call *call, uint32_t rank, uint32_t steps)
{
    return (rank + call->size - steps) % call->size;
}

static inline uint32_t ring_on(const struct call *call, uint32_t rank, uint32_t steps)
{
    return (rank + steps) % call->size;
}

static inline uint32_t ring_next(const struct call *call)
{
    return ring_on(call, call->self, 1);
}

static inline uint32_t ring_previous(const struct call *call)
{
    return ring_back(call, call->self, 1);
}

/* How many steps this rank is after the root. Trees are laid out by it. */
static inline uint32_t steps_from_root(const struct call *call)
{
    return ring_back(call, call->self, call->root);
}

/* A block for each rank, `stride` elements apart. Each has `count`, but none passes `end`. */
struct blocks {
    struct endpoint base;
    uint32_t stride;
    uint32_t count;
    uint64_t end;
};

/* The same `count` elements, from `first` on, of each rank's block in a buffer. */
static inline struct blocks slices_of(const struct call *call, struct endpoint buffer,
                                      uint64_t first, uint32_t count)
{
    return (struct blocks){at(buffer, first), call->count, count, UINT64_MAX};
}

static inline struct endpoint block_start(const struct blocks *blocks, uint32_t index)
{
    return at(blocks->base, (uint64_t)index * blocks->stride);
}

static inline uint32_t block_count(const struct blocks *blocks, uint32_t index)
{
    const uint64_t start = (uint64_t)index * blocks->stride;

    return start < blocks->end ? clip(blocks->end - start, blocks->count) : 0;
}

/*
 * Sends block `first`. Each step adds our share to the block that comes in, and sends it on. The
 * last to come, block `first` + 1, is then complete, and goes to `result`. If there are too few rx
 * buffers to send while receiving, blocks rest in `scratch` on their way; it may be NULL.
 */
void ring_reduce(struct call *call, const struct eager_plan *plan, const struct blocks *source,
                 uint32_t first, struct endpoint result, const struct blocks *scratch);

/* With block `first` already sent, each step sends on the block that the step before brought in. */
void ring_gather(struct call *call, const struct blocks *result, uint32_t first);

#endif
