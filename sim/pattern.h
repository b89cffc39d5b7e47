/*
 * Made-up elements. A trace holds their recipe in place of their bytes, so what a recipe gives must
 * never change.
 */
#ifndef SIM_PATTERN_H
#define SIM_PATTERN_H

#include "host/cclo.h"

enum pattern_kind {
    PATTERN_RANDOM, /* integers of the whole range, or floats of magnitude 1 to 2 */
    PATTERN_SMALL,  /* -2, -1, 1 or 2 where `start` + the index is a multiple of `step`, else 0 */
    PATTERN_RAMP,   /* `start` + the index * `step` */
    PATTERN_KIND_COUNT,
};

struct pattern {
    enum pattern_kind kind;
    enum cclo_type type;
    uint64_t seed;
    int64_t start;
    int64_t step;
};

/* Whether the recipe is one that can be followed. Those from a file may not be. */
bool pattern_is_valid(const struct pattern *pattern);

/* The values of `count` elements from index `first`: the one for integer types, the other else. */
void pattern_integers(const struct pattern *pattern, uint64_t first, uint32_t count,
                      uint64_t *integers);
void pattern_reals(const struct pattern *pattern, uint64_t first, uint32_t count, double *reals);

/* The same, as they lie in memory. */
void pattern_elements(const struct pattern *pattern, uint64_t first, uint32_t count,
                      void *elements);

#endif
