/* The command line of `cclosim explore`: its own options, and those of `run`. */
#ifndef SIM_CLI_EXPLORE_OPTIONS_H
#define SIM_CLI_EXPLORE_OPTIONS_H

#include "sim/cli/run/plan.h"

struct explore_plan {
    struct run_plan run;
    uint64_t first_seed;
    uint64_t seeds;
    uint64_t jobs;        /* 0 if it was not given */
    uint64_t fingerprint; /* of all that a seed's result depends on */
    uint32_t variations;
    const char *folder;
    bool json;
};

/* Whatever it returns, end with explore_plan_destroy. */
enum parse_result explore_options_parse(int argc, char **argv, struct explore_plan *plan);
void explore_plan_destroy(struct explore_plan *plan);

#endif
