/* Events of a trace as JSON. docs/trace-format.md lists the keys. */
#ifndef SIM_CLI_EVENT_JSON_H
#define SIM_CLI_EVENT_JSON_H

#include "sim/cli/json.h"
#include "traces/event.h"
#include "traces/header.h"

/* Writes the event's keys into an object that is open. */
void json_event_keys(yajl_gen json, const struct trace_header *header,
                     const struct trace_event *event);

/* Text from a file, which need not be UTF-8. */
void json_harmless_text(yajl_gen json, const char *key, const void *text, size_t bytes);

#endif
