/* What the collectives mean, chunk by chunk. */
#ifndef SIM_ALGORITHM_DEFINITION_H
#define SIM_ALGORITHM_DEFINITION_H

#include "model/algorithm/algorithm.h"

#define ALL_GPUS UINT32_MAX

struct input_chunk {
    uint32_t gpu;
    uint32_t index;
};

static inline bool spreads_from_root(enum operation operation)
{
    return operation == OP_BCAST || operation == OP_SCATTER;
}

/* Whether the chunks can be shared out among the GPUs, if the collective does that. */
bool algorithm_has_equal_shares(const struct algorithm *algorithm);

/* The input chunk that an output chunk should hold. With ALL_GPUS, it should hold their sum. */
struct input_chunk due_at(const struct algorithm *algorithm, uint32_t gpu, uint32_t index);

#endif
