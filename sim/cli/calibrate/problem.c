/* From the options of `cclosim calibrate` to its data and unknowns. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "net/graph.h"
#include "sim/calibrate/read.h"
#include "sim/cli/calibrate/options.h"
#include "traces/line.h"

/* Whether the word is PATH=VALUE for this file, or for the folder that it is in. */
static bool is_about(const char *word, const char *file)
{
    const char *const slash = strrchr(file, '/');
    char path[PATH_MAX];
    char folder[PATH_MAX];

    snprintf(path, sizeof path, "%.*s", (int)(strrchr(word, '=') - word), word);
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash + 1 - file) : 0, file);
    return file_is_same(path, file) || file_is_same(path, folder);
}

/* The last word that is about the file, or else the last that is about all, or else NULL. */
static const char *value_for(const struct word_list *list, const char *file)
{
    const char *general = NULL;
    const char *own = NULL;

    for (size_t index = 0; index < list->count; index++) {
        const char *const equals = strrchr(list->words[index], '=');

        if (!equals) {
            general = list->words[index];
        } else if (is_about(list->words[index], file)) {
            own = equals + 1;
        }
    }
    return own ? own : general;
}

static bool check_paths(const struct calibrate_values *values, enum column column,
                        struct error *error)
{
    const struct word_list *const list = &values->columns[column];

    for (size_t index = 0; index < list->count; index++) {
        bool is_used = !strchr(list->words[index], '=');

        for (size_t file = 0; !is_used && file < values->files.count; file++) {
            is_used = is_about(list->words[index], values->files.words[file]);
        }
        if (!is_used) {
            return FAIL(error, "--%s %s names none of the files, and none of their folders",
                        column_name(column), list->words[index]);
        }
    }
    return true;
}

static bool check_files(const struct calibrate_values *values, struct error *error)
{
    const bool shares_stdout = values->output && strcmp(values->output, "-") == 0;
    bool ok = !shares_stdout || FAIL(error, "the report goes to stdout, so -o needs a file");

    for (size_t index = 0; ok && index < values->files.count; index++) {
        ok =
            option_spares("output", values->output, file_behind(values->files.words[index]), error);
    }
    for (enum column column = 0; ok && column < OPTION_COLUMN_COUNT; column++) {
        ok = check_paths(values, column, error);
    }
    return ok && network_options_spare(&values->network, values->output, error);
}

static bool read_files(const struct calibrate_values *values, const struct cluster_config *base,
                       struct dataset *data, struct error *error)
{
    struct reading_options options = {
        .time_column = values->time_column,
        .time_unit = values->time_unit ? unit_named(span_of(values->time_unit)) : NULL,
        .decimal_mark = "\0.,"[values->decimal_mark],
        .topology = values->network.topology,
        .base = base,
    };

    if (values->time_unit && !(options.time_unit && options.time_unit->is_time)) {
        return FAIL(error, "--time-unit must be ps, ns, us, ms, s or cycles, not '%s'",
                    values->time_unit);
    }
    for (size_t index = 0; index < values->files.count; index++) {
        const char *const file = values->files.words[index];

        for (enum column column = 0; column < OPTION_COLUMN_COUNT; column++) {
            options.columns[column] = value_for(&values->columns[column], file);
        }
        if (!measurements_read(file, &options, data, error)) {
            return false;
        }
    }
    if (data->readings.count == 0) {
        return FAIL(error, "there is no row to fit (%zu failed, and %zu have no time)",
                    data->omitted[OMITTED_FAILED], data->omitted[OMITTED_NO_TIME]);
    }
    return dataset_merge(data) || FAIL(error, "out of memory");
}

/* Sets `is_free` for the names in the list, or for all. */
static bool mark_names(const struct word_list *list, bool to, bool *is_free, struct error *error)
{
    struct description known = {"all"};

    for (size_t kind = 0; unknown_kinds[kind].name; kind++) {
        line_add(&known, ", %s", unknown_kinds[kind].name);
    }
    for (size_t index = 0; index < list->count; index++) {
        for (const char *next = list->words[index]; *next; next += *next == ',') {
            const struct span name = {next, strcspn(next, ",")};
            bool is_known = false;

            for (size_t kind = 0; unknown_kinds[kind].name; kind++) {
                if (span_is(name, "all") || span_is(name, unknown_kinds[kind].name)) {
                    is_free[kind] = to;
                    is_known = true;
                }
            }
            if (!is_known) {
                return FAIL(error, "--%s '%.*s' is none of %s", to ? "free" : "fix", SHOWN(name),
                            known.text);
            }
            next += name.length;
        }
    }
    return true;
}

/* A topology's file would override a profile's number in every later run. */
static bool is_in_topology(const struct network_values *network, const char *name)
{
    return network->has_file &&
           ((strcmp(name, "link_megabits_per_second") == 0 &&
             network->file.megabits_per_second != USUAL_RATE) ||
            (strcmp(name, "cable_delay_ps") == 0 && network->file.delay != USUAL_DELAY));
}

static bool choose_unknowns(const struct calibrate_values *values, struct problem *problem,
                            struct error *error)
{
    bool is_free[MOST_UNKNOWNS] = {0};

    for (size_t kind = 0; unknown_kinds[kind].name; kind++) {
        is_free[kind] = !(unknown_kinds[kind].traits & TRAIT_USUALLY_KNOWN) &&
                        !is_in_topology(&values->network, unknown_kinds[kind].name);
    }
    if (!mark_names(&values->fixed, false, is_free, error) ||
        !mark_names(&values->freed, true, is_free, error)) {
        return false;
    }
    for (size_t kind = 0; unknown_kinds[kind].name; kind++) {
        if (!is_free[kind]) {
            continue;
        }
        if (problem->data->counts_cycles &&
            strcmp(unknown_kinds[kind].name, "clock_period_ps") == 0) {
            return FAIL(error, "times that a card has counted cannot show its clock; give it with "
                               "--set clock_period_ps");
        }
        problem->unknowns[problem->count++] = unknown_of(&unknown_kinds[kind], &problem->base);
    }
    return true;
}

static bool add_host_overhead(const char *word, struct problem *problem, struct error *error)
{
    const struct dataset *const data = problem->data;
    double shortest_ns = INFINITY;
    picoseconds time = 0;

    if (!word || strcmp(word, "0") == 0) {
        return true;
    }
    for (size_t index = 0; index < data->points.count; index++) {
        if (data->points.items[index].is_from_table) {
            shortest_ns = fmin(shortest_ns, data->points.items[index].ns);
        }
    }
    if (isinf(shortest_ns)) {
        return FAIL(error, "--host-overhead goes with tables: ACCL's files have the card's own "
                           "count, without the host");
    }
    if (strcmp(word, "fit") == 0) {
        problem->unknowns[problem->count++] = unknown_host_overhead(shortest_ns);
        return true;
    }
    if (!parse_time(word, 0, &time)) {
        return FAIL(error, "--host-overhead takes fit, or a time such as 75us, not '%s'", word);
    }
    problem->host_overhead_ns = (double)time / PS_PER_NS;
    return true;
}

static bool note_origin(struct dataset *data)
{
    const char *const stack = data->stack.text;

    return (!stack[0] || is_among(span_of(stack), " rdma roce ") ||
            dataset_note(data,
                         "the stack is %.40s, and the simulator has only RoCE: the network's "
                         "numbers will stand in for it",
                         stack)) &&
           (!data->profile.text[0] ||
            dataset_note(data,
                         "the column profile (%.80s) is not used: the fit starts from "
                         "--profile",
                         data->profile.text));
}

bool calibrate_pose(struct calibrate_values *values, struct dataset *data, struct problem *problem,
                    struct error *error)
{
    if (!network_options_load(&values->network, error)) {
        return false;
    }
    *problem = (struct problem){
        .data = data,
        .base = cluster_default_config(network_options_ranks(&values->network, 2)),
    };
    return network_options_apply(&values->network, &problem->base, error) &&
           check_files(values, error) && read_files(values, &problem->base, data, error) &&
           (note_origin(data) || FAIL(error, "out of memory")) &&
           choose_unknowns(values, problem, error) &&
           add_host_overhead(values->host_overhead, problem, error);
}
