/* Writes a trace as Chrome's trace-event JSON, which Perfetto opens. */
#ifndef TRACES_EXPORT_TIMELINE_H
#define TRACES_EXPORT_TIMELINE_H

#include <stdio.h>

#include "traces/event.h"
#include "traces/header.h"
#include "traces/line.h"

struct timeline;

/* `is_wanted` has an entry for each rank. Returns NULL when out of memory. */
struct timeline *timeline_begin(FILE *out, const struct trace_header *header,
                                const bool *is_wanted);

/* Takes every event. A call or move is written whole if any shown event falls within it. */
void timeline_take(struct timeline *timeline, const struct trace_event *event, bool is_shown);

/* Frees it, and notes what was left out. Returns false if memory ran out. */
bool timeline_end(struct timeline *timeline, struct description *note);

#endif
