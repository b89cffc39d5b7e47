/* Trace points, and the tracer that they report to: a file's writer, or a replay's checker. */
#ifndef TRACES_TRACER_H
#define TRACES_TRACER_H

#include <string.h>

#include "core/runtime.h"
#include "core/util.h"
#include "traces/event.h"

struct tracer {
    /* Gets every event, in order of id and of time. It must not call back into the simulation. */
    void (*record)(struct tracer *tracer, const struct trace_event *event);
    event_id latest;
};

static inline bool is_tracing(const struct runtime *runtime)
{
#ifdef CCLOSIM_NO_TRACING
    (void)runtime;
    return false;
#else
    return __builtin_expect(runtime->tracer != NULL, false);
#endif
}

/* The event that was recorded last, or 0. */
static inline event_id trace_latest(const struct runtime *runtime)
{
    return is_tracing(runtime) ? runtime->tracer->latest : 0;
}

/* Gives the event its id and time, and records it. The runtime must be tracing. */
static inline event_id trace_record(const struct runtime *runtime, struct trace_event *event)
{
    struct tracer *const tracer = runtime->tracer;

    event->id = ++tracer->latest;
    event->time = runtime->scheduler.now;
    tracer->record(tracer, event);
    return event->id;
}

static inline event_id trace_fields(const struct runtime *runtime, enum trace_kind kind,
                                    uint32_t rank, event_id cause, const void *fields,
                                    size_t field_bytes)
{
    struct trace_event event; /* not zeroed, which would cost as much as all the rest */

    event.kind = kind;
    event.rank = rank;
    event.cause = cause;
    event.data = NULL;
    event.data_bytes = 0;
    memcpy(event.fields, fields, field_bytes);
    return trace_record(runtime, &event);
}

/* For the rare events that have data. These give its id, or 0 if not tracing. */

static inline event_id trace_with_data(const struct runtime *runtime, struct trace_event event,
                                       const void *data, size_t bytes)
{
    event.data = data;
    event.data_bytes = clip(bytes, TRACE_MAX_DATA_BYTES);
    return is_tracing(runtime) ? trace_record(runtime, &event) : 0;
}

static inline event_id trace_with_text(const struct runtime *runtime, struct trace_event event,
                                       const char *text)
{
    return trace_with_data(runtime, event, text, strlen(text));
}

/* Records an event whose fields are a `struct trace_<type>`. Gives its id, or 0 if not tracing. */
#define TRACE(runtime, kind, rank, cause, type, ...)                                               \
    (is_tracing(runtime)                                                                           \
         ? trace_fields(runtime, kind, rank, cause, &(struct trace_##type){__VA_ARGS__},           \
                        sizeof(struct trace_##type))                                               \
         : 0)

#endif
