/* Where each rank keeps each address that it ever has to do with, while a solution is lowered. */
#ifndef SIM_ALGORITHM_SOLVER_HOLDINGS_H
#define SIM_ALGORITHM_SOLVER_HOLDINGS_H

#include "sim/algorithm/solver/solution.h"

enum whereabouts {
    HELD_NOWHERE,
    HELD_IN_INPUT,
    HELD_AT_HOME,
};

struct holding {
    uint32_t rank;
    uint32_t address;
    enum whereabouts whereabouts;
    bool is_received;
    struct chunk_place input;
    struct chunk_place home; /* in the output, or else in scratch: the input is never written */
    uint32_t sending_step;   /* the last so far in which the rank sends it */
    uint32_t writer;         /* the last task to write it */
    uint32_t first_reader;   /* a list of those that have read it since */
};

struct holdings {
    struct algorithm *algorithm;
    ARRAY_OF(struct holding) all; /* by rank and address */
    ARRAY_OF(uint32_t) * scratch; /* by rank: the address in each chunk */
};

/* False means out of memory, here and below. Destroy it in either case. */
bool holdings_init(struct holdings *holdings, const struct solution *solution);

/* Leaves the GPUs with the scratch that has been taken. */
void holdings_destroy(struct holdings *holdings);

/* The rank must start with the address, end with it, send it or receive it. */
struct holding *holding_of(const struct holdings *holdings, uint32_t rank, uint32_t address);

bool take_scratch(struct holdings *holdings, const struct holding *holding,
                  struct chunk_place *place);

static inline struct chunk_place holding_place(const struct holding *holding)
{
    return holding->whereabouts == HELD_IN_INPUT ? holding->input : holding->home;
}

#endif
