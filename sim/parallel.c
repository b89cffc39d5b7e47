#include "sim/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/machine.h"
#include "core/util.h"

struct shift {
    struct workers *workers;
    parallel_task *do_task;
    void *context;
    uint64_t total;

    pthread_mutex_t lock;
    uint64_t begun;
    uint64_t done;
    bool has_failed;
};

static bool begin_task(struct shift *shift, uint64_t *task)
{
    const atomic_bool *const stop = shift->workers->stop;

    pthread_mutex_lock(&shift->lock);
    const bool has_task =
        shift->begun < shift->total && !shift->has_failed && !(stop && atomic_load(stop));

    *task = shift->begun;
    shift->begun += has_task;
    pthread_mutex_unlock(&shift->lock);
    return has_task;
}

static void take_tasks(struct shift *shift, bool tells)
{
    uint64_t task = 0;

    while (begin_task(shift, &task)) {
        const bool ok = shift->do_task(shift->context, task);

        pthread_mutex_lock(&shift->lock);
        const uint64_t done = ++shift->done;

        shift->has_failed |= !ok;
        pthread_mutex_unlock(&shift->lock);
        if (tells) {
            shift->workers->tell(shift->workers, done, shift->total);
        }
    }
}

static void *help(void *shift)
{
    take_tasks(shift, false);
    return NULL;
}

/* If a thread cannot be had, the others do its share. */
bool parallel_for(struct workers *workers, uint64_t total, parallel_task *do_task, void *context)
{
    struct shift shift = {workers, do_task, context, .total = total};
    const uint32_t count = clip(total, workers->count);
    pthread_t *const helpers = calloc(count + 1, sizeof *helpers);
    uint32_t started = 0;

    pthread_mutex_init(&shift.lock, NULL);
    while (helpers && started + 1 < count &&
           pthread_create(&helpers[started], NULL, help, &shift) == 0) {
        started++;
    }
    take_tasks(&shift, workers->tell != NULL);
    while (started > 0) {
        pthread_join(helpers[--started], NULL);
    }
    pthread_mutex_destroy(&shift.lock);
    free(helpers);
    return !shift.has_failed;
}

uint32_t usable_cores(void)
{
    cpu_set_t usable;

    if (sched_getaffinity(0, sizeof usable, &usable) == 0) {
        return (uint32_t)CPU_COUNT(&usable);
    }
    return (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
}

uint32_t workers_that_fit(uint64_t bytes_each)
{
    return max32(clip(machine_memory().bytes / 2 / max64(bytes_each, 1), usable_cores()), 1);
}
