#include "core/text.h"
#include "sim/cli/calibrate/report.h"
#include "sim/cli/cli.h"

enum {
    SHOWN_OUTLIERS = 5
};

static void print_data(const struct calibrate_report *report)
{
    const struct dataset *const data = report->problem->data;
    const size_t failed = data->omitted[OMITTED_FAILED];
    const size_t untimed = data->omitted[OMITTED_NO_TIME];

    printf("%s measurement%s in %zu file%s: %s point%s of %s call%s\n",
           grouped(data->readings.count).text, plural(data->readings.count), report->files,
           plural(report->files), grouped(data->points.count).text, plural(data->points.count),
           grouped(data->trials.count).text, plural(data->trials.count));
    if (failed > 0) {
        printf("left out: %s row%s that failed\n", grouped(failed).text, plural(failed));
    }
    if (untimed > 0) {
        printf("left out: %s row%s with no time\n", grouped(untimed).text, plural(untimed));
    }
}

static void print_list(const char *label, const number_list *list)
{
    for (size_t index = 0; index < list->count; index++) {
        printf("%s%s", index == 0 ? label : "; ", grouped(list->items[index]).text);
    }
    printf("%s", list->count > 0 ? "\n" : "");
}

static void print_scores(const struct calibrate_report *report)
{
    static const char *const labels[SCORE_KIND_COUNT] = {"held out", "  their sizes",
                                                         "  their rank counts", "all, as fitted",
                                                         "all, before the fit"};
    const struct holdout *const holdout = &report->calibration->holdout;

    print_list("sizes held out, in bytes of the count: ", &holdout->sizes);
    print_list("rank counts held out: ", &holdout->ranks);
    printf("\n%-20s %7s %8s %8s %8s\n", "error", "points", "median", "mean", "worst");
    for (enum score_kind kind = 0; kind < SCORE_KIND_COUNT; kind++) {
        const struct score *const score = &report->scores.of[kind];

        if (score->points > 0) {
            printf("%-20s %7s %7.1f%% %7.1f%% %7.1f%%\n", labels[kind], grouped(score->points).text,
                   100 * score->median, 100 * score->mean, 100 * score->worst);
        }
    }
    if (holdout->trials > 0 && report->problem->count > 0) {
        printf("\nThe numbers below were then fitted again, to all points.\n");
    }
}

static void print_number(const struct calibrate_report *report, size_t index)
{
    const struct unknown *const unknown = &report->problem->unknowns[index];
    const struct assessment *const assessment = &report->calibration->assessments[index];
    const uint64_t value = report->calibration->fit.values.of[index];

    printf("%-27s %10s %10s  ", unknown->kind->name, grouped(unknown->base).text,
           grouped(value).text);
    if (assessment->certainty == CERTAINTY_DETERMINED) {
        const struct interval interval = interval_of((double)value, assessment);

        printf("%s to %s", grouped((uint64_t)interval.least).text,
               grouped((uint64_t)interval.most).text);
    } else {
        printf("%s", certainty_names[assessment->certainty]);
    }
    printf("%s\n", unknown_has(unknown, TRAIT_HOST_OVERHEAD) ? " (not part of the profile)" : "");
}

static void print_doubt(const struct doubt *doubt)
{
    printf("  %s\n", doubt->finding.text);
    for (size_t index = 0; index < doubt->remedy_count; index++) {
        printf("    - %s\n", doubt->remedies[index]);
    }
}

static void print_outliers(const struct calibrate_report *report)
{
    const struct dataset *const data = report->problem->data;
    const size_t count = report->scores.outliers.count;

    if (count > 0) {
        printf("\n%s outlier%s, which counted little:\n", grouped(count).text, plural(count));
    }
    for (size_t place = 0; place < min64(count, SHOWN_OUTLIERS); place++) {
        const size_t index = report->scores.outliers.items[place];
        const struct point *const point = &data->points.items[index];
        const struct trial *const trial = &data->trials.items[point->trial];

        printf("  ");
        cli_print_plainly(point->path);
        printf(":%zu: %s of %s on %u rank%s took %.3f us, and is predicted to take %.3f\n",
               point->line, job_call_name(&trial->call), grouped(trial->call.count).text,
               trial->ranks, plural(trial->ranks), point->ns / 1000,
               report->calibration->fit.ns[index] / 1000);
    }
    if (count > SHOWN_OUTLIERS) {
        printf("  --json lists the others\n");
    }
}

void calibrate_print_text(const struct calibrate_report *report)
{
    print_data(report);
    print_scores(report);
    if (report->problem->count > 0) {
        printf("\n%-27s %10s %10s  %s\n", "number", "before", "fitted", "95% interval");
    }
    for (size_t index = 0; index < report->problem->count; index++) {
        print_number(report, index);
    }
    if (report->doubts.count > 0) {
        printf("\nwhat the data cannot determine, and what would settle it:\n");
    }
    for (size_t index = 0; index < report->doubts.count; index++) {
        print_doubt(&report->doubts.each[index]);
    }
    print_outliers(report);
    if (report->output) {
        printf("\nwrote ");
        cli_print_plainly(report->output);
        printf("\n");
    }
}
