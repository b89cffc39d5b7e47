#include "sim/cli/sweep/run.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "core/text_stream.h"
#include "sim/cli/fingerprint.h"
#include "sim/cli/run/algorithm.h"
#include "sim/explain/blame.h"

/* Zero it first, and end with forget. */
struct arguments {
    ARRAY_OF(char *) words;
    bool is_out_of_memory;
};

static void add(struct arguments *arguments, const char *format, ...) PRINTF_LIKE(2);

static void add(struct arguments *arguments, const char *format, ...)
{
    char *word = NULL;
    va_list values;

    va_start(values, format);
    if (vasprintf(&word, format, values) < 0) {
        arguments->is_out_of_memory = true;
    } else if (!ARRAY_ADD(&arguments->words, word)) {
        arguments->is_out_of_memory = true;
        free(word);
    }
    va_end(values);
}

static void forget(struct arguments *arguments)
{
    for (size_t index = 0; index < arguments->words.count; index++) {
        free(arguments->words.items[index]);
    }
    free(arguments->words.items);
}

static void add_number(struct arguments *arguments, const char *option, uint32_t number)
{
    add(arguments, "--%s", option);
    add(arguments, "%u", number);
}

static void add_axis(struct arguments *arguments, const struct sweep *sweep,
                     const struct series *series, uint32_t index)
{
    const struct sweep_axis *const axis = &sweep->axes[index];
    const char *const value = series_value(sweep, series, index);

    add(arguments, "--%s", axis->option ? axis->option : "set");
    add(arguments, "%s%s%s", axis->option ? "" : axis->name, axis->option ? "" : "=", value);
}

/* `run` has no --protocol, and an algorithm is read once for all points. */
static bool is_passed_on(const struct sweep *sweep, const struct series *series, uint32_t axis)
{
    if (axis == AXIS_FIRMWARE) {
        return strcmp(series_value(sweep, series, axis), BUILT_IN_FIRMWARE) != 0;
    }
    if (axis == AXIS_ROOT) {
        return sweep->axes[axis].is_given || series->choices[axis] != 0;
    }
    return axis == AXIS_RANKS ||
           (sweep->axes[axis].is_given && axis != AXIS_PROTOCOL && axis != AXIS_ALGORITHM);
}

static struct arguments arguments_of(const struct sweep_plan *plan, const struct series *series,
                                     uint32_t count)
{
    const struct sweep *const sweep = &plan->sweep;
    struct arguments arguments = {0};

    add(&arguments, "%s", series_value(sweep, series, AXIS_OP));
    add_number(&arguments, "count", count);
    for (uint32_t axis = AXIS_RANKS; axis < sweep->axis_count; axis++) {
        if (is_passed_on(sweep, series, axis)) {
            add_axis(&arguments, sweep, series, axis);
        }
    }
    for (int index = 0; index < plan->others.count; index++) {
        add(&arguments, "%s", plan->others.each[index]);
    }
    return arguments;
}

enum protocol sweep_protocol(const struct sweep *sweep, const struct series *series)
{
    enum protocol protocol = PROTOCOL_AUTO;

    while (strcmp(protocol_names[protocol], series_value(sweep, series, AXIS_PROTOCOL)) != 0) {
        protocol++;
    }
    return protocol;
}

bool sweep_run_plan(const struct sweep_plan *plan, const struct series *series, uint32_t count,
                    struct run_plan *run, struct error *error)
{
    struct arguments arguments = arguments_of(plan, series, count);

    *run = (struct run_plan){0};
    const bool ok = arguments.is_out_of_memory ? FAIL(error, "out of memory")
                                               : run_plan_read((int)arguments.words.count,
                                                               arguments.words.items, run, error);

    forget(&arguments);
    run->cluster.algorithm = series->algorithm;
    return ok && run_algorithm_check(series->algorithm, run, error);
}

void sweep_run_destroy(struct run_plan *run)
{
    engines_close(run->engines, &(struct error){0});
    run_plan_destroy(run);
}

bool sweep_run_fingerprint(const struct sweep_plan *plan, const struct series *series,
                           uint64_t *fingerprint, struct error *error)
{
    struct arguments arguments = arguments_of(plan, series, 0);

    add_axis(&arguments, &plan->sweep, series, AXIS_PROTOCOL);
    add_axis(&arguments, &plan->sweep, series, AXIS_ALGORITHM);
    const bool ok = !arguments.is_out_of_memory || FAIL(error, "out of memory");

    *fingerprint = fingerprint_of_words(arguments.words.items, arguments.words.count);
    forget(&arguments);
    return ok;
}

static void fail_point(struct measurement *measurement, const char *what, const char *details)
{
    if (measurement->status == RUN_OK) {
        measurement->status = RUN_ERROR;
        error_set(&measurement->cause, "%s%s", what, details);
    }
}

static void judge(const struct run_plan *run, struct point_result *result)
{
    struct measurement *const measurement = &result->measurement;
    const char *const hold = firmwares_first_hold(engines_firmwares(run->engines));

    measurement->errata &= ~run->strictness.ignored;
    result->has_held_moves = hold != NULL;
    if (strictness_fails(&run->strictness, measurement->errata, 0)) {
        fail_point(measurement, "real cards would fail, with ",
                   errata_list(measurement->errata, ", ").text);
    }
    if (hold && run->strictness.fails_on_findings) {
        fail_point(measurement, "", hold);
    }

    /* The journal has a line for each point. */
    for (char *character = measurement->cause.text; *character; character++) {
        *character = iscntrl((unsigned char)*character) ? ' ' : *character;
    }
}

static bool measure(const struct run_plan *run, const struct point *point,
                    struct point_result *result, struct error *error)
{
    struct job job = plan_run(run, 0)->job;

    job.settings = point->settings;
    job.tolerates_findings &= !run->strictness.fails_on_findings;
    if (!measure_job(&run->cluster, &job, &result->measurement, NULL)) {
        return FAIL(error, "out of memory; fewer --jobs or --no-payload need less");
    }
    judge(run, result);
    return true;
}

/* Each point reads them anew, and must not pass for one of the files as they were. */
static bool check_files(const struct sweep_plan *plan, const struct series *series,
                        struct error *error)
{
    uint64_t fingerprint = 0;

    return sweep_run_fingerprint(plan, series, &fingerprint, error) &&
           (fingerprint == series->fingerprint ||
            FAIL(error, "a file that it reads has changed since the sweep began"));
}

bool sweep_run_measure(const struct sweep_plan *plan, const struct point *point,
                       struct point_result *result, struct error *error)
{
    const struct series *const series = series_of(&plan->sweep, point);
    struct run_plan run;
    const bool ok = sweep_run_plan(plan, series, point->count, &run, error) &&
                    check_files(plan, series, error) && measure(&run, point, result, error);

    sweep_run_destroy(&run);
    return ok;
}

/* A later option overrides an earlier. */
static void add_settings(struct arguments *arguments, const struct cclo_settings *settings)
{
    add_number(arguments, "rx-buffer-bytes", settings->rx_buffer_bytes);
    add_number(arguments, "max-eager-bytes", settings->max_eager_bytes);
    add_number(arguments, "max-segment-bytes", settings->max_segment_bytes);
    add_number(arguments, "spare-bytes", settings->spare_bytes);
}

char *sweep_run_command(const struct sweep_plan *plan, const struct point *point)
{
    const struct series *const series = series_of(&plan->sweep, point);
    struct arguments arguments = arguments_of(plan, series, point->count);
    char *command = NULL;
    size_t length = 0;
    FILE *const out = text_stream_open(&command, &length);

    if (sweep_protocol(&plan->sweep, series) != PROTOCOL_AUTO) {
        add_settings(&arguments, &point->settings);
    }
    if (series->algorithm) {
        add_axis(&arguments, &plan->sweep, series, AXIS_ALGORITHM);
    }
    for (size_t index = 0; out && index < arguments.words.count; index++) {
        fputs(index == 0 ? "cclosim run " : " ", out);
        cli_write_for_shell(out, arguments.words.items[index]);
    }
    if (out && (fclose(out) != 0 || arguments.is_out_of_memory)) {
        free(command);
        command = NULL;
    }
    forget(&arguments);
    return command;
}
