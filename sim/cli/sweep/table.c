/* The table of nccl-tests, after a column for each other axis that varies. */
#include <inttypes.h>
#include <string.h>

#include "sim/cli/cli.h"
#include "sim/cli/sweep/report.h"
#include "sim/explain/blame.h"
#include "sim/sweep/facets.h"

#define ROW_FORMAT "%11s  %11s  %8s  %6s  %5s  %11s  %7s  %7s  %7s"

struct table {
    const struct sweep *sweep;
    int widths[MOST_AXES]; /* 0 where an axis has no column of its own */
    errata_set errata;     /* of the rows so far */
};

static void fit_columns(struct table *table)
{
    const struct sweep *const sweep = table->sweep;

    for (uint32_t index = 0; index < sweep->axis_count; index++) {
        const struct sweep_axis *const axis = &sweep->axes[index];
        size_t width = strlen(axis->name);

        for (size_t value = 0; value < axis->values.count; value++) {
            width = max64(width, strlen(axis->values.items[value]));
        }
        if (index != AXIS_TYPE && index != AXIS_FUNC && index != AXIS_ROOT &&
            sweep_varies(sweep, index)) {
            table->widths[index] = (int)width;
        }
    }
}

static void print_cell(const char *text, int width)
{
    if (width > 0) {
        printf("%*s", width + 1 - (int)strlen(text), "");
        cli_print_plainly(text);
        putchar(' ');
    }
}

static void print_heading(const struct table *table)
{
    const struct sweep *const sweep = table->sweep;
    struct facets common = facets_in_common(sweep);

    common.has[FACET_SIZE] = false;
    printf("# cclosim sweep%s", facets_are_empty(&common) ? "" : ": ");
    cli_print_plainly(point_name(sweep, &common, sweep->points.items).text);
    printf("\n#\n#");
    for (uint32_t axis = 0; axis < sweep->axis_count; axis++) {
        print_cell(sweep->axes[axis].name, table->widths[axis]);
    }
    printf(ROW_FORMAT "\n#", "size", "count", "type", "redop", "root", "time", "algbw", "busbw",
           "#wrong");
    for (uint32_t axis = 0; axis < sweep->axis_count; axis++) {
        print_cell("", table->widths[axis]);
    }
    printf("%11s  %11s  %23s  %11s  %7s  %7s\n", "(B)", "(elements)", "", "(us)", "(GB/s)",
           "(GB/s)");
}

static struct short_text whole(uint64_t number)
{
    struct short_text text;

    snprintf(text.text, sizeof text.text, "%" PRIu64, number);
    return text;
}

static struct short_text figure(const struct point *point, double number)
{
    struct short_text text = {"N/A"};

    if (point_has_time(point)) {
        snprintf(text.text, sizeof text.text, "%.2f", number);
    }
    return text;
}

static void print_row(struct table *table, const struct point *point)
{
    const struct sweep *const sweep = table->sweep;
    const struct series *const series = series_of(sweep, point);
    const struct measurement *const measurement = &point->result.measurement;
    const enum operation operation = series->call.operation;
    const bool uses_root = is_collective(operation) && has_root(operation);

    putchar(' ');
    for (uint32_t axis = 0; axis < sweep->axis_count; axis++) {
        print_cell(point_value(sweep, point, axis, &(struct short_text){""}), table->widths[axis]);
    }
    printf(ROW_FORMAT, whole(point_bytes(sweep, point)).text, whole(point->count).text,
           series_value(sweep, series, AXIS_TYPE),
           has_reduction(operation) ? series_value(sweep, series, AXIS_FUNC) : "none",
           uses_root ? series_value(sweep, series, AXIS_ROOT) : "-1",
           figure(point, point_microseconds(point)).text,
           figure(point, point_algorithm_bandwidth(sweep, point)).text,
           figure(point, point_bus_bandwidth(sweep, point)).text,
           point_is_checked(sweep, point) ? whole(measurement->wrong).text : "N/A");
    printf("%s%s%s\n", measurement->errata ? " *" : "", measurement->status == RUN_OK ? "" : " ",
           measurement->status == RUN_OK ? "" : status_names[measurement->status]);
    table->errata |= measurement->errata;
}

static void print_footing(const struct table *table)
{
    const struct sweep *const sweep = table->sweep;
    const size_t failures = sweep_count_failures(sweep);
    double sum = 0;
    size_t timed = 0;

    for (size_t index = 0; index < sweep->points.count; index++) {
        if (point_has_time(&sweep->points.items[index])) {
            sum += point_bus_bandwidth(sweep, &sweep->points.items[index]);
            timed++;
        }
    }
    printf("#\n# Failed points     : %zu %s\n", failures, failures == 0 ? "OK" : "FAILED");
    printf("# Avg bus bandwidth : %.2f\n", timed > 0 ? sum / (double)timed : 0);
    if (table->errata) {
        printf("# * real cards would fail here; see `cclosim errata NAME` for %s\n",
               errata_list(table->errata, ", ").text);
    }
}

void sweep_print_table(const struct sweep *sweep)
{
    const bool has_long_series = sweep->points.count > sweep->series.count;
    struct table table = {.sweep = sweep};

    fit_columns(&table);
    print_heading(&table);
    for (size_t index = 0; index < sweep->points.count; index++) {
        const struct point *const point = &sweep->points.items[index];

        if (has_long_series && index > 0 && point->series != point[-1].series) {
            puts("#");
        }
        print_row(&table, point);
    }
    print_footing(&table);
}
