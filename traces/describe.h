/* Events in words. The fields may hold anything, and all that comes out is printable ASCII. */
#ifndef TRACES_DESCRIBE_H
#define TRACES_DESCRIBE_H

#include "traces/event.h"
#include "traces/line.h"

/* One line, without the event's id, time, rank or cause. */
struct description trace_describe(const struct trace_event *event);

/* Each gives "unknown" for a number that has no name. */
const char *trace_status_name(uint64_t status);
const char *message_type_name(uint64_t type);
const char *rx_status_name(uint64_t status);

#endif
