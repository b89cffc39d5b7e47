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

void runtime_run(struct runtime *runtime, uint64_t max_events)
{
    struct scheduler *const scheduler = &runtime->scheduler;

    for (uint64_t events = 0;
         events < max_events || scheduler_next_time(scheduler) == scheduler->now; events++) {
        if (runtime->out_of_memory || !scheduler_step(scheduler)) {
            return;
        }
    }
}
