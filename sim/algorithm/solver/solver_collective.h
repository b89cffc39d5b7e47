/*
 * The solver defines a collective by who starts with each chunk and who must end with it. It calls
 * all rooted ones "custom", so that definition, and not a name, has to tell which of ours it is.
 */
#ifndef SIM_ALGORITHM_SOLVER_SOLVER_COLLECTIVE_H
#define SIM_ALGORITHM_SOLVER_SOLVER_COLLECTIVE_H

#include "sim/algorithm/solver/solution.h"

typedef ARRAY_OF(uint32_t) address_list;

struct solver_collective {
    uint32_t rank_count;
    address_list (*ranks)[BUFFER_SCRATCH]; /* an address for each chunk of its input, and output */
};

/*
 * Sets the operation, root and loop_chunks of an algorithm that has its GPUs, or gives false. Where
 * several operations fit, as on one rank, `likeliest` wins. Leaves the lists sorted and distinct.
 */
bool identify_collective(struct solver_collective *collective, enum operation likeliest,
                         struct algorithm *algorithm);

#endif
