/* The plan of `cclosim run OP`: a scenario of one call, made from the options. */
#ifndef SIM_CLI_RUN_OPERATION_H
#define SIM_CLI_RUN_OPERATION_H

#include "sim/cli/run/plan.h"

bool run_plan_operation(const struct run_values *values, enum operation operation,
                        struct run_plan *plan, struct error *error);

#endif
