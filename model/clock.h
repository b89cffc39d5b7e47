/*
 * One card's clock, and the units that it drives.
 *
 * A unit is a state machine whose step depends only on its state, its inputs and the cycle. What it
 * does in one cycle, other units see in the next at the earliest, as they would through registers.
 * A step in which nothing is due changes nothing. So a unit names the next cycle that matters to
 * it, and the clock skips the rest. Units that share a cycle step in the order in which they were
 * added.
 */
#ifndef MODEL_CLOCK_H
#define MODEL_CLOCK_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>

#include "core/scheduler.h"
#include "core/util.h"

enum {
    CLOCK_MAX_UNITS = 13,
    TURNS_PER_CYCLE = 16,
};

/* A turn is a unit's next step, as one number that orders steps by cycle and then by unit. */
#define NO_TURN UINT64_MAX

static inline uint64_t turn_at(cycle when, uint32_t index)
{
    return when * TURNS_PER_CYCLE + index;
}

static inline cycle cycle_of_turn(uint64_t turn)
{
    return turn / TURNS_PER_CYCLE;
}

struct clock;

struct unit {
    struct clock *clock;
    void (*step)(struct unit *unit, cycle now);
    uint32_t index;
};

struct clock {
    struct scheduler *scheduler;
    struct timer timer;
    picoseconds period;
    bool never_skips;  /* steps every unit on every busy cycle, to prove that skipping is exact */
    bool has_follower; /* the last unit steps whenever any other does */
    bool ticking;
    uint32_t unit_count;
    cycle next_tick;
    cycle last_tick;
    uint64_t first_turn;
    uint64_t turns[CLOCK_MAX_UNITS];
    struct unit *units[CLOCK_MAX_UNITS];
};

bool clock_init(struct clock *clock, struct scheduler *scheduler, picoseconds period);
void clock_add(struct clock *clock, struct unit *unit, void (*step)(struct unit *, cycle));

/* The cycle that is under way. */
static inline cycle clock_now(const struct clock *clock)
{
    return clock->scheduler->now / clock->period;
}

/* Whether no unit has a step to come. */
bool clock_is_idle(const struct clock *clock);

/* Whether this unit has one, and no other. */
bool unit_is_alone(const struct unit *unit);

/* For unit_wake. */
void clock_wake(struct clock *clock, cycle when);

/* Makes the unit step at `when`, unless it steps sooner; then it must ask again. */
static inline void unit_wake(const struct unit *unit, cycle when)
{
    struct clock *const clock = unit->clock;

    assert(when > clock->last_tick);
    if (when < cycle_of_turn(clock->turns[unit->index])) {
        clock->turns[unit->index] = turn_at(when, unit->index);
        clock->first_turn = min64(clock->first_turn, turn_at(when, unit->index));
        if (!clock->ticking) {
            clock_wake(clock, when);
        }
    }
}

/* Wakes the unit that waits in this place, if one does, and empties the place. */
static inline void unit_wake_waiting(const struct unit **waiting, cycle when)
{
    if (*waiting) {
        unit_wake(*waiting, when);
        *waiting = NULL;
    }
}

/* Whether cycle `when` has come. If not, the unit steps then. */
static inline bool unit_reached(const struct unit *unit, cycle when, cycle now)
{
    if (now < when) {
        unit_wake(unit, when);
        return false;
    }
    return true;
}

#endif
