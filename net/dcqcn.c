#include "net/dcqcn.h"

#include "core/util.h"

#define KILOBITS_PER_MEGABIT       UINT64_C(1000)
#define PS_PER_BYTE_AT_ONE_KILOBIT UINT64_C(8000000000)

struct dcqcn dcqcn_start(uint32_t megabits_per_second)
{
    const uint64_t rate = megabits_per_second * KILOBITS_PER_MEGABIT;

    return (struct dcqcn){
        .line_rate = rate,
        .rate = rate,
        .target = rate,
        .alpha = ALPHA_ONE,
        .alpha_due = NEVER,
        .increase_due = NEVER,
    };
}

/* Fast recovery, hyper increase, or additive increase. */
static uint64_t target_step(const struct dcqcn *flow, const struct dcqcn_config *config)
{
    const uint64_t fewer_steps = min64(flow->timer_steps, flow->byte_steps);

    if (max64(flow->timer_steps, flow->byte_steps) < config->recovery_steps) {
        return 0;
    }
    if (fewer_steps > config->recovery_steps) {
        return (fewer_steps - config->recovery_steps) * config->hyper_megabits *
               KILOBITS_PER_MEGABIT;
    }
    return config->additive_megabits * KILOBITS_PER_MEGABIT;
}

static void increase(struct dcqcn *flow, const struct dcqcn_config *config)
{
    flow->target = min64(flow->target + target_step(flow, config), flow->line_rate);
    flow->rate = divide_up(flow->rate + flow->target, 2);
}

static void decay_alpha(struct dcqcn *flow, const struct dcqcn_config *config)
{
    flow->alpha -= (uint32_t)divide_up(flow->alpha, config->gain_divisor);
}

/* A timer that has nothing left to change stops, so that a long silence costs nothing. */
void dcqcn_catch_up(struct dcqcn *flow, const struct dcqcn_config *config, picoseconds now)
{
    while (flow->alpha_due <= now) {
        decay_alpha(flow, config);
        flow->alpha_due = flow->alpha > 0 ? flow->alpha_due + config->alpha_interval : NEVER;
    }
    while (flow->increase_due <= now) {
        flow->timer_steps++;
        increase(flow, config);
        flow->increase_due =
            flow->rate < flow->line_rate ? flow->increase_due + config->increase_interval : NEVER;
    }
}

void dcqcn_take_cnp(struct dcqcn *flow, const struct dcqcn_config *config, picoseconds now)
{
    const uint64_t least = min64(config->least_megabits * KILOBITS_PER_MEGABIT, flow->line_rate);

    dcqcn_catch_up(flow, config, now);
    flow->target = flow->rate;
    flow->rate = max64(flow->rate - flow->rate * flow->alpha / ALPHA_ONE / 2, least);
    decay_alpha(flow, config);
    flow->alpha += ALPHA_ONE / config->gain_divisor;

    flow->alpha_due = now + config->alpha_interval;
    flow->increase_due = now + config->increase_interval;
    flow->bytes = 0;
    flow->timer_steps = 0;
    flow->byte_steps = 0;
}

picoseconds dcqcn_send(struct dcqcn *flow, const struct dcqcn_config *config, uint64_t wire_bytes,
                       picoseconds now)
{
    dcqcn_catch_up(flow, config, now);
    if (flow->rate == flow->line_rate) {
        return now;
    }
    const picoseconds next = now + divide_up(wire_bytes * PS_PER_BYTE_AT_ONE_KILOBIT, flow->rate);

    for (flow->bytes += wire_bytes; flow->bytes >= config->increase_bytes;
         flow->bytes -= config->increase_bytes) {
        flow->byte_steps++;
        increase(flow, config);
    }
    return next;
}

uint32_t dcqcn_megabits_per_second(const struct dcqcn *flow)
{
    return (uint32_t)(flow->rate / KILOBITS_PER_MEGABIT);
}
