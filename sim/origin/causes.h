/* What the monitors and the errata have to say of something that went wrong. */
#ifndef SIM_ORIGIN_CAUSES_H
#define SIM_ORIGIN_CAUSES_H

#include "sim/origin/origin.h"

/* Collects the findings from `first` to `last`, and the errata of the run up to `last`. */
bool causes_collect(const char *path, const struct trace_header *header, event_id first,
                    event_id last, struct origin *origin, struct error *error);

/* Replays the trace without its suspects. If a replay fails, they stay suspects. Returns false when
 * out of memory. */
bool causes_confirm(const char *path, const struct engines *engines, struct origin *origin);

#endif
