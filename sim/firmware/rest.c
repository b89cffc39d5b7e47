/*
 * Brings firmware that only polls to rest, so that the simulation can end or tell a hang.
 *
 * Firmware is quiet while it takes nothing from the card and gives it nothing, and nothing changes
 * that it could notice. After enough quiet actions it is no longer run, until something does
 * change. Only its actions count, so the cycles are the same however it was compiled.
 */
#include "sim/firmware/cpu.h"

enum {
    IDLE_ACTIONS = 64,
    LEAST_ACTIONS = 1024, /* in a call: several turns through two full queues */
    TELLING_POLLS = 8,    /* more than a turn through all its calls takes */
};

static bool has_work(const struct cpu *cpu)
{
    return cpu->call_count > 0 || cpu->ports->calls.count > 0;
}

/* Each channel that is empty wakes the unit when it fills. */
static struct surroundings look_around(struct cpu *cpu)
{
    struct surroundings seen = {.exchange_changes =
                                    has_work(cpu) ? cpu->ports->exchange.changes : 0};

    for (enum cclosim_channel channel = 0; channel <= CCLOSIM_RENDEZVOUS; channel++) {
        seen.filled_channels |= (uint32_t)!channel_is_empty(cpu, channel) << channel;
    }
    return seen;
}

void rest_note_progress(struct cpu *cpu)
{
    cpu->quiet = (struct quiet){.surroundings = cpu->quiet.surroundings};
}

void rest_note_action(struct cpu *cpu)
{
    const struct action *const action = &cpu->action;
    struct quiet *const quiet = &cpu->quiet;

    quiet->actions++;
    if (action->kind == CCLOSIM_IS_EMPTY && action->answer) {
        quiet->empty_channels |= 1U << action->where;
        quiet->vain_polls += action->where <= CCLOSIM_RENDEZVOUS;
    } else if (action->kind == CCLOSIM_SLEEP) {
        quiet->slept += action->answer;
    } else if (action->kind == CCLOSIM_GET && action->where == CCLOSIM_RETRIES) {
        quiet->has_retried = true;
    } else if (action->kind == CCLOSIM_READ_WORD) {
        quiet->has_read_words = true;
    } else if (action->kind == CCLOSIM_WRITE_WORD) {
        /* Its own write is no news to it. */
        quiet->surroundings.exchange_changes = look_around(cpu).exchange_changes;
    }
}

static bool polls_in_vain(struct cpu *cpu)
{
    const struct action *const action = &cpu->action;

    return action->kind == CCLOSIM_IS_EMPTY && action->where < CCLOSIM_CHANNEL_COUNT &&
           channel_is_empty(cpu, (enum cclosim_channel)action->where);
}

/* Whether it has been quiet for long enough, and for `more` actions beyond that. */
static bool has_outlasted_patience(const struct cpu *cpu, uint64_t more)
{
    const struct quiet *const quiet = &cpu->quiet;

    if (!has_work(cpu)) {
        return quiet->actions >= IDLE_ACTIONS + more;
    }
    return quiet->actions >= LEAST_ACTIONS + more &&
           quiet->actions + quiet->slept / cpu->action_cycles >=
               cpu->options->manner.patience / cpu->action_cycles + more;
}

/* At a poll it has no message half read, so that is the place to stop, if its loop has one. */
static bool is_quiet_enough(struct cpu *cpu)
{
    return has_outlasted_patience(cpu, 0) &&
           (polls_in_vain(cpu) || has_outlasted_patience(cpu, LEAST_ACTIONS));
}

bool rest_holds(struct cpu *cpu)
{
    struct quiet *const quiet = &cpu->quiet;
    const struct surroundings seen = look_around(cpu);

    if (seen.filled_channels != quiet->surroundings.filled_channels ||
        seen.exchange_changes != quiet->surroundings.exchange_changes) {
        *quiet = (struct quiet){.surroundings = seen};
    }
    quiet->is_resting |= cpu->orders.are_endless || is_quiet_enough(cpu);
    cpu->ports->exchange.waiting_reader = quiet->is_resting && has_work(cpu) ? &cpu->unit : NULL;
    return quiet->is_resting;
}

/* Whether something has come, or is about to show, since it last looked around. */
static bool has_news(const struct cpu *cpu)
{
    const struct ports *const ports = cpu->ports;
    const struct surroundings *const seen = &cpu->quiet.surroundings;
    const uint32_t filled = (uint32_t)(ports->calls.count > 0) << CCLOSIM_CALLS |
                            (uint32_t)(ports->statuses.count > 0) << CCLOSIM_MOVES |
                            (uint32_t)(ports->notifications.count > 0) << CCLOSIM_RENDEZVOUS;

    return (filled & ~seen->filled_channels) || ports->exchange.changes != seen->exchange_changes;
}

enum polling rest_polling(const struct cpu *cpu)
{
    const struct quiet *const quiet = &cpu->quiet;

    if (cpu->call_count == 0 || quiet->vain_polls < TELLING_POLLS || has_news(cpu) ||
        !unit_is_alone(&cpu->unit)) {
        return POLLING_NOT;
    }
    if (quiet->actions >= LEAST_ACTIONS) {
        return POLLING_SURELY;
    }
    return quiet->actions + quiet->slept / cpu->action_cycles >= IDLE_ACTIONS ? POLLING_LIKELY
                                                                              : POLLING_NOT;
}
