#include "core/scheduler.h"

#include <assert.h>
#include <stdlib.h>

#include "core/util.h"

enum {
    RIVALS = 4,                         /* in each match */
    OWNER_BYTES = 4 * CACHE_LINE_BYTES, /* from its timer on */
    FIRST_CAPACITY = 16,
    INDEX_BITS = 24,
    MOST_TIMERS = 1 << INDEX_BITS,
};

/* A key has room for about a second after the epoch. All later times look alike, until it moves. */
#define OFFSET_NEVER (UINT64_MAX >> INDEX_BITS)
#define OFFSET_LATER (OFFSET_NEVER - 1)
#define KEY_STOPPED  UINT64_MAX

static uint64_t key_at(const struct scheduler *scheduler, picoseconds due, uint32_t index)
{
    return min64(due - scheduler->epoch, OFFSET_LATER) << INDEX_BITS | index;
}

static uint64_t key_of(const struct scheduler *scheduler, const struct timer *timer)
{
    return timer->due == NEVER ? KEY_STOPPED : key_at(scheduler, timer->due, timer->index);
}

static uint64_t first_offset(const struct scheduler *scheduler)
{
    return scheduler->count == 0 ? OFFSET_NEVER : scheduler->keys[1] >> INDEX_BITS;
}

static uint64_t winner_against(const uint64_t *keys, size_t node, uint64_t key)
{
    return min64(min64(keys[node ^ 1], keys[node ^ 2]), min64(keys[node ^ 3], key));
}

/* Replays the matches from a leaf to the root. It has no branch that depends on the times. */
static inline void replay(struct scheduler *scheduler, size_t index, uint64_t key)
{
    uint64_t *const keys = scheduler->keys;
    size_t node = scheduler->capacity + index;

    do {
        keys[node] = key;
        key = winner_against(keys, node, key);
        node /= RIVALS;
    } while (node > 1);
    keys[1] = key;
}

/* The same for a key that has become less. It need only meet the winners, and all at once. */
static inline void promote(struct scheduler *scheduler, size_t index, uint64_t key)
{
    uint64_t *const keys = scheduler->keys;
    size_t node = scheduler->capacity + index;

    keys[node] = key;
    do {
        node /= RIVALS;
        keys[node] = min64(keys[node], key);
    } while (node > 1);
}

static SELDOM void rebuild(struct scheduler *scheduler)
{
    uint64_t *const keys = scheduler->keys;

    for (size_t index = 0; index < scheduler->capacity; index++) {
        keys[scheduler->capacity + index] =
            index < scheduler->count ? key_of(scheduler, scheduler->timers[index]) : KEY_STOPPED;
    }
    for (size_t level = scheduler->capacity / RIVALS; level > 0; level /= RIVALS) {
        for (size_t node = level; node < 2 * level; node++) {
            keys[node] = winner_against(keys, RIVALS * node, keys[RIVALS * node]);
        }
    }
}

static bool grow(struct scheduler *scheduler)
{
    const size_t capacity = max64(RIVALS * scheduler->capacity, FIRST_CAPACITY);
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

static NOT_INLINED void postpone(struct scheduler *scheduler, struct timer *timer, picoseconds when)
{
    timer->due = when;
    replay(scheduler, timer->index, key_of(scheduler, timer));
}

void scheduler_set(struct scheduler *scheduler, struct timer *timer, picoseconds when)
{
    assert(when >= scheduler->now);
    if (when < timer->due) {
        timer->due = when;
        promote(scheduler, timer->index, key_at(scheduler, when, timer->index));
    } else if (when > timer->due) {
        postpone(scheduler, timer, when);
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

/* In a large cluster, the owner of the next timer has left the cache since it last had a turn. */
static inline void prefetch_first(const struct scheduler *scheduler)
{
    const size_t index = scheduler->keys[1] % MOST_TIMERS;

    if (index < scheduler->count) {
        prefetch(scheduler->timers[index], OWNER_BYTES);
    }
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
    const size_t index = scheduler->keys[1] % MOST_TIMERS;
    struct timer *const timer = scheduler->timers[index];

    scheduler->now = scheduler->epoch + first_offset(scheduler);
    scheduler->events++;

    /* This comes first, so that the processor finds the next timer while this one fires. */
    timer->due = NEVER;
    replay(scheduler, index, KEY_STOPPED);
    prefetch_first(scheduler);
    timer->fire(timer);
    return true;
}
