#include "sim/cli/run/algorithm.h"

#include <inttypes.h>

#include "core/text.h"

/* If so, that is what a file without `coll` is for. */
static bool has_only_one_collective(const struct scenario *scenario, enum operation *operation)
{
    uint32_t operations = 0;

    for (uint32_t run = 0; run < scenario->run_count; run++) {
        const struct job *const job = &scenario->runs[run].job;

        for (const struct step *step = job->steps; step < job->steps + job->step_count; step++) {
            if (step->kind == STEP_CALL && is_data_collective(step->call.operation)) {
                operations |= 1U << step->call.operation;
                *operation = step->call.operation;
            }
        }
    }
    return __builtin_popcount(operations) == 1;
}

static bool choose_call(struct run_values *values, const struct algorithm *algorithm,
                        struct error *error)
{
    if (run_values_give(values, "ranks") && values->ranks != algorithm->gpu_count) {
        return FAIL(error, "%s is for %u ranks, not for --ranks %" PRIu64, values->algorithm,
                    algorithm->gpu_count, values->ranks);
    }
    values->ranks = algorithm->gpu_count;
    values->root = algorithm->root;
    if (!run_values_give(values, "count")) {
        values->count = round_up(values->count, algorithm_count_chunks(algorithm));
    }
    return true;
}

bool run_algorithm_load(struct run_values *values, const enum operation *operation,
                        struct run_plan *plan, struct error *error)
{
    const struct recordings recordings = {values->trace, &values->engines, &values->watch};
    struct algorithm_hints hints = {
        .is_only_default = !operation,
        .has_root = run_values_give(values, "root"),
        .root = (uint32_t)values->root,
    };

    if (!values->algorithm) {
        return true;
    }
    if (operation && !is_data_collective(*operation)) {
        return FAIL(error, "--algorithm goes with a collective that moves data, not with %s",
                    values->subject);
    }
    if (operation) {
        hints.operation = *operation;
    } else if (!has_only_one_collective(&plan->scenario, &hints.operation)) {
        hints.operation = OP_NOP;
    }
    return algorithm_options_load(values->algorithm, &hints, recordings, &plan->algorithm, error) &&
           (!operation || choose_call(values, plan->algorithm->algorithm, error));
}

bool run_algorithm_check(const struct loaded_algorithm *loaded, const struct run_plan *plan,
                         struct error *error)
{
    const struct job_call *const call = plan_call(plan);

    if (!loaded) {
        return true;
    }
    const uint32_t chunks = algorithm_count_chunks(loaded->algorithm);
    const uint64_t spare_bytes = loaded->mapping->spare_chunks * cclo_type_bytes(call->type);

    if (call->count % chunks != 0) {
        return FAIL(error,
                    "%s divides the count into %u equal chunks, so it cannot be %u; try --count "
                    "%" PRIu64,
                    loaded->path, chunks, call->count, round_up(call->count, chunks));
    }
    return plan_run(plan, 0)->job.settings.spare_bytes >= spare_bytes ||
           FAIL(error,
                "%s keeps %s chunks in a spare buffer, so it needs --spare-bytes %" PRIu64
                " or more",
                loaded->path, grouped(loaded->mapping->spare_chunks).text, spare_bytes);
}
