/* What the parts of one simulation share. Nothing is global, so a process can hold many. */
#ifndef CORE_RUNTIME_H
#define CORE_RUNTIME_H

#include <stdbool.h>
#include <stdint.h>

#include "core/error.h"
#include "core/payload.h"
#include "core/scheduler.h"

struct tracer;

struct runtime {
    struct scheduler scheduler;
    struct payload_pools payloads;
    struct tracer *tracer; /* NULL unless events are wanted */
    bool out_of_memory;    /* once raised, no further event runs */
    bool is_halted;        /* likewise */
    struct error halt_cause;
    picoseconds busy_until; /* see runtime_stay_busy */
};

/* Whether or not it succeeds, end with runtime_destroy. */
bool runtime_init(struct runtime *runtime);
void runtime_destroy(struct runtime *runtime);

/* Stops the simulation for good, because its hardware is at fault. The first cause is kept. */
void runtime_halt(struct runtime *runtime, const char *format, ...) PRINTF_LIKE(2);

/* Something moves until then that needs no event, so nothing comes to rest sooner. */
static inline void runtime_stay_busy(struct runtime *runtime, picoseconds until)
{
    runtime->busy_until = max64(runtime->busy_until, until);
}

/*
 * Runs until nothing can move, memory runs out or it is halted. After `max_events` events it stops
 * too, but only once all that is due at that time has been done, so that a trace can name the
 * moment by its time.
 */
void runtime_run(struct runtime *runtime, uint64_t max_events);

#endif
