/*
 * An algorithm as MSCCL's solver gives it: steps in which ranks send addresses to each other. All
 * sends of a step read the state from before it. What arrives is added to what is there.
 */
#ifndef SIM_ALGORITHM_SOLVER_SOLUTION_H
#define SIM_ALGORITHM_SOLVER_SOLUTION_H

#include "sim/algorithm/solver/json_file.h"

struct solver_send {
    uint32_t step; /* from 1 */
    uint32_t from;
    uint32_t to;
    uint32_t address;
    uint32_t line;
};

struct solution {
    struct algorithm *algorithm; /* with its collective, and the addresses of inputs and outputs */
    ARRAY_OF(struct solver_send) sends; /* sorted */
};

/* For qsort and bsearch: by step, sender, receiver and address. */
int compare_solver_sends(const void *first, const void *second);

/* For them too: two uint32_t. */
int compare_addresses(const void *first, const void *second);

/* Gives the algorithm its GPUs, with inputs and outputs, and says which collective they make. */
bool read_solver_collective(const struct json_file *file, struct algorithm *algorithm);

/* Tells the user of the steps in which a rank sends and receives one address. */
bool note_exchanges(const struct algorithm_source *source, const struct solution *solution);

/* Gives the GPUs their thread blocks and scratch, in place of any that they have. */
bool lower_solution(const struct solution *solution, bool merges_chunks);

#endif
