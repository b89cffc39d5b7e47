#include "tests/support/random_events.h"

#include "core/registers.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "traces/writer.h"

enum {
    EVENTS_PER_RUN = 100000
};

struct random_events random_events_from(uint64_t seed, uint32_t ranks)
{
    return (struct random_events){
        .header = {ranks, REAL_EXCHANGE_BYTES, 4000, "made=up\n"},
        .random = random_from(seed),
    };
}

/* Mostly numbers that mean something as an operation, a buffer or an offset. */
static uint64_t random_field(struct random *random)
{
    switch (random_below(random, 8)) {
    case 0:
        return random_next(random) >> random_below(random, 64);
    case 1:
        return UINT64_MAX - random_below(random, 3);
    case 2:
    case 3:
    case 4:
        return 4 * random_below(random, REAL_EXCHANGE_BYTES / 4 + 8);
    default:
        return random_below(random, 16);
    }
}

/* Reprogramming is rare, so that state has time to build up. */
static enum trace_kind random_kind(struct random *random)
{
    const enum trace_kind kind = random_below(random, TRACE_KIND_COUNT);

    return kind == TRACE_REPROGRAM && random_below(random, 64) != 0 ? TRACE_WRITE_WORD : kind;
}

const struct trace_event *random_event(struct random_events *events)
{
    struct random *const random = &events->random;
    struct trace_event *const event = &events->latest;
    const enum trace_kind kind = random_kind(random);
    const bool has_rank = kind != TRACE_BARRIER && kind != TRACE_STALL && kind != TRACE_VERDICT;

    event->id++;
    event->kind = kind;
    event->time += random_below(random, 2) ? random_below(random, 10000) : 0;
    event->rank = has_rank ? random_below(random, events->header.ranks) : NO_RANK;
    event->cause = random_below(random, (uint32_t)event->id);
    for (uint32_t field = 0; field < trace_schemas[kind].field_count; field++) {
        event->fields[field] = random_field(random);
    }
    if (kind == TRACE_PROGRAM) {
        event->program.run = 1 + event->id / EVENTS_PER_RUN;
    }
    event->data = events->data;
    event->data_bytes =
        trace_schemas[kind].data == TRACE_NO_DATA ? 0 : random_below(random, sizeof events->data);
    for (uint32_t index = 0; index < event->data_bytes; index++) {
        events->data[index] = (uint8_t)random_next(random);
    }
    return event;
}

const char *write_random_trace(const char *name, struct random_events events, uint32_t count,
                               uint32_t flush_every)
{
    const char *const path = scratch_path(name);
    struct error error;
    struct trace_writer *const writer = trace_writer_create(path, &events.header, &error);

    assert_non_null(writer);
    struct tracer *const tracer = trace_writer_tracer(writer);

    for (uint32_t done = 1; done <= count; done++) {
        tracer->record(tracer, random_event(&events));
        if (done % flush_every == 0) {
            trace_writer_flush(writer);
        }
    }
    assert_true(trace_writer_close(writer, &error));
    return path;
}
