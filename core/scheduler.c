#include "core/scheduler.h"

#include <assert.h>
#include <stdlib.h>

enum {
    FIRST_CAPACITY = 16
};

/* Replays the matches from a leaf to the root. It has no branch that depends on the times. */
static void replay(struct scheduler *scheduler, uint32_t index)
{
    picoseconds *const times = scheduler->times;
    uint32_t *const winners = scheduler->winners;
    uint32_t node = scheduler->capacity + index;
    picoseconds best = times[node];
    uint32_t winner = index;

    while (node > 1) {
        const picoseconds rival = times[node ^ 1];
        const uint32_t rival_index = winners[node ^ 1];
        const uint32_t rival_is_left = node & 1;
        const bool rival_wins = (rival < best) | ((rival == best) & rival_is_left);

        winner ^= (winner ^ rival_index) & -(uint32_t)rival_wins;
        best = rival < best ? rival : best;
        node /= 2;
        times[node] = best;
        winners[node] = winner;
    }
}

static bool grow(struct scheduler *scheduler)
{
    struct scheduler old = *scheduler;
    const uint32_t capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    picoseconds *const times = calloc(2 * (size_t)capacity, sizeof *times);
    uint32_t *const winners = calloc(2 * (size_t)capacity, sizeof *winners);
    struct timer **const timers = calloc(capacity, sizeof(struct timer *));

    if (!times || !winners || !timers) {
        free(times);
        free(winners);
        free(timers);
        return false;
    }
    for (uint32_t index = 0; index < capacity; index++) {
        times[index] = NEVER;
        times[capacity + index] = NEVER;
        winners[capacity + index] = index;
    }
    scheduler->times = times;
    scheduler->winners = winners;
    scheduler->timers = timers;
    scheduler->capacity = capacity;
    for (uint32_t index = 0; index < old.count; index++) {
        timers[index] = old.timers[index];
        times[capacity + index] = old.times[old.capacity + index];
        replay(scheduler, index);
    }
    scheduler_destroy(&old);
    return true;
}

bool scheduler_add(struct scheduler *scheduler, struct timer *timer,
                   void (*fire)(struct timer *timer))
{
    if (scheduler->count == scheduler->capacity && !grow(scheduler)) {
        return false;
    }
    *timer = (struct timer){.fire = fire, .index = scheduler->count};
    scheduler->timers[scheduler->count++] = timer;
    return true;
}

void scheduler_destroy(struct scheduler *scheduler)
{
    free(scheduler->times);
    free(scheduler->winners);
    free(scheduler->timers);
}

void scheduler_set(struct scheduler *scheduler, const struct timer *timer, picoseconds when)
{
    assert(when >= scheduler->now);
    scheduler->times[scheduler->capacity + timer->index] = when;
    if (timer != scheduler->firing) {
        replay(scheduler, timer->index);
    }
}

picoseconds scheduler_next_time(const struct scheduler *scheduler)
{
    return scheduler->count == 0 ? NEVER : scheduler->times[1];
}

bool scheduler_is_idle(const struct scheduler *scheduler)
{
    return scheduler_next_time(scheduler) == NEVER;
}

uint32_t scheduler_set_count(const struct scheduler *scheduler)
{
    uint32_t count = 0;

    for (uint32_t index = 0; index < scheduler->count; index++) {
        count += scheduler->times[scheduler->capacity + index] != NEVER;
    }
    return count;
}

void scheduler_advance(struct scheduler *scheduler, picoseconds when)
{
    assert(when >= scheduler->now && when <= scheduler_next_time(scheduler));
    scheduler->now = when;
}

bool scheduler_step(struct scheduler *scheduler)
{
    if (scheduler_is_idle(scheduler)) {
        return false;
    }
    struct timer *const timer = scheduler->timers[scheduler->winners[1]];

    scheduler->now = scheduler->times[1];
    scheduler->events++;

    /* Most timers set themselves again, so their matches are replayed once, afterwards. */
    scheduler->times[scheduler->capacity + timer->index] = NEVER;
    scheduler->firing = timer;
    timer->fire(timer);
    scheduler->firing = NULL;
    replay(scheduler, timer->index);
    return true;
}
