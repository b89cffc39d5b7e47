#include "sim/calibrate/predict.h"

#include <math.h>
#include <stdlib.h>

#include "core/machine.h"
#include "sim/perf/measure.h"

#define FASTER 1.5

struct batch {
    const struct problem *problem;
    selection trials;
    const struct values *values;
    double *ns;
    struct estimate *estimate;
    bool speeds_rates;
};

bool estimate_create(const struct problem *problem, struct estimate *estimate)
{
    const size_t points = problem->data->points.count;

    *estimate = (struct estimate){
        .ns = calloc(points, sizeof *estimate->ns),
        .slopes = calloc(points, sizeof *estimate->slopes),
    };
    return estimate->ns && estimate->slopes;
}

void estimate_destroy(struct estimate *estimate)
{
    free(estimate->ns);
    free(estimate->slopes);
}

/* `cycles` receives each rank's count, and `config` the cluster that counted. */
static bool simulate(const struct problem *problem, const struct trial *trial,
                     const struct values *values, struct cluster_config *config,
                     struct measurement *measurement, uint32_t *cycles)
{
    static const uint32_t pair[] = {0, 1};
    const struct step step = {.call = trial->call, .comm = {pair, trial->goes_to_rank_one ? 2 : 0}};
    const struct job job = {
        .settings = trial->settings,
        .thresholds = trial->thresholds,
        .steps = &step,
        .step_count = 1,
        .tolerates_findings = true,
    };

    *config = problem->base;
    config->card.no_payload = true;
    for (size_t index = 0; index < problem->count; index++) {
        unknown_apply(&problem->unknowns[index], values->of[index], config);
    }
    measurement->status = RUN_ERROR;
    return trial_configure(trial, config, &measurement->cause)
               ? measure_job(config, &job, measurement, cycles)
               : !error_is_lack_of_memory(&measurement->cause);
}

static double host_overhead(const struct problem *problem, const struct values *values)
{
    for (size_t index = 0; index < problem->count; index++) {
        if (unknown_has(&problem->unknowns[index], TRAIT_HOST_OVERHEAD)) {
            return (double)values->of[index];
        }
    }
    return problem->host_overhead_ns;
}

/* `ns` has a place for each point of the trial. */
static bool predict_trial(const struct problem *problem, const struct trial *trial,
                          const struct values *values, double *ns)
{
    const struct point *const points = &problem->data->points.items[trial->first_point];
    uint32_t *const cycles = calloc(trial->ranks, sizeof *cycles);
    struct cluster_config config;
    struct measurement measurement = {0};
    const bool ok = cycles && simulate(problem, trial, values, &config, &measurement, cycles);

    for (size_t index = 0; ok && index < trial->point_count; index++) {
        const uint32_t rank = points[index].rank;
        const picoseconds time = rank == WHOLE_CALL
                                     ? measurement.all_calls_time
                                     : cycles[rank] * config.card.timing.clock_period;

        ns[index] = measurement.status == RUN_OK ? (double)time / PS_PER_NS : NAN;
        ns[index] += points[index].is_from_table ? host_overhead(problem, values) : 0;
    }
    free(cycles);
    return ok;
}

static bool predict_task(void *context, uint64_t task)
{
    const struct batch *const batch = context;
    const struct trial *const trial = &batch->problem->data->trials.items[task];

    return !is_selected(batch->trials, task) ||
           predict_trial(batch->problem, trial, batch->values, &batch->ns[trial->first_point]);
}

bool predict_times(const struct problem *problem, selection trials, const struct values *values,
                   double *ns)
{
    struct batch batch = {problem, trials, values, .estimate = NULL};

    batch.ns = ns;
    return parallel_for(problem->workers, problem->data->trials.count, predict_task, &batch);
}

static bool slope_task(void *context, uint64_t task)
{
    const struct batch *const batch = context;
    const struct problem *const problem = batch->problem;
    const struct trial *const trial = &problem->data->trials.items[task / problem->count];
    const size_t index = task % problem->count;
    const struct unknown *const unknown = &problem->unknowns[index];
    struct estimate *const estimate = batch->estimate;
    const double cost = unknown_cost(unknown, estimate->values.of[index]);
    struct values nudged = estimate->values;

    if (!is_selected(batch->trials, task / problem->count) ||
        (batch->speeds_rates && !unknown_has(unknown, TRAIT_RATE)) ||
        (unknown_has(unknown, TRAIT_HOST_MEMORY) && trial->call.placement == PLACE_CARD)) {
        return true;
    }
    nudged.of[index] = batch->speeds_rates ? unknown_value(unknown, cost / FASTER)
                                           : unknown_nudged(unknown, nudged.of[index],
                                                            problem->base.card.timing.clock_period);
    const double step = unknown_cost(unknown, nudged.of[index]) - cost;
    double *const ns = calloc(trial->point_count, sizeof *ns);
    const bool ok = ns && predict_trial(problem, trial, &nudged, ns);

    for (size_t own = 0; ok && own < trial->point_count; own++) {
        const size_t point = trial->first_point + own;
        const double slope = (ns[own] - estimate->ns[point]) / step;

        estimate->slopes[point][index] = isnan(slope) ? 0 : slope;
    }
    free(ns);
    return ok;
}

bool measure_slopes(const struct problem *problem, selection trials, struct estimate *estimate)
{
    struct batch batch = {problem, trials, .estimate = estimate};

    estimate->sloped_at = estimate->values;
    return parallel_for(problem->workers, problem->data->trials.count * problem->count, slope_task,
                        &batch);
}

bool measure_faster_slopes(const struct problem *problem, struct estimate *estimate)
{
    struct batch batch = {problem, .estimate = estimate, .speeds_rates = true};

    return parallel_for(problem->workers, problem->data->trials.count * problem->count, slope_task,
                        &batch);
}

void explain_failed_trial(const struct problem *problem, const struct trial *trial,
                          const struct values *values, struct error *cause)
{
    struct cluster_config config;
    struct measurement measurement;

    if (simulate(problem, trial, values, &config, &measurement, NULL)) {
        *cause = measurement.cause;
    } else {
        error_set(cause, "out of memory");
    }
}
