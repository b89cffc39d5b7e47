/*
 * The event queue. Each part of a cluster owns a few timers for life, so an event costs no
 * allocation. Timers that are due at the same time fire in the order in which they were added.
 */
#ifndef CORE_SCHEDULER_H
#define CORE_SCHEDULER_H

#include <stdbool.h>
#include <stdint.h>

#include "core/time.h"

struct timer {
    void (*fire)(struct timer *timer);
    uint32_t index;
};

struct scheduler {
    picoseconds now;
    uint64_t events;

    /* A tournament: timer i is leaf `capacity + i`, and each node holds its earlier child. */
    picoseconds *times;
    uint32_t *winners;
    struct timer **timers;
    uint32_t count;
    uint32_t capacity;
    const struct timer *firing;
};

/* A zeroed scheduler is ready for use. Returns false when out of memory. */
bool scheduler_add(struct scheduler *scheduler, struct timer *timer,
                   void (*fire)(struct timer *timer));
void scheduler_destroy(struct scheduler *scheduler);

/* Replaces the timer's earlier setting. NEVER stops it. */
void scheduler_set(struct scheduler *scheduler, const struct timer *timer, picoseconds when);

bool scheduler_is_idle(const struct scheduler *scheduler);

/* How many timers are set. */
uint32_t scheduler_set_count(const struct scheduler *scheduler);

/* When the earliest timer is due, or NEVER. */
picoseconds scheduler_next_time(const struct scheduler *scheduler);

/* Lets time pass until `when`. No timer may be due before then. */
void scheduler_advance(struct scheduler *scheduler, picoseconds when);

/* Fires the earliest timer. Returns false if none is set. */
bool scheduler_step(struct scheduler *scheduler);

#endif
