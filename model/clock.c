#include "model/clock.h"

#include "core/util.h"

static cycle next_due(const struct clock *clock)
{
    cycle next = NEVER;

    for (uint32_t index = 0; index < clock->unit_count; index++) {
        next = min64(next, clock->due[index]);
    }
    return next;
}

static void tick(struct timer *timer)
{
    struct clock *const clock = CONTAINER_OF(timer, struct clock, timer);
    const cycle now = clock->next_tick;

    clock->last_tick = now;
    clock->ticking = true;
    if (clock->has_follower) {
        clock->due[clock->unit_count - 1] = now;
    }
    for (uint32_t index = 0; index < clock->unit_count; index++) {
        if (clock->due[index] <= now || clock->never_skips) {
            clock->due[index] = NEVER;
            clock->units[index]->step(clock->units[index], now);
        }
    }
    clock->ticking = false;
    clock->next_tick = NEVER;
    const cycle next = next_due(clock);

    if (next != NEVER) {
        clock_tick_at(clock, clock->never_skips ? now + 1 : next);
    }
}

bool clock_init(struct clock *clock, struct scheduler *scheduler, picoseconds period)
{
    *clock = (struct clock){.scheduler = scheduler, .period = period, .next_tick = NEVER};
    return scheduler_add(scheduler, &clock->timer, tick);
}

void clock_add(struct clock *clock, struct unit *unit, void (*step)(struct unit *, cycle))
{
    const uint32_t index = clock->unit_count++;

    assert(index < CLOCK_MAX_UNITS);
    *unit = (struct unit){.clock = clock, .due = &clock->due[index], .step = step};
    clock->due[index] = NEVER;
    clock->units[index] = unit;
}

bool clock_is_idle(const struct clock *clock)
{
    return next_due(clock) == NEVER;
}

bool unit_is_alone(const struct unit *unit)
{
    const struct clock *const clock = unit->clock;

    for (uint32_t index = 0; index < clock->unit_count; index++) {
        if ((clock->due[index] != NEVER) != (clock->units[index] == unit)) {
            return false;
        }
    }
    return true;
}

void clock_tick_at(struct clock *clock, cycle when)
{
    clock->next_tick = when;
    scheduler_set(clock->scheduler, &clock->timer, when * clock->period);
}
