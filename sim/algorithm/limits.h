/* How large an algorithm may be. A proof follows every chunk, so these bound its time and memory.
 */
#ifndef SIM_ALGORITHM_LIMITS_H
#define SIM_ALGORITHM_LIMITS_H

#include "core/error.h"
#include "model/algorithm/algorithm.h"

enum {
    MOST_ALGORITHM_BYTES = 512 * MIB,
    MOST_GPUS = 4096,
    MOST_BUFFER_CHUNKS = 1 << 20,
    MOST_HELD_CHUNKS = 1 << 25,  /* in all buffers of all GPUs */
    MOST_MOVED_CHUNKS = 1 << 26, /* the sum of all steps' counts */
    MOST_SOLVER_SENDS = 1 << 21,
    MOST_JSON_VALUES = 1 << 25,
};

struct algorithm_size {
    size_t blocks;
    size_t steps;
};

struct algorithm_size algorithm_size(const struct algorithm *algorithm);

/* Otherwise `line` is where a limit is passed. */
bool algorithm_is_within_limits(const struct algorithm *algorithm, uint32_t *line,
                                struct error *error);

#endif
