#include "sim/cli/trace/event_json.h"

#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "sim/cli/cli.h"
#include "traces/describe.h"
#include "traces/reader.h"

/* Many readers of JSON hold numbers as doubles, which are exact up to here. */
#define MOST_EXACT (UINT64_C(1) << 53)

static bool is_named(const char *name, const char *one, const char *other)
{
    return strcmp(name, one) == 0 || strcmp(name, other) == 0;
}

void json_field(yajl_gen json, const char *name, uint64_t value)
{
    const bool is_bits = is_named(name, "hash", "digest") || strcmp(name, "seed") == 0;

    if (value == NEVER && strcmp(name, "ended") == 0) {
        json_null(json, name);
    } else if (value > 0 - MOST_EXACT && is_named(name, "start", "step")) {
        json_signed(json, name, (int64_t)value);
    } else if (is_bits || value > MOST_EXACT) {
        json_string(json, name, hex_digest(value).text);
    } else {
        json_number(json, name, value);
    }
}

static void json_unless(yajl_gen json, const char *key, uint64_t value, uint64_t none)
{
    if (value == none) {
        json_null(json, key);
    } else {
        json_number(json, key, value);
    }
}

void json_harmless_text(yajl_gen json, const char *key, const void *text, size_t bytes)
{
    char *const harmless = trace_harmless_text(text, bytes);

    if (!harmless) {
        cli_out_of_memory();
    }
    json_string(json, key, harmless);
    free(harmless);
}

void json_event_fields(yajl_gen json, const struct trace_event *event)
{
    const struct trace_schema *const schema = &trace_schemas[event->kind];

    for (uint32_t field = 0; field < schema->field_count; field++) {
        json_field(json, schema->fields[field], event->fields[field]);
    }
}

void json_event_keys(yajl_gen json, const struct trace_header *header,
                     const struct trace_event *event)
{
    const struct trace_schema *const schema = &trace_schemas[event->kind];

    json_number(json, "id", event->id);
    json_unless(json, "cause", event->cause, 0);
    json_number(json, "cycle", trace_cycle(header, event->time));
    json_number(json, "time_ps", event->time);
    json_unless(json, "rank", event->rank, NO_RANK);
    json_string(json, "kind", schema->name);
    json_event_fields(json, event);
    if (schema->data == TRACE_TEXT) {
        json_harmless_text(json, "data", event->data, event->data_bytes);
    } else if (schema->data == TRACE_BYTES) {
        json_number(json, "data_bytes", event->data_bytes);
    }
    json_string(json, "text", trace_describe(event).text);
}
