/* Runs a scenario on a cluster of its own, as far as its first failure. */
#ifndef SIM_EXPLORE_ATTEMPT_H
#define SIM_EXPLORE_ATTEMPT_H

#include "sim/explore/cause.h"
#include "sim/explore/census.h"

/* What holds for every attempt, and is no part of a scenario. */
struct conditions {
    bool no_payload;
    const struct loaded_algorithm *algorithm; /* or NULL */
    const struct engines *engines;            /* for their firmware, or NULL */
    struct strictness strictness;
    uint32_t usual_monitors; /* as in struct evidence */
};

struct attempt {
    bool has_failed;
    uint32_t run; /* that failed */
    struct cause cause;
    struct error details; /* with ranks and numbers */
    uint32_t monitors;    /* a bit for each that reported in a run that went as expected */
    uint64_t events;      /* how much work it was */
};

/*
 * Its cluster must pass settings_check. `census` may be NULL.
 * Returns false when out of memory.
 */
bool attempt_scenario(const struct scenario *scenario, const struct conditions *conditions,
                      struct attempt *attempt, struct census *census);

#endif
