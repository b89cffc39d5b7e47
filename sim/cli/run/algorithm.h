/* What `--algorithm` means to `cclosim run`. Without that option, these do nothing. */
#ifndef SIM_CLI_RUN_ALGORITHM_H
#define SIM_CLI_RUN_ALGORITHM_H

#include "sim/cli/run/plan.h"

/*
 * Loads it for one operation, whose ranks, root and count it chooses where the options do not; or,
 * with NULL, for the plan's scenario.
 */
bool run_algorithm_load(struct run_values *values, const enum operation *operation,
                        struct run_plan *plan, struct error *error);

/* Whether it can carry out the plan's one operation. */
bool run_algorithm_check(const struct loaded_algorithm *loaded, const struct run_plan *plan,
                         struct error *error);

#endif
