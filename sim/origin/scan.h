/* One pass over the events of a trace file. */
#ifndef SIM_ORIGIN_SCAN_H
#define SIM_ORIGIN_SCAN_H

#include "traces/reader.h"

/* `state` includes the event. Returns false, with an error, to give up. */
typedef bool scan_visitor(void *context, const struct trace_event *event,
                          const struct trace_state *state, struct error *error);

/* Visits the events from `first` to `last`, or as many of them as can be read. */
bool scan_trace(const char *path, event_id first, event_id last, scan_visitor *visit, void *context,
                struct error *error);

#endif
