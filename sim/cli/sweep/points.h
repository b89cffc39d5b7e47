/* Turns a sweep's axes into its series and points. */
#ifndef SIM_CLI_SWEEP_POINTS_H
#define SIM_CLI_SWEEP_POINTS_H

#include "sim/cli/sweep/options.h"

/*
 * Values that do not go together are left out, and it says so. It fails if that leaves any value
 * with no point at all, as it does one that is mistyped.
 */
bool sweep_points_make(struct sweep_plan *plan, struct error *error);

#endif
