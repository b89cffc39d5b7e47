#include "sim/cli/sweep/report.h"

#include <stdlib.h>

#include "core/text.h"
#include "sim/cli/cli.h"
#include "sim/cli/report/fault_json.h"
#include "sim/cli/sweep/run.h"

enum {
    MOST_FAILURES_SAID = 5
};

size_t sweep_count_failures(const struct sweep *sweep)
{
    size_t failures = 0;

    for (size_t index = 0; index < sweep->points.count; index++) {
        failures += sweep->points.items[index].result.measurement.status != RUN_OK;
    }
    return failures;
}

static void write_values(yajl_gen json, const struct sweep *sweep, const bool *is_whole,
                         const struct point *point)
{
    for (uint32_t axis = 0; axis < sweep->axis_count; axis++) {
        struct short_text room;
        const char *const value = point_value(sweep, point, axis, &room);

        if (is_whole[axis]) {
            json_number(json, sweep->axes[axis].name, strtoull(value, NULL, 10));
        } else {
            json_string(json, sweep->axes[axis].name, value);
        }
    }
    json_number(json, "bytes", point_bytes(sweep, point));
    json_number(json, "count", point->count);
}

static void write_figure(yajl_gen json, const char *key, bool exists, double value)
{
    if (exists) {
        json_real(json, key, value);
    } else {
        json_null(json, key);
    }
}

static void write_result(yajl_gen json, const struct sweep *sweep, const struct point *point)
{
    const struct measurement *const measurement = &point->result.measurement;
    const bool has_time = point_has_time(point);

    write_figure(json, "time_us", has_time, point_microseconds(point));
    write_figure(json, "algbw_gb_per_s", has_time, point_algorithm_bandwidth(sweep, point));
    write_figure(json, "busbw_gb_per_s", has_time, point_bus_bandwidth(sweep, point));
    if (point_is_checked(sweep, point)) {
        json_number(json, "wrong", measurement->wrong);
    } else {
        json_null(json, "wrong");
    }
    json_string(json, "status", status_names[measurement->status]);
    json_errata(json, "errata", measurement->errata);
    if (measurement->status != RUN_OK) {
        json_string(json, "cause", measurement->cause.text);
    }
}

void sweep_print_json(const struct sweep_plan *plan)
{
    const struct sweep *const sweep = &plan->sweep;
    bool is_whole[MOST_AXES] = {0};
    yajl_gen json = json_begin();

    for (uint32_t axis = 0; axis < sweep->axis_count; axis++) {
        is_whole[axis] = axis_is_whole(&sweep->axes[axis]);
    }
    json_boolean(json, "ok", sweep_count_failures(sweep) == 0);
    json_array(json, "points");
    for (size_t index = 0; index < sweep->points.count; index++) {
        const struct point *const point = &sweep->points.items[index];
        char *const command = sweep_run_command(plan, point);

        if (!command) {
            cli_out_of_memory();
        }
        json_object(json, NULL);
        write_values(json, sweep, is_whole, point);
        write_result(json, sweep, point);
        json_string(json, "command", command);
        yajl_gen_map_close(json);
        free(command);
    }
    yajl_gen_array_close(json);
    json_end(json);
}

static void say_failure(const struct sweep_plan *plan, const struct point *point)
{
    const struct measurement *const measurement = &point->result.measurement;
    char *const command = sweep_run_command(plan, point);

    cli_say_lines("%s: %s\n  to repeat it: %s", status_names[measurement->status],
                  cli_one_line(measurement->cause.text).text, command ? command : "out of memory");
    free(command);
}

void sweep_say_failures(const struct sweep_plan *plan)
{
    size_t failures = 0;
    size_t holds = 0;

    for (size_t index = 0; index < plan->sweep.points.count; index++) {
        const struct point *const point = &plan->sweep.points.items[index];

        holds += point->result.has_held_moves;
        if (point->result.measurement.status != RUN_OK && failures++ < MOST_FAILURES_SAID) {
            say_failure(plan, point);
        }
    }
    if (failures > MOST_FAILURES_SAID) {
        cli_say("%s more failed; --json has the cause and the command of each",
                grouped(failures - MOST_FAILURES_SAID).text);
    }
    if (holds > 0) {
        cli_say("warning: at %s point%s, a move of the firmware was held back until another had "
                "written what it reads; on a card it may read too early, as with --no-interlock",
                grouped(holds).text, plural(holds));
    }
}
