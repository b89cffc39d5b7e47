#include "model/clock.h"

#include "core/util.h"

static uint64_t earlier_of_four(const uint64_t *turns)
{
    return min64(min64(turns[0], turns[1]), min64(turns[2], turns[3]));
}

/* As a tree, since a chain of comparisons would be slower than most steps. */
static uint64_t first_turn(const struct clock *clock)
{
    const uint64_t *const turns = clock->turns;

    static_assert(CLOCK_MAX_UNITS == 13, "each unit must take part");
    return min64(min64(earlier_of_four(turns), earlier_of_four(turns + 4)),
                 min64(earlier_of_four(turns + 8), turns[12]));
}

static void tick_at(struct clock *clock, cycle when)
{
    clock->next_tick = when;
    scheduler_set(clock->scheduler, &clock->timer, when * clock->period);
}

static void wake_regardless(struct clock *clock, cycle now)
{
    const uint32_t first = clock->never_skips ? 0 : clock->unit_count - 1;

    for (uint32_t index = first; index < clock->unit_count; index++) {
        clock->turns[index] = turn_at(now, index);
    }
    clock->first_turn = first_turn(clock);
}

static void tick(struct timer *timer)
{
    struct clock *const clock = CONTAINER_OF(timer, struct clock, timer);
    const cycle now = clock->next_tick;

    clock->last_tick = now;
    clock->ticking = true;
    if (clock->has_follower || clock->never_skips) {
        wake_regardless(clock, now);
    }
    while (cycle_of_turn(clock->first_turn) == now) {
        const size_t index = clock->first_turn % TURNS_PER_CYCLE;

        /* This comes first, so that the processor finds the next turn while this one is taken. */
        clock->turns[index] = NO_TURN;
        clock->first_turn = first_turn(clock);
        clock->units[index]->step(clock->units[index], now);
    }
    clock->ticking = false;
    clock->next_tick = NEVER;
    if (!clock_is_idle(clock)) {
        tick_at(clock, clock->never_skips ? now + 1 : cycle_of_turn(clock->first_turn));
    }
}

bool clock_init(struct clock *clock, struct scheduler *scheduler, picoseconds period)
{
    *clock = (struct clock){.scheduler = scheduler, .period = period, .next_tick = NEVER};
    clock->first_turn = NO_TURN;
    for (uint32_t index = 0; index < CLOCK_MAX_UNITS; index++) {
        clock->turns[index] = NO_TURN;
    }
    return scheduler_add(scheduler, &clock->timer, tick);
}

void clock_add(struct clock *clock, struct unit *unit, void (*step)(struct unit *, cycle))
{
    const uint32_t index = clock->unit_count++;

    assert(index < CLOCK_MAX_UNITS);
    *unit = (struct unit){.clock = clock, .step = step, .index = index};
    clock->units[index] = unit;
}

bool clock_is_idle(const struct clock *clock)
{
    return clock->first_turn == NO_TURN;
}

bool unit_is_alone(const struct unit *unit)
{
    const struct clock *const clock = unit->clock;

    for (uint32_t index = 0; index < clock->unit_count; index++) {
        if ((clock->turns[index] != NO_TURN) != (clock->units[index] == unit)) {
            return false;
        }
    }
    return true;
}

void clock_wake(struct clock *clock, cycle when)
{
    if (when < clock->next_tick) {
        tick_at(clock, when);
    }
}
