/* Prints what `explain` found in a trace. */
#ifndef SIM_CLI_EXPLAIN_TRACE_REPORT_H
#define SIM_CLI_EXPLAIN_TRACE_REPORT_H

#include "sim/origin/origin.h"

void origin_print_text(const struct origin *origin, const struct trace_header *header);
void origin_print_json(const struct origin *origin, const struct trace_header *header,
                       bool is_complete);

#endif
