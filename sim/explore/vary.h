/* Draws a variant from a seed. */
#ifndef SIM_EXPLORE_VARY_H
#define SIM_EXPLORE_VARY_H

#include "sim/explore/variant.h"

enum variation {
    VARY_LATE,
    VARY_PAUSE,
    VARY_SLOW_RANK,
    VARY_SLOW_PAIR,
    VARY_LINK_DOWN,
    VARY_DROP,
    VARY_DUPLICATE,
    VARY_REORDER,
    VARY_DELAY,
    VARY_CORRUPT,
    VARIATION_COUNT,
};

/* Sets of them have a bit for each. */
enum {
    VARY_ALL = (1 << VARIATION_COUNT) - 1,
    VARY_TIMING = (1 << VARY_LINK_DOWN) - 1,
    VARY_FAULTS = VARY_ALL & ~VARY_TIMING,
};

/* By enum variation, then the names of the three sets, and then NULL. */
extern const char *const variation_names[];

/* Reads names with commas between them. */
bool variations_parse(const char *list, uint32_t *variations, struct error *error);

/* Faults are aimed at the packets and links of the census. The set must not be empty. */
struct variant vary(const struct scenario *program, const struct census *census,
                    uint32_t variations, uint64_t seed);

#endif
