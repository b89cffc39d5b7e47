/* Keeps the files that `cclosim run` writes from its inputs, and from each other. */
#ifndef SIM_CLI_RUN_FILES_H
#define SIM_CLI_RUN_FILES_H

#include "sim/cli/run/plan.h"

/* Checks the trace, the result and the wave. The topology must have been loaded. */
bool run_files_spare_inputs(const struct run_values *values, struct error *error);

/* Checks the rest, once the engines are open and so the plug-ins are known. */
bool run_files_check_outputs(const struct run_values *values, const struct run_plan *plan,
                             struct error *error);

#endif
