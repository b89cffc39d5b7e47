/* Numbers all chunks of all GPUs. In place, an input and an output chunk can share one such slot.
 */
#ifndef SIM_ALGORITHM_PROOF_LAYOUT_H
#define SIM_ALGORITHM_PROOF_LAYOUT_H

#include "model/algorithm/algorithm.h"

struct slot_range {
    uint32_t first;
    uint32_t count;
};

struct layout {
    struct slot_range (*buffers)[BUFFER_COUNT]; /* by GPU */
    uint32_t slot_count;
    bool is_in_place;
};

/* False means out of memory. Destroy it in either case. */
bool layout_init(struct layout *layout, const struct algorithm *algorithm, bool is_in_place);
void layout_destroy(struct layout *layout);

static inline uint32_t slot_of(const struct layout *layout, uint32_t gpu, struct chunk_place place)
{
    return layout->buffers[gpu][place.buffer].first + (uint32_t)place.offset;
}

static inline bool range_holds(struct slot_range range, uint32_t slot)
{
    return slot - range.first < range.count;
}

/* What a step reads as its source, and what it writes. Either may be empty. */
struct operands {
    struct slot_range source;
    struct slot_range target;
};

/* A copy onto itself, as in place from input to output, changes nothing and so has no target. */
struct operands operands_of(const struct layout *layout, uint32_t gpu,
                            const struct block_step *step);

#endif
