/* Simulates staged logs with one set of errata, and holds the result against their claims. */
#ifndef SIM_EXPLAIN_EXPERIMENT_H
#define SIM_EXPLAIN_EXPERIMENT_H

#include "sim/explain/staging.h"
#include "sim/explain/story.h"

struct run_result {
    enum run_status status;
    uint64_t fingerprint; /* of what the cards did, whenever they did it */
};

struct experiment {
    errata_set enacted;
    errata_set predicted;
    struct run_result *runs; /* one for each of the scenario's */
    uint64_t mismatches;     /* of symptoms. All wrong elements together count as one */
    uint32_t counter_mismatches;
    uint64_t cost; /* events, and lines of memory written */
};

/* Our value for one claim. */
struct reading {
    bool exists;
    double value;
};

/*
 * `readings` gets one for each claim, and `story` follows the events; either may be NULL. Returns
 * false when out of memory. Either way, free `experiment->runs`.
 */
bool experiment_run(const struct staging *staging, errata_set enacted,
                    struct experiment *experiment, struct reading *readings, struct story *story);

/* Whether the program would have printed what it did, had it seen our value. */
bool reading_agrees(const struct staging *staging, const struct claim *claim,
                    struct reading reading);

#endif
