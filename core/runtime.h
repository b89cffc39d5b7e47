/* What the parts of one simulation share. Nothing is global, so a process can hold many. */
#ifndef CORE_RUNTIME_H
#define CORE_RUNTIME_H

#include <stdbool.h>
#include <stdint.h>

#include "core/payload.h"
#include "core/scheduler.h"

struct tracer;

struct runtime {
    struct scheduler scheduler;
    struct payload_pools payloads;
    struct tracer *tracer; /* NULL unless events are wanted */
    bool out_of_memory;    /* once raised, no further event runs */
};

/* Whether or not it succeeds, end with runtime_destroy. */
bool runtime_init(struct runtime *runtime);
void runtime_destroy(struct runtime *runtime);

/*
 * Runs until nothing can move or memory runs out. After `max_events` events it stops too, but only
 * once all that is due at that time has been done, so that a trace can name the moment by its time.
 */
void runtime_run(struct runtime *runtime, uint64_t max_events);

#endif
