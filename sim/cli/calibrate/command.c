/* `cclosim calibrate` */
#include "core/machine.h"
#include "core/output.h"
#include "sim/cli/calibrate/options.h"
#include "sim/cli/calibrate/report.h"
#include "sim/cli/cli.h"
#include "sim/cli/progress.h"

enum {
    NAMED_FILES = 4,
    BYTES_FOR_EACH_RANK = 1024 * 1024, /* of a cluster without payload, generously */
};

static void announce(struct workers *workers, const char *stage)
{
    CONTAINER_OF(workers, struct progress, workers)->what = stage;
}

static uint32_t jobs_for(const struct calibrate_values *values, const struct dataset *data)
{
    uint64_t ranks = 1;

    for (size_t index = 0; index < data->trials.count; index++) {
        ranks = max64(ranks, data->trials.items[index].ranks);
    }
    return values->jobs > 0 ? (uint32_t)values->jobs
                            : workers_that_fit(ranks * BYTES_FOR_EACH_RANK);
}

static struct description list_files(const struct word_list *files)
{
    struct description list = {""};

    for (size_t index = 0; index < min64(files->count, NAMED_FILES); index++) {
        line_add(&list, "%s%s", index ? ", " : "", files->words[index]);
    }
    if (files->count > NAMED_FILES) {
        line_add(&list, " and %zu more", files->count - NAMED_FILES);
    }
    return list;
}

static void make_profile(const struct calibrate_values *values,
                         const struct calibrate_report *report, struct profile *profile)
{
    const struct description files = list_files(&values->files);
    const struct score *const held_out = &report->scores.of[SCORE_HELD_OUT];
    struct description description = {""};

    *profile = values->network.timing.loaded;
    profile_take(profile, &report->problem->base, BASIS_ASSUMED, "given on the command line");
    calibration_apply(report->problem, report->calibration, files.text, profile);
    if (held_out->points > 0) {
        line_add(&description, "median error %.1f%% on %zu points held out; ",
                 100 * held_out->median, held_out->points);
    }
    line_add(&description, "%s, fitted to %s", profile->name, files.text);
    profile_set_text(profile->description, description.text);
    profile_set_text(profile->name, "calibrated");
}

/* It closes the file. */
static bool save(const struct calibrate_values *values, const struct calibrate_report *report,
                 struct output_file *file, struct error *error)
{
    struct profile profile;

    make_profile(values, report, &profile);
    if (!profile_write(&profile, file->stream, error)) {
        output_abandon(file);
        return false;
    }
    return output_finish(file, error);
}

/* If the profile cannot be written, the report still has its numbers. */
static enum exit_status hand_over(const struct calibrate_values *values,
                                  struct calibrate_report *report)
{
    struct output_file file;
    struct error error;
    const bool ok = !values->output || (output_open(&file, values->output, &error) &&
                                        save(values, report, &file, &error));

    report->output = ok ? values->output : NULL;
    doubts_find(report->problem, report->calibration, &report->doubts);
    (values->json ? calibrate_print_json : calibrate_print_text)(report);
    cli_flush();
    for (size_t index = 0; index < report->scores.warnings.count; index++) {
        cli_say("warning: %s", report->scores.warnings.items[index].text);
    }
    if (!ok) {
        cli_say("%s", error.text);
    }
    return ok ? EXIT_OK : EXIT_USAGE;
}

static enum exit_status fit(const struct calibrate_values *values, struct problem problem)
{
    struct progress progress = {.workers.count = jobs_for(values, problem.data)};
    struct calibration calibration;
    struct calibrate_report report = {&problem, &calibration, .files = values->files.count};
    enum exit_status status = EXIT_FAILED;
    struct error error;

    problem.workers = &progress.workers;
    problem.announce = announce;
    progress_begin(&progress, "simulations", problem.data->trials.count);
    const bool ok =
        calibrate(&problem, (uint32_t)values->held_out_percent, values->seed, &calibration,
                  &error) &&
        (scores_find(&problem, &calibration, &report.scores) || FAIL(&error, "out of memory"));

    progress_clear(&progress);
    if (ok) {
        status = hand_over(values, &report);
    } else {
        cli_say("%s", error.text);
        status = error_is_lack_of_memory(&error) ? EXIT_NO_ROOM : EXIT_FAILED;
    }
    scores_destroy(&report.scores);
    calibration_destroy(&calibration);
    return status;
}

enum exit_status calibrate_command(int argc, char **argv)
{
    struct calibrate_values values;
    const enum parse_result parsed = calibrate_values_parse(argc, argv, &values);
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;
    struct dataset data = {0};
    struct problem problem;
    struct error error;

    if (parsed == PARSED && calibrate_pose(&values, &data, &problem, &error)) {
        for (size_t index = 0; index < data.notes.count; index++) {
            cli_say("note: %s", data.notes.items[index].text);
        }
        status = fit(&values, problem);
    } else if (parsed == PARSED) {
        cli_say("%s", error.text);
    }
    dataset_destroy(&data);
    calibrate_values_destroy(&values);
    return status;
}
