#include "sim/calibrate/data.h"

#include <stdlib.h>
#include <string.h>

#include "sim/settings.h"

enum {
    MOST_NOTES = 1000
};

bool dataset_note(struct dataset *data, const char *format, ...)
{
    struct error note;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&note, format, arguments);
    va_end(arguments);
    if (data->notes.count >= MOST_NOTES) {
        error_set(&note, "the notes after the first %d are left out", MOST_NOTES);
    }
    for (size_t index = 0; index < data->notes.count; index++) {
        if (strcmp(data->notes.items[index].text, note.text) == 0) {
            return true;
        }
    }
    return ARRAY_ADD(&data->notes, note);
}

static int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_reals);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static int compare_trials(const struct trial *a, const struct trial *b)
{
    const uint32_t pairs[][2] = {
        {a->call.operation, b->call.operation},
        {a->ranks, b->ranks},
        {a->call.count, b->call.count},
        {a->call.type, b->call.type},
        {a->call.compress, b->call.compress},
        {a->call.function, b->call.function},
        {a->call.root, b->call.root},
        {a->call.placement, b->call.placement},
        {a->goes_to_rank_one, b->goes_to_rank_one},
    };

    for (size_t index = 0; index < ARRAY_LENGTH(pairs); index++) {
        if (pairs[index][0] != pairs[index][1]) {
            return compare32(pairs[index][0], pairs[index][1]);
        }
    }
    int order = memcmp(&a->settings, &b->settings, sizeof a->settings);

    order = order ? order : memcmp(&a->thresholds, &b->thresholds, sizeof a->thresholds);
    return order ? order : strcmp(a->setup, b->setup);
}

/* Repeats of one measurement are equal. */
static int compare_subjects(const struct reading *a, const struct reading *b)
{
    int order = compare_trials(&a->trial, &b->trial);

    order = order ? order : compare32(a->point.rank, b->point.rank);
    return order ? order : compare32(a->point.is_from_table, b->point.is_from_table);
}

static int compare_readings(const void *left, const void *right)
{
    const struct reading *const a = left;
    const struct reading *const b = right;
    int order = compare_subjects(a, b);

    order = order ? order : compare_reals(&a->point.ns, &b->point.ns);
    order = order ? order : strcmp(a->point.path, b->point.path);
    return order ? order : (a->point.line > b->point.line) - (a->point.line < b->point.line);
}

/* The repeats are in the order of their times. */
static bool add_point(struct dataset *data, const struct reading *repeats, size_t count)
{
    const size_t trials = data->trials.count;
    struct point point = repeats[(count - 1) / 2].point;

    if (trials == 0 || compare_trials(&data->trials.items[trials - 1], &repeats->trial) != 0) {
        struct trial trial = repeats->trial;

        trial.first_point = data->points.count;
        if (!ARRAY_ADD(&data->trials, trial)) {
            return false;
        }
    }
    point.trial = data->trials.count - 1;
    point.ns = (point.ns + repeats[count / 2].point.ns) / 2;
    point.repeats = count;
    data->trials.items[point.trial].point_count++;
    return ARRAY_ADD(&data->points, point);
}

bool dataset_merge(struct dataset *data)
{
    struct reading *const readings = data->readings.items;
    const size_t count = data->readings.count;

    if (count > 0) {
        qsort(readings, count, sizeof *readings, compare_readings);
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_subjects(&readings[first], &readings[end]) == 0) {
            end++;
        }
        if (!add_point(data, &readings[first], end - first)) {
            return false;
        }
    }
    return true;
}

void dataset_destroy(struct dataset *data)
{
    text_set_destroy(&data->setups);
    free(data->notes.items);
    free(data->readings.items);
    free(data->trials.items);
    free(data->points.items);
}

uint64_t trial_bytes(const struct trial *trial)
{
    return (uint64_t)trial->call.count * cclo_type_bytes(trial->call.type);
}

bool trial_configure(const struct trial *trial, struct cluster_config *config, struct error *error)
{
    config->ranks = trial->ranks;
    for (const char *line = trial->setup; *line; line += strcspn(line, "\n") + 1) {
        struct description assignment = {""};

        line_add(&assignment, "%.*s", (int)strcspn(line, "\n"), line);
        if (!settings_assign(config, assignment.text, error)) {
            return false;
        }
    }
    return settings_check(config, error);
}
