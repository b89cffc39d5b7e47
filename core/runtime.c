#include "core/runtime.h"

bool runtime_init(struct runtime *runtime)
{
    *runtime = (struct runtime){0};
    return payload_pools_init(&runtime->payloads, &runtime->out_of_memory);
}

void runtime_destroy(struct runtime *runtime)
{
    payload_pools_destroy(&runtime->payloads);
    scheduler_destroy(&runtime->scheduler);
}

void runtime_halt(struct runtime *runtime, const char *format, ...)
{
    va_list arguments;

    if (runtime->is_halted) {
        return;
    }
    runtime->is_halted = true;
    va_start(arguments, format);
    error_set_list(&runtime->halt_cause, format, arguments);
    va_end(arguments);
}

void runtime_run(struct runtime *runtime, uint64_t max_events)
{
    struct scheduler *const scheduler = &runtime->scheduler;

    for (uint64_t events = 0;
         events < max_events || scheduler_next_time(scheduler) == scheduler->now; events++) {
        if (runtime->out_of_memory || runtime->is_halted) {
            return;
        }
        if (!scheduler_step(scheduler)) {
            scheduler_advance(scheduler, max64(scheduler->now, runtime->busy_until));
            return;
        }
    }
}
