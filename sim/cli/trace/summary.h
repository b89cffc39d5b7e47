/* `cclosim show --summary` */
#ifndef SIM_CLI_TRACE_SUMMARY_H
#define SIM_CLI_TRACE_SUMMARY_H

#include "sim/cli/trace/event_filter.h"

/* Reads the trace, and counts the events that pass. Returns false when out of memory. */
bool print_trace_summary(struct trace_reader *reader, struct event_filter *filter, bool as_json);

#endif
