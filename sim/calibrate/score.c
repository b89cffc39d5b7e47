#include "sim/calibrate/score.h"

#include <math.h>
#include <stdlib.h>

#include "sim/calibrate/loss.h"

#define BAD_MEDIAN           0.05
#define BAD_OPERATION_MEDIAN 0.10
#define OUTLIER_NOISES       4.0
#define LEAST_OUTLIER        0.10
#define MOST_OUTLIER_SHARE   0.10
#define IMPLAUSIBLE_FACTOR   10.0

enum {
    LEAST_OPERATION_POINTS = 3
};

struct scoring {
    const struct problem *problem;
    const struct calibration *calibration;
    struct scores *scores;
    double *errors; /* room for one for each point */
};

static double relative_error(const struct point *point, double predicted_ns)
{
    return expm1(log_error(point, predicted_ns));
}

static struct score sum_up(double *errors, size_t count)
{
    struct score score = {.points = count};

    if (count > 0) {
        score.median = median_of(errors, count);
        score.worst = errors[count - 1];
    }
    for (size_t index = 0; index < count; index++) {
        score.mean += errors[index] / (double)count;
    }
    return score;
}

static bool belongs(const struct scoring *scoring, enum score_kind kind, size_t index)
{
    const struct holdout *const holdout = &scoring->calibration->holdout;
    const struct trial *const trial = &scoring->problem->data->trials.items[index];

    switch (kind) {
    case SCORE_HELD_OUT:
        return !holdout->fitted[index];
    case SCORE_HELD_OUT_SIZES:
        return number_list_has(&holdout->sizes, trial_bytes(trial));
    case SCORE_HELD_OUT_RANKS:
        return number_list_has(&holdout->ranks, trial->ranks);
    default:
        return true;
    }
}

/* `operation` may be NULL, for all. */
static struct score score_of(const struct scoring *scoring, enum score_kind kind,
                             const enum operation *operation)
{
    const struct dataset *const data = scoring->problem->data;
    const struct calibration *const calibration = scoring->calibration;
    const double *const of_all = kind == SCORE_BASE ? calibration->base_ns : calibration->fit.ns;
    const double *const ns = kind < SCORE_FITTED ? calibration->held_out_ns : of_all;
    size_t count = 0;

    for (size_t index = 0; index < data->points.count; index++) {
        const struct point *const point = &data->points.items[index];

        if (belongs(scoring, kind, point->trial) &&
            (!operation || data->trials.items[point->trial].call.operation == *operation)) {
            scoring->errors[count++] = fabs(relative_error(point, ns[index]));
        }
    }
    return sum_up(scoring->errors, count);
}

static int compare_outliers(const void *a, const void *b, void *context)
{
    const double *const errors = context;
    const size_t left = *(const size_t *)a;
    const size_t right = *(const size_t *)b;

    if (errors[left] != errors[right]) {
        return errors[left] > errors[right] ? -1 : 1;
    }
    return (left > right) - (left < right);
}

static bool find_outliers(const struct scoring *scoring)
{
    const struct dataset *const data = scoring->problem->data;
    const double limit = fmax(OUTLIER_NOISES * scoring->calibration->noise, LEAST_OUTLIER);
    struct scores *const scores = scoring->scores;

    for (size_t index = 0; index < data->points.count; index++) {
        scoring->errors[index] =
            fabs(log_error(&data->points.items[index], scoring->calibration->fit.ns[index]));
        if (scoring->errors[index] > limit && !ARRAY_ADD(&scores->outliers, index)) {
            return false;
        }
    }
    if (scores->outliers.count > 0) {
        qsort_r(scores->outliers.items, scores->outliers.count, sizeof(size_t), compare_outliers,
                scoring->errors);
    }
    return true;
}

PRINTF_LIKE(2) static bool warn(struct scores *scores, const char *format, ...)
{
    struct error warning;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&warning, format, arguments);
    va_end(arguments);
    return ARRAY_ADD(&scores->warnings, warning);
}

static bool warn_of_misfit(const struct scoring *scoring)
{
    static const char ADVICE[] = "check the units, ranks, placement and driver's settings, and "
                                 "give --host-overhead if the host took the times";
    struct scores *const scores = scoring->scores;
    const struct score *const all = &scores->of[SCORE_FITTED];
    bool ok = true;

    if (all->median > BAD_MEDIAN) {
        return warn(scores, "the model fits badly: half of the points are off by over %.1f%%; %s",
                    100 * all->median, ADVICE);
    }
    if ((double)scores->outliers.count > MOST_OUTLIER_SHARE * (double)all->points) {
        ok = warn(scores, "the model fits badly: %zu of %zu points are outliers; %s",
                  scores->outliers.count, all->points, ADVICE);
    }
    for (size_t index = 0; ok && operation_names[index]; index++) {
        const struct score own = score_of(scoring, SCORE_FITTED, &named_operations[index]);

        ok = own.points < LEAST_OPERATION_POINTS || own.median <= BAD_OPERATION_MEDIAN ||
             warn(scores, "the model fits %s badly: half of its points are off by over %.1f%%",
                  operation_names[index], 100 * own.median);
    }
    return ok;
}

static bool warn_of_held_out(struct scores *scores)
{
    const struct score *const held_out = &scores->of[SCORE_HELD_OUT];

    if (held_out->points == 0) {
        return warn(scores, "no point was held out, so nothing shows how well the fit predicts; "
                            "that takes three sizes or three rank counts");
    }
    return held_out->median <= fmax(BAD_MEDIAN, 2 * scores->of[SCORE_FITTED].median) ||
           warn(scores,
                "the points held out were predicted badly, so measure near the sizes and rank "
                "counts that matter to you");
}

/* A wrong unit, or the host's overhead, can be fitted well by numbers that no card has. */
static bool warn_of_values(const struct scoring *scoring)
{
    const struct problem *const problem = scoring->problem;

    for (size_t index = 0; index < problem->count; index++) {
        const struct unknown *const unknown = &problem->unknowns[index];
        const double ratio =
            (double)scoring->calibration->fit.values.of[index] / (double)unknown->guess;

        if (!unknown_has(unknown, TRAIT_HOST_OVERHEAD) &&
            scoring->calibration->fit.values.of[index] != unknown->base &&
            fabs(log(ratio)) > log(IMPLAUSIBLE_FACTOR)) {
            return warn(scoring->scores,
                        "%s has changed by a factor of %.0f; check the unit of the times, and give "
                        "--host-overhead if the host took them",
                        unknown->kind->name, fmax(ratio, 1 / ratio));
        }
    }
    return true;
}

bool scores_find(const struct problem *problem, const struct calibration *calibration,
                 struct scores *scores)
{
    const struct scoring scoring = {problem, calibration, scores,
                                    calloc(problem->data->points.count, sizeof(double))};

    *scores = (struct scores){0};
    for (enum score_kind kind = 0; scoring.errors && kind < SCORE_KIND_COUNT; kind++) {
        scores->of[kind] = score_of(&scoring, kind, NULL);
    }
    const bool ok = scoring.errors && find_outliers(&scoring) && warn_of_misfit(&scoring) &&
                    warn_of_held_out(scores) && warn_of_values(&scoring);

    free(scoring.errors);
    return ok;
}

void scores_destroy(struct scores *scores)
{
    free(scores->outliers.items);
    free(scores->warnings.items);
}
