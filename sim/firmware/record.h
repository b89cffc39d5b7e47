/* The lines of a trace's header that say which firmware made it. Nothing is ever loaded by them. */
#ifndef SIM_FIRMWARE_RECORD_H
#define SIM_FIRMWARE_RECORD_H

#include <stdio.h>

#include "sim/firmware/choice.h"
#include "traces/header.h"

#define FIRMWARE_PREFIX "firmware_"

/* Writes none if all ranks have the built-in firmware. */
void firmware_record_write(const struct firmwares *firmwares, uint32_t ranks, FILE *out);

/* The patience of the trace's firmware. 0 if it has only the built-in one. */
cycle firmware_record_patience(const struct trace_header *header);
bool firmware_record_lacks_interlock(const struct trace_header *header);

/* Whether each rank has the file and the interlock of the trace. The error tells of the first
 * other. */
bool firmware_record_matches(const struct trace_header *header, const struct firmwares *firmwares,
                             struct error *error);

#endif
