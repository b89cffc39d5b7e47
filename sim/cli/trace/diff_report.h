/* What `cclosim diff` prints. */
#ifndef SIM_CLI_TRACE_DIFF_REPORT_H
#define SIM_CLI_TRACE_DIFF_REPORT_H

#include "traces/diff.h"

void print_diff(const struct diff_input inputs[DIFF_SIDES], const struct trace_diff *diff);
void print_diff_json(const struct trace_diff *diff, bool is_complete);

#endif
