#include "sim/explore/variant.h"

#include <string.h>

struct variant variant_plain(const struct scenario *program)
{
    return (struct variant){.faults = program->network.fabric.faults,
                            .fabric_seed = program->network.fabric.seed};
}

static bool make_step(const struct delay *delay, struct scenario *scenario, struct step *step)
{
    uint32_t *const ranks = scenario_allocate(scenario, delay->rank_count, sizeof *ranks);

    for (uint32_t index = 0; ranks && index < delay->rank_count; index++) {
        ranks[index] = delay->first_rank + index;
    }
    *step = (struct step){
        .kind = STEP_DELAY,
        .ranks = {ranks, delay->rank_count},
        .duration = delay->duration,
    };
    return ranks != NULL;
}

static uint32_t delays_in(const struct variant *variant, uint32_t run)
{
    uint32_t count = 0;

    for (uint32_t index = 0; index < variant->delay_count; index++) {
        count += variant->delays[index].run == run;
    }
    return count;
}

static bool add_delays(const struct variant *variant, uint32_t run, struct scenario *scenario)
{
    struct job *const job = &scenario->runs[run].job;
    struct step *const steps =
        scenario_allocate(scenario, job->step_count + delays_in(variant, run), sizeof *steps);
    uint32_t count = 0;

    if (!steps) {
        return false;
    }
    for (uint32_t step = 0; step <= job->step_count; step++) {
        for (uint32_t index = 0; index < variant->delay_count; index++) {
            const struct delay *const delay = &variant->delays[index];

            if (delay->run == run && delay->step == step &&
                !make_step(delay, scenario, &steps[count++])) {
                return false;
            }
        }
        if (step < job->step_count) {
            steps[count++] = job->steps[step];
        }
    }
    job->steps = steps;
    job->step_count = count;
    return true;
}

bool variant_apply(const struct variant *variant, const struct scenario *program,
                   struct scenario *scenario)
{
    *scenario = *program;
    memset(&scenario->owned, 0, sizeof scenario->owned);
    scenario->network.fabric.faults = variant->faults;
    scenario->network.fabric.seed = variant->fabric_seed;
    scenario->runs = scenario_allocate(scenario, program->run_count, sizeof *scenario->runs);
    if (!scenario->runs) {
        return false;
    }
    for (uint32_t run = 0; run < program->run_count; run++) {
        scenario->runs[run] = program->runs[run];
        if (delays_in(variant, run) > 0 && !add_delays(variant, run, scenario)) {
            return false;
        }
    }
    return true;
}

bool attempt_variant(const struct variant *variant, const struct scenario *program,
                     const struct conditions *conditions, struct attempt *attempt,
                     struct census *census)
{
    struct scenario scenario;
    const bool ok = variant_apply(variant, program, &scenario) &&
                    attempt_scenario(&scenario, conditions, attempt, census);

    scenario_destroy(&scenario);
    return ok;
}

/* A late host is plainer than a lost packet, and that than a fault that may only end in a loss. */
uint32_t variant_weight(const struct variant *variant)
{
    uint32_t weight = 0;

    for (uint32_t index = 0; index < variant->delay_count; index++) {
        weight += variant->delays[index].rank_count == 1 ? 2 : 3;
    }
    for (uint32_t index = 0; index < variant->faults.count; index++) {
        weight += variant->faults.script[index].action == FAULT_DROP ? 4 : 5;
    }
    return weight;
}
