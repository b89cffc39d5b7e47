/* What sets one attempt of a program apart from another: delays of its hosts, and faults. */
#ifndef SIM_EXPLORE_VARIANT_H
#define SIM_EXPLORE_VARIANT_H

#include "sim/explore/attempt.h"

enum {
    MOST_DELAYS = 32
};

/* Some neighbouring ranks do nothing for a while, before one step. */
struct delay {
    uint32_t run;
    uint32_t step; /* may be just behind the last */
    uint32_t first_rank;
    uint32_t rank_count;
    picoseconds duration;
};

struct variant {
    uint32_t delay_count;
    struct delay delays[MOST_DELAYS];
    struct fault_config faults; /* they replace the program's, and so begin with those */
    uint64_t fabric_seed;
};

/* The one that leaves the program as it is. In all of these, it must have a network of its own. */
struct variant variant_plain(const struct scenario *program);

/*
 * The program with the delays as steps, and with the faults. It borrows from the program. Returns
 * false when out of memory. Either way, end with scenario_destroy.
 */
bool variant_apply(const struct variant *variant, const struct scenario *program,
                   struct scenario *scenario);

/* As attempt_scenario. */
bool attempt_variant(const struct variant *variant, const struct scenario *program,
                     const struct conditions *conditions, struct attempt *attempt,
                     struct census *census);

/* Of two that fail alike, the lighter is the easier to understand. */
uint32_t variant_weight(const struct variant *variant);

#endif
