/* What is explored, and what one seed makes of it. Any number of threads may try seeds at once. */
#ifndef SIM_EXPLORE_SUBJECT_H
#define SIM_EXPLORE_SUBJECT_H

#include "sim/explore/draft.h"

struct subject {
    struct conditions conditions;
    uint32_t variations;
    struct scenario whole; /* as it was given, with its repeats written out */
    struct draft lenient;  /* without the expectations that hold for one timing only */

    /* Of the whole, with nothing varied. */
    struct attempt baseline;
    struct census census;
};

/*
 * Runs the scenario once as it is. It must outlive the subject. Returns false when out of memory.
 * Either way, end with subject_destroy.
 */
bool subject_start(struct subject *subject, const struct scenario *scenario, uint32_t repeats,
                   const struct conditions *conditions, uint32_t variations);
void subject_destroy(struct subject *subject);

/* It holds no pointers. */
struct seed_result {
    uint64_t seed;
    bool has_failed;
    struct cause cause;
    uint32_t weight; /* of its variant */
};

/* `variant` is that of the lenient program. Returns false when out of memory. */
bool subject_try_seed(const struct subject *subject, uint64_t seed, struct seed_result *result,
                      struct variant *variant);

#endif
