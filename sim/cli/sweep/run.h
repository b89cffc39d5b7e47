/* One point of a sweep, as the `cclosim run` that it is. */
#ifndef SIM_CLI_SWEEP_RUN_H
#define SIM_CLI_SWEEP_RUN_H

#include "sim/cli/run/plan.h"
#include "sim/cli/sweep/options.h"
#include "sim/perf/protocol.h"

/* Fails as `run` would. Either way, end with sweep_run_destroy. */
bool sweep_run_plan(const struct sweep_plan *plan, const struct series *series, uint32_t count,
                    struct run_plan *run, struct error *error);
void sweep_run_destroy(struct run_plan *run);

enum protocol sweep_protocol(const struct sweep *sweep, const struct series *series);

bool sweep_run_fingerprint(const struct sweep_plan *plan, const struct series *series,
                           uint64_t *fingerprint, struct error *error);

/* Fails only if the point could not be simulated, as for lack of memory. */
bool sweep_run_measure(const struct sweep_plan *plan, const struct point *point,
                       struct point_result *result, struct error *error);

/* The command that repeats the point, for a shell. The caller frees it. NULL when out of memory. */
char *sweep_run_command(const struct sweep_plan *plan, const struct point *point);

#endif
