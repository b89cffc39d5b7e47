/* What `cclosim sweep` prints. */
#ifndef SIM_CLI_SWEEP_REPORT_H
#define SIM_CLI_SWEEP_REPORT_H

#include "sim/cli/sweep/options.h"

void sweep_print_table(const struct sweep *sweep);
void sweep_print_json(const struct sweep_plan *plan);

/* On stderr: the first points that failed, and how to repeat each. */
void sweep_say_failures(const struct sweep_plan *plan);

size_t sweep_count_failures(const struct sweep *sweep);

#endif
