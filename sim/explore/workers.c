#include "sim/explore/workers.h"

#include <pthread.h>
#include <stdlib.h>

/* Tasks that are numbered, and begun in that order. */
struct shift {
    struct workers *workers;
    const struct subject *subject;
    bool (*do_task)(struct shift *shift, uint64_t task);
    uint64_t total;
    bool ends_at_stop;

    pthread_mutex_t lock;
    uint64_t begun;
    uint64_t done;
    bool is_out_of_memory;
};

static bool begin_task(struct shift *shift, uint64_t *task)
{
    pthread_mutex_lock(&shift->lock);
    const bool has_task = shift->begun < shift->total && !shift->is_out_of_memory &&
                          !(shift->ends_at_stop && atomic_load(shift->workers->stop));

    *task = shift->begun;
    shift->begun += has_task;
    pthread_mutex_unlock(&shift->lock);
    return has_task;
}

static void take_tasks(struct shift *shift, bool tells)
{
    uint64_t task = 0;

    while (begin_task(shift, &task)) {
        const bool ok = shift->do_task(shift, task);

        pthread_mutex_lock(&shift->lock);
        const uint64_t done = ++shift->done;

        shift->is_out_of_memory |= !ok;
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
static bool work(struct shift *shift)
{
    const uint32_t count = clip(shift->total, shift->workers->count);
    pthread_t *const helpers = calloc(count + 1, sizeof *helpers);
    uint32_t started = 0;

    pthread_mutex_init(&shift->lock, NULL);
    while (helpers && started + 1 < count &&
           pthread_create(&helpers[started], NULL, help, shift) == 0) {
        started++;
    }
    take_tasks(shift, shift->workers->tell != NULL);
    while (started > 0) {
        pthread_join(helpers[--started], NULL);
    }
    pthread_mutex_destroy(&shift->lock);
    free(helpers);
    return !shift->is_out_of_memory;
}

struct search {
    struct shift shift;
    uint64_t first_seed;
    struct groups *groups;
};

static bool try_seed(struct shift *shift, uint64_t task)
{
    const struct search *const search = CONTAINER_OF(shift, struct search, shift);
    struct seed_result result;
    struct variant variant;

    if (!subject_try_seed(shift->subject, search->first_seed + task, &result, &variant)) {
        return false;
    }
    pthread_mutex_lock(&shift->lock);
    const bool ok = groups_add(search->groups, &result);

    pthread_mutex_unlock(&shift->lock);
    return ok;
}

bool workers_search(struct workers *workers, const struct subject *subject, uint64_t first_seed,
                    uint64_t seeds, struct groups *groups)
{
    struct search search = {
        .shift = {workers, subject, try_seed, .total = seeds, .ends_at_stop = true},
        .first_seed = first_seed,
        .groups = groups,
    };
    const bool ok = work(&search.shift);

    groups_sort(groups);
    return ok;
}

struct shrinking {
    struct shift shift;
    const struct groups *groups;
    struct example *examples;
};

static bool shrink_one(struct shift *shift, uint64_t task)
{
    const struct shrinking *const shrinking = CONTAINER_OF(shift, struct shrinking, shift);

    return shrink_group(shift->subject, &shrinking->groups->each.items[task], shift->workers->stop,
                        &shrinking->examples[task]);
}

bool workers_shrink(struct workers *workers, const struct subject *subject,
                    const struct groups *groups, struct example *examples)
{
    struct shrinking shrinking = {
        .shift = {workers, subject, shrink_one, .total = groups->each.count},
        .groups = groups,
        .examples = examples,
    };

    return work(&shrinking.shift);
}
