#include "core/scheduler.h"

#include <assert.h>
#include <stdlib.h>

#include "core/util.h"

enum {
    FIRST_CAPACITY = 16,
    INDEX_BITS = 24,
    MOST_TIMERS = 1 << INDEX_BITS,
};

/* A key has room for about a second after the epoch. All later times look alike, until it moves. */
#define OFFSET_NEVER (UINT64_MAX >> INDEX_BITS)
#define OFFSET_LATER (OFFSET_NEVER - 1)

static uint64_t key_of(const struct scheduler *scheduler, const struct timer *timer)
{
    const uint64_t offset = min64(timer->due - scheduler->epoch, OFFSET_LATER);

    return (timer->due == NEVER ? OFFSET_NEVER : offset) << INDEX_BITS | timer->index;
}

static uint64_t first_offset(const struct scheduler *scheduler)
{
    return scheduler->count == 0 ? OFFSET_NEVER : scheduler->keys[1] >> INDEX_BITS;
}

/* Replays the matches from a leaf to the root. It has no branch that depends on the times. */
static void replay(struct scheduler *scheduler, const struct timer *timer)
{
    uint64_t *const keys = scheduler->keys;
    size_t node = scheduler->capacity + timer->index;
    uint64_t best = key_of(scheduler, timer);

    do {
        keys[node] = best;
        best = min64(best, keys[node ^ 1]);
        node /= 2;
    } while (node > 1);
    keys[1] = best;
}

static void rebuild(struct scheduler *scheduler)
{
    uint64_t *const keys = scheduler->keys;

    for (size_t index = 0; index < scheduler->capacity; index++) {
        keys[scheduler->capacity + index] =
            index < scheduler->count ? key_of(scheduler, scheduler->timers[index]) : UINT64_MAX;
    }
    for (size_t node = scheduler->capacity - 1; node > 0; node--) {
        keys[node] = min64(keys[2 * node], keys[2 * node + 1]);
    }
}

static bool grow(struct scheduler *scheduler)
{
    const size_t capacity = max64(2 * scheduler->capacity, FIRST_CAPACITY);
    struct timer **const timers = realloc(scheduler->timers, capacity * sizeof(struct timer *));

    if (!timers) {
        return false;
    }
    scheduler->timers = timers;
    uint64_t *const keys = realloc(scheduler->keys, 2 * capacity * sizeof *keys);

    if (!keys) {
        return false;
    }
    scheduler->keys = keys;
    scheduler->capacity = capacity;
    rebuild(scheduler);
    return true;
}

bool scheduler_add(struct scheduler *scheduler, struct timer *timer,
                   void (*fire)(struct timer *timer))
{
    if (scheduler->count == MOST_TIMERS ||
        (scheduler->count == scheduler->capacity && !grow(scheduler))) {
        return false;
    }
    *timer = (struct timer){.fire = fire, .due = NEVER, .index = scheduler->count};
    scheduler->timers[scheduler->count++] = timer;
    return true;
}

void scheduler_destroy(struct scheduler *scheduler)
{
    free(scheduler->keys);
    free(scheduler->timers);
}

void scheduler_set(struct scheduler *scheduler, struct timer *timer, picoseconds when)
{
    assert(when >= scheduler->now);
    if (when == timer->due) {
        return;
    }
    timer->due = when;
    if (timer != scheduler->firing) {
        replay(scheduler, timer);
    }
}

picoseconds scheduler_next_time(const struct scheduler *scheduler)
{
    const uint64_t offset = first_offset(scheduler);
    picoseconds next = NEVER;

    if (offset < OFFSET_LATER) {
        return scheduler->epoch + offset;
    }
    for (uint32_t index = 0; offset == OFFSET_LATER && index < scheduler->count; index++) {
        next = min64(next, scheduler->timers[index]->due);
    }
    return next;
}

bool scheduler_is_idle(const struct scheduler *scheduler)
{
    return first_offset(scheduler) == OFFSET_NEVER;
}

uint32_t scheduler_set_count(const struct scheduler *scheduler)
{
    uint32_t count = 0;

    for (uint32_t index = 0; index < scheduler->count; index++) {
        count += scheduler->timers[index]->due != NEVER;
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
    if (first_offset(scheduler) >= OFFSET_LATER) {
        if (scheduler_is_idle(scheduler)) {
            return false;
        }
        scheduler->epoch = scheduler_next_time(scheduler);
        rebuild(scheduler);
    }
    struct timer *const timer = scheduler->timers[scheduler->keys[1] % MOST_TIMERS];

    scheduler->now = scheduler->epoch + first_offset(scheduler);
    scheduler->events++;

    /* Most timers set themselves again, so their matches are replayed once, afterwards. */
    timer->due = NEVER;
    scheduler->firing = timer;
    timer->fire(timer);
    scheduler->firing = NULL;
    replay(scheduler, timer);
    return true;
}
