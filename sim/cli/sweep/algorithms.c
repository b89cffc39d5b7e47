#include "sim/cli/sweep/algorithms.h"

#include <stdlib.h>
#include <string.h>

#include "core/machine.h"
#include "core/text.h"
#include "sim/cli/sweep/run.h"

static bool has_file(const struct sweep *sweep, const struct series *series)
{
    return strcmp(series_value(sweep, series, AXIS_ALGORITHM), BUILT_IN_ALGORITHM) != 0;
}

static struct algorithm_hints hints_of(const struct sweep *sweep, const struct series *series)
{
    size_t index = 0;
    uint64_t root = 0;

    while (strcmp(operation_names[index], series_value(sweep, series, AXIS_OP)) != 0) {
        index++;
    }
    parse_whole(series_value(sweep, series, AXIS_ROOT), &root);
    return (struct algorithm_hints){
        .operation = named_operations[index],
        .has_root = sweep->axes[AXIS_ROOT].is_given,
        .root = clip(root, UINT32_MAX),
    };
}

static void load(const struct sweep *sweep, const struct series *series,
                 struct sweep_algorithm *algorithm)
{
    const struct algorithm_hints hints = hints_of(sweep, series);
    const struct recordings none = {NULL, &(struct engine_values){0}, &(struct watch_values){0}};

    if (!is_data_collective(hints.operation)) {
        error_set(&algorithm->refusal,
                  "--algorithm goes with a collective that moves data, not with %s",
                  series_value(sweep, series, AXIS_OP));
    } else if (!algorithm_options_load(series_value(sweep, series, AXIS_ALGORITHM), &hints, none,
                                       &algorithm->loaded, &algorithm->refusal)) {
        algorithm_unload(algorithm->loaded);
        algorithm->loaded = NULL;
    }
}

static const struct loaded_algorithm *find(struct sweep_plan *plan, const struct series *series,
                                           struct error *error)
{
    const struct sweep_algorithm wanted = {.choices = {series->choices[AXIS_OP],
                                                       series->choices[AXIS_ROOT],
                                                       series->choices[AXIS_ALGORITHM]}};
    size_t index = 0;

    while (index < plan->algorithms.count && memcmp(plan->algorithms.items[index].choices,
                                                    wanted.choices, sizeof wanted.choices) != 0) {
        index++;
    }
    if (index == plan->algorithms.count) {
        if (!ARRAY_ADD(&plan->algorithms, wanted)) {
            error_set(error, "out of memory");
            return NULL;
        }
        load(&plan->sweep, series, &plan->algorithms.items[index]);
    }
    *error = plan->algorithms.items[index].refusal;
    return plan->algorithms.items[index].loaded;
}

/* One that is refused is told of later, with its series. */
static bool add_ranks_of_algorithms(struct sweep_plan *plan)
{
    struct sweep *const sweep = &plan->sweep;
    bool ok = true;

    for (size_t file = 0; file < sweep->axes[AXIS_ALGORITHM].values.count; file++) {
        for (size_t op = 0; op < sweep->axes[AXIS_OP].values.count; op++) {
            const struct series series = {
                .choices = {[AXIS_OP] = (uint16_t)op, [AXIS_ALGORITHM] = (uint16_t)file}};
            struct error refusal = {""};
            const struct loaded_algorithm *const loaded =
                has_file(sweep, &series) ? find(plan, &series, &refusal) : NULL;

            ok &= loaded ? axis_add_number(&sweep->axes[AXIS_RANKS], loaded->algorithm->gpu_count)
                         : !error_is_lack_of_memory(&refusal);
        }
    }
    return ok;
}

static bool add_ranks_of_topologies(struct sweep *sweep)
{
    const struct sweep_axis *const topologies = &sweep->axes[AXIS_TOPOLOGY];
    bool ok = true;

    for (size_t index = 0; index < topologies->values.count; index++) {
        struct network_values network = {.topology = topologies->values.items[index]};
        struct error refusal = {""};
        const uint32_t ranks =
            network_options_load(&network, &refusal) ? network_options_ranks(&network, 0) : 0;

        ok &= ranks > 0 ? axis_add_number(&sweep->axes[AXIS_RANKS], ranks)
                        : !error_is_lack_of_memory(&refusal);
        network_values_destroy(&network);
    }
    return ok;
}

bool sweep_choose_ranks(struct sweep_plan *plan, struct error *error)
{
    struct sweep_axis *const ranks = &plan->sweep.axes[AXIS_RANKS];
    const bool ok = (ranks->values.count > 0 || add_ranks_of_algorithms(plan)) &&
                    (ranks->values.count > 0 || add_ranks_of_topologies(&plan->sweep)) &&
                    (ranks->values.count > 0 || axis_add_number(ranks, 2));

    return ok || FAIL(error, "out of memory");
}

/* Without --root, the axis gains the roots that the algorithms turn out to have. */
static bool take_root(struct sweep_axis *roots, uint32_t root, struct series *series)
{
    if (!axis_add_number(roots, root)) {
        return false;
    }
    series->choices[AXIS_ROOT] = 0;
    while (strtoul(roots->values.items[series->choices[AXIS_ROOT]], NULL, 10) != root) {
        series->choices[AXIS_ROOT]++;
    }
    return true;
}

static bool check_goes_with(const struct sweep *sweep, const struct series *series,
                            const struct loaded_algorithm *loaded, struct error *error)
{
    const bool has_firmware =
        strcmp(series_value(sweep, series, AXIS_FIRMWARE), BUILT_IN_FIRMWARE) != 0;

    if (loaded->algorithm->gpu_count != series->ranks) {
        return FAIL(error, "%s is for %u ranks, not for %u", loaded->path,
                    loaded->algorithm->gpu_count, series->ranks);
    }
    if (sweep_protocol(sweep, series) == PROTOCOL_EAGER) {
        return FAIL(error, "an algorithm has no eager protocol");
    }
    return engine_options_suit_algorithm(&(struct engine_values){.firmwares.count = has_firmware},
                                         error);
}

bool sweep_algorithm_choose(struct sweep_plan *plan, struct series *series, struct error *error)
{
    struct sweep_axis *const roots = &plan->sweep.axes[AXIS_ROOT];

    if (!has_file(&plan->sweep, series)) {
        return true;
    }
    const struct loaded_algorithm *const loaded = find(plan, series, error);

    if (!loaded || !check_goes_with(&plan->sweep, series, loaded, error)) {
        return false;
    }
    series->algorithm = loaded;
    return roots->is_given || take_root(roots, loaded->algorithm->root, series) ||
           FAIL(error, "out of memory");
}
