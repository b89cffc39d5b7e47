#include "sim/cli/sweep/points.h"

#include <stdlib.h>
#include <string.h>

#include "core/machine.h"
#include "core/text.h"
#include "sim/cli/fingerprint.h"
#include "sim/cli/sweep/algorithms.h"
#include "sim/cli/sweep/run.h"

enum {
    MOST_NOTES = 8
};

/* What became of the series that have one value. */
struct fate {
    bool is_used;
    struct error refusal; /* the first */
};

struct making {
    struct sweep_plan *plan;
    uint32_t axis_count;
    size_t counts[MOST_AXES];       /* of the values that were given */
    struct fate *fates[MOST_AXES];  /* for each of them */
    struct error notes[MOST_NOTES]; /* why points are left out */
    uint32_t note_count;
    bool is_out_of_memory;
};

static void leave_out(struct making *making, const struct error *cause)
{
    for (uint32_t index = 0; index < making->note_count; index++) {
        if (strcmp(making->notes[index].text, cause->text) == 0) {
            return;
        }
    }
    if (making->note_count < MOST_NOTES) {
        making->notes[making->note_count++] = *cause;
    }
}

static uint64_t size_at(const struct sweep *sweep, size_t index)
{
    uint64_t size = 0;

    parse_whole(sweep->sizes.values.items[index], &size);
    return size;
}

/* A size is rounded down to whole elements for each rank and each chunk. */
static uint64_t count_for(const struct sweep *sweep, const struct series *series, uint64_t size)
{
    const uint64_t bytes_per_count = series_bytes_per_count(series);
    const uint32_t chunks =
        series->algorithm ? algorithm_count_chunks(series->algorithm->algorithm) : 1;

    if (bytes_per_count == 0) {
        return 0;
    }
    return (sweep->sizes_are_counts ? size : size / bytes_per_count) / chunks * chunks;
}

static bool find_slowest_card_link(const struct cluster_config *cluster, uint32_t *megabits,
                                   struct error *error)
{
    const struct fabric_config *const fabric = &cluster->fabric;
    struct topology topology = {0};

    *megabits = fabric->link_megabits_per_second;
    if (fabric->topology.kind != TOPOLOGY_GRAPH) {
        return true;
    }
    const bool ok = topology_build(&topology, &fabric->topology, cluster->ranks, *megabits,
                                   fabric->cable_delay, error);

    *megabits = UINT32_MAX;
    for (uint32_t rank = 0; ok && rank < cluster->ranks; rank++) {
        *megabits = min32(*megabits, topology.links[rank].megabits_per_second);
    }
    topology_destroy(&topology);
    return ok;
}

static bool learn_from_run(struct sweep_plan *plan, struct series *series, uint32_t count,
                           struct error *error)
{
    struct run_plan run;
    const bool ok = sweep_run_plan(plan, series, count, &run, error) &&
                    find_slowest_card_link(&run.cluster, &series->link_megabits_per_second, error);

    if (ok) {
        plan->has_rtl |= !engines_are_models(run.engines);
        series->call = *plan_call(&run);
        series->settings = plan_run(&run, 0)->job.settings;
        series->ranks = run.cluster.ranks;
    }
    sweep_run_destroy(&run);
    return ok;
}

/* What `run` takes at the largest size, it takes at all. */
static bool check_series(struct sweep_plan *plan, struct series *series, struct error *error)
{
    uint64_t largest = 0;

    if (!learn_from_run(plan, series, 0, error) || !sweep_algorithm_choose(plan, series, error)) {
        return false;
    }
    for (size_t index = 0; index < plan->sweep.sizes.values.count; index++) {
        largest = max64(largest, count_for(&plan->sweep, series, size_at(&plan->sweep, index)));
    }
    if (largest > UINT32_MAX) {
        return FAIL(error, "a call cannot have %s elements", grouped(largest).text);
    }
    return learn_from_run(plan, series, (uint32_t)largest, error);
}

static bool settle_point(const struct sweep *sweep, const struct series *series,
                         struct point *point, struct error *error)
{
    struct job_call call = series->call;

    call.count = point->count;
    point->settings = series->settings;
    if (point->count == 0 && point->asked > 0 && job_call_has_data(&call)) {
        return FAIL(error, "a size that is too small to give each %s an element",
                    series->algorithm ? "chunk" : "rank");
    }
    return protocol_force(sweep_protocol(sweep, series), &call, &point->settings, error);
}

static bool has_count(const struct sweep *sweep, size_t first_point, uint32_t count)
{
    for (size_t index = first_point; index < sweep->points.count; index++) {
        if (sweep->points.items[index].count == count) {
            return true;
        }
    }
    return false;
}

static bool add_points(struct making *making, struct series *series, struct error *error)
{
    struct sweep *const sweep = &making->plan->sweep;
    const size_t first_point = sweep->points.count;

    if (!sweep_run_fingerprint(making->plan, series, &series->fingerprint, error)) {
        return false;
    }
    for (size_t index = 0; index < sweep->sizes.values.count; index++) {
        struct point point = {.series = (uint32_t)sweep->series.count,
                              .asked = size_at(sweep, index)};

        point.count = (uint32_t)count_for(sweep, series, point.asked);
        point.key = fingerprint_add_number(series->fingerprint, point.count);
        if (!settle_point(sweep, series, &point, error)) {
            leave_out(making, error);
        } else if (!has_count(sweep, first_point, point.count)) {
            making->is_out_of_memory |= !ARRAY_ADD(&sweep->points, point);
        }
    }
    if (sweep->points.count == first_point) {
        return false;
    }
    making->is_out_of_memory |= !ARRAY_ADD(&sweep->series, *series);
    return true;
}

/* Whether it differs from an earlier series only in what its operation has no use for. */
static bool is_repeat(const struct sweep *sweep, const struct series *series)
{
    const enum operation operation = series->call.operation;
    const bool uses_root = is_collective(operation) && has_root(operation);

    return (series->choices[AXIS_FUNC] > 0 && !has_reduction(operation)) ||
           (series->choices[AXIS_ROOT] > 0 && sweep->axes[AXIS_ROOT].is_given && !uses_root);
}

static void try_series(struct making *making, const struct series *chosen)
{
    const struct sweep *const sweep = &making->plan->sweep;
    struct series series = *chosen;
    struct error cause;
    const bool ok = check_series(making->plan, &series, &cause) &&
                    (is_repeat(sweep, &series) || add_points(making, &series, &cause));

    if (!ok) {
        making->is_out_of_memory |= error_is_lack_of_memory(&cause);
        leave_out(making, &cause);
    }
    for (uint32_t axis = 0; axis < making->axis_count; axis++) {
        struct fate *const fate = &making->fates[axis][chosen->choices[axis]];

        fate->is_used |= ok;
        if (!ok && !fate->refusal.text[0]) {
            fate->refusal = cause;
        }
    }
}

/* Counts like an odometer. Returns false after the last. */
static bool next_choices(const struct making *making, struct series *series)
{
    for (uint32_t axis = making->axis_count; axis-- > 0;) {
        if (++series->choices[axis] < making->counts[axis]) {
            return true;
        }
        series->choices[axis] = 0;
    }
    return false;
}

static bool check_all_are_used(const struct making *making, struct error *error)
{
    for (uint32_t axis = 0; axis < making->axis_count; axis++) {
        for (size_t value = 0; value < making->counts[axis]; value++) {
            if (!making->fates[axis][value].is_used) {
                return FAIL(error, "%s", making->fates[axis][value].refusal.text);
            }
        }
    }
    return true;
}

static bool make_all(struct making *making, struct error *error)
{
    const struct sweep *const sweep = &making->plan->sweep;
    uint64_t combinations = 1;
    struct series series = {0};

    for (uint32_t axis = 0; axis < making->axis_count; axis++) {
        making->counts[axis] = sweep->axes[axis].values.count;
        combinations = min64(combinations * making->counts[axis], UINT32_MAX);
        making->fates[axis] = calloc(making->counts[axis], sizeof(struct fate));
        if (!making->fates[axis]) {
            return FAIL(error, "out of memory");
        }
    }
    bool has_more = combinations <= MOST_POINTS;

    while (has_more && sweep->points.count <= MOST_POINTS) {
        try_series(making, &series);
        has_more = next_choices(making, &series);
    }
    if (combinations > MOST_POINTS || sweep->points.count > MOST_POINTS) {
        return FAIL(error, "these values make over %s points; split the sweep",
                    grouped(MOST_POINTS).text);
    }
    return making->is_out_of_memory ? FAIL(error, "out of memory")
                                    : check_all_are_used(making, error);
}

static bool check_names(const struct sweep_axis *axis, const char *label, const char *const *names,
                        struct error *error)
{
    for (size_t index = 0; index < axis->values.count; index++) {
        const char *const value = axis->values.items[index];
        const char *const nearest = nearest_name(value, names);

        if (strcmp(value, nearest) != 0) {
            return FAIL(error, "%s cannot be '%.60s'; did you mean %s?", label, value, nearest);
        }
    }
    return true;
}

bool sweep_points_make(struct sweep_plan *plan, struct error *error)
{
    const struct sweep_axis *const axes = plan->sweep.axes;
    struct making making = {.plan = plan, .axis_count = plan->sweep.axis_count};
    const bool ok = check_names(&axes[AXIS_OP], "OP", operation_names, error) &&
                    check_names(&axes[AXIS_PROTOCOL], "--protocol", protocol_names, error) &&
                    sweep_choose_ranks(plan, error) && make_all(&making, error);

    for (uint32_t index = 0; ok && index < making.note_count; index++) {
        cli_say("left out: %s", making.notes[index].text);
    }
    for (uint32_t axis = 0; axis < MOST_AXES; axis++) {
        free(making.fates[axis]);
    }
    return ok;
}
