/* Events of a trace as JSON. docs/trace-format.md lists the keys. */
#ifndef SIM_CLI_TRACE_EVENT_JSON_H
#define SIM_CLI_TRACE_EVENT_JSON_H

#include "sim/cli/json.h"
#include "traces/event.h"
#include "traces/header.h"

/* Writes the event's keys into an object that is open. */
void json_event_keys(yajl_gen json, const struct trace_header *header,
                     const struct trace_event *event);

/* Only the fields of its kind. */
void json_event_fields(yajl_gen json, const struct trace_event *event);

/* A number, or sixteen hex digits if it is a hash or too large for a double. */
void json_field(yajl_gen json, const char *name, uint64_t value);

/* Text from a file, which need not be UTF-8. */
void json_harmless_text(yajl_gen json, const char *key, const void *text, size_t bytes);

#endif
