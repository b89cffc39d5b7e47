/*
 * The event queue. Each part of a cluster owns a few timers for life, so an event costs no
 * allocation. Timers that are due at the same time fire in the order in which they were added.
 */
#ifndef CORE_SCHEDULER_H
#define CORE_SCHEDULER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/time.h"

struct timer {
    void (*fire)(struct timer *timer);
    picoseconds due; /* NEVER if it is stopped, and from when it fires */
    uint32_t index;
};

struct scheduler {
    picoseconds now;
    uint64_t events;

    /*
     * A tournament: timer i is leaf `capacity + i`, and node n holds the least of nodes 4n to
     * 4n + 3. A key is the time since `epoch` above the timer's index, so that one comparison also
     * breaks a tie.
     */
    uint64_t *keys;
    picoseconds epoch;
    struct timer **timers;
    size_t capacity;
    uint32_t count;
};

/* A zeroed scheduler is ready for use. Returns false when out of memory. */
bool scheduler_add(struct scheduler *scheduler, struct timer *timer,
                   void (*fire)(struct timer *timer));
void scheduler_destroy(struct scheduler *scheduler);

/* Replaces the timer's earlier setting. NEVER stops it. */
void scheduler_set(struct scheduler *scheduler, struct timer *timer, picoseconds when);

/* For these three, a timer that is firing is stopped unless it has been set again. */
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
