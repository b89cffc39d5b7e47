/* Seeded events of every kind. They make no sense as a run, but a trace can hold them. */
#ifndef TESTS_SUPPORT_RANDOM_EVENTS_H
#define TESTS_SUPPORT_RANDOM_EVENTS_H

#include "core/random.h"
#include "traces/event.h"
#include "traces/header.h"

/* A copy gives the same events again. */
struct random_events {
    struct trace_header header;
    struct random random;
    struct trace_event latest;
    uint8_t data[64];
};

struct random_events random_events_from(uint64_t seed, uint32_t ranks);
const struct trace_event *random_event(struct random_events *events);

/* Writes the next events, and ends a block after every `flush_every`. Returns the path. */
const char *write_random_trace(const char *name, struct random_events events, uint32_t count,
                               uint32_t flush_every);

#endif
