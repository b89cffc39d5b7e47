#include "sim/cli/sweep/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/file.h"
#include "core/output.h"
#include "sim/cli/cli.h"
#include "sim/cli/fingerprint.h"
#include "sim/cli/picture.h"
#include "sim/sweep/csv.h"
#include "sim/sweep/plot.h"

/* One --plot. */
struct plot_request {
    char kind[64]; /* empty if it was not given */
    struct plot_files files;
};

/* A name such as "./a=b.svg" or "Run=1.svg" has no kind. */
static void read_request(const char *word, struct plot_request *request)
{
    const size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyz_-");
    const bool has_kind = length > 0 && word[length] == '=';

    snprintf(request->kind, sizeof request->kind, "%.*s", has_kind ? (int)length : 0, word);
    for (char *hyphen = request->kind; (hyphen = strchr(hyphen, '-'));) {
        *hyphen = '_';
    }
    picture_name_files(has_kind ? word + length + 1 : word, &request->files);
}

static bool make_plot(const struct sweep_plan *plan, const struct plot_request *request,
                      struct sweep_plot *plot, struct error *error)
{
    struct error cause;

    return sweep_plot_make(plot, &plan->sweep, request->kind[0] ? request->kind : NULL, &cause) ||
           FAIL(error, "--plot %s: %s", request->files.paths.picture, cause.text);
}

static bool check_plot(const struct sweep_plan *plan, const struct plot_request *request,
                       struct error *error)
{
    const char *const path = request->files.paths.picture;
    struct sweep_plot plot;

    if (!request->files.has_known_ending) {
        return FAIL(error, "--plot %s does not end in .svg, .png or .txt, and is not -", path);
    }
    if (strcmp(path, "-") == 0 && (plan->json || sweep_prints_csv(plan))) {
        return FAIL(error, "--plot - would mix with the %s on stdout", plan->json ? "JSON" : "CSV");
    }
    const bool ok = make_plot(plan, request, &plot, error);

    free(plot.marks.items);
    return ok;
}

bool sweep_files_check_inputs(const struct sweep_plan *plan, struct error *error)
{
    for (uint32_t index = 0; index < plan->sweep.axis_count; index++) {
        const struct sweep_axis *const axis = &plan->sweep.axes[index];

        for (size_t value = 0; axis->kind == AXIS_FILES && value < axis->values.count; value++) {
            const char *const path = axis->values.items[value];
            struct stat status;

            if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode) &&
                                           !S_ISDIR(status.st_mode))) {
                return FAIL(error, "--%s %s is read more than once, so it must be a regular file",
                            axis->option, path);
            }
        }
    }
    return true;
}

static bool names_this_file(const char *word, const char *written)
{
    char path[PATH_MAX];

    return word_names_file(word, path) && file_is_same(path, written);
}

static bool is_input(const struct sweep_plan *plan, const char *written)
{
    bool is_read = false;

    for (uint32_t index = 0; index < plan->sweep.axis_count; index++) {
        const struct sweep_axis *const axis = &plan->sweep.axes[index];

        for (size_t value = 0; axis->kind == AXIS_FILES && value < axis->values.count; value++) {
            is_read |= names_this_file(axis->values.items[value], written);
        }
    }
    for (int index = 0; index < plan->others.count; index++) {
        is_read |= names_this_file(plan->others.each[index], written);
    }
    return is_read;
}

/* The outputs that have been checked. */
struct claims {
    ARRAY_OF(const char *) paths;
};

/* The path may be NULL. */
static bool claim(const struct sweep_plan *plan, struct claims *claims, const char *path,
                  struct error *error)
{
    if (!path) {
        return true;
    }
    if (!path[0]) {
        return FAIL(error, "the name of a file is empty");
    }
    if (is_input(plan, path)) {
        return FAIL(error, "%s is an input, and would be written over", path);
    }
    for (size_t index = 0; picture_has_room_beside(path) && index < claims->paths.count; index++) {
        if (file_is_same_place(path, claims->paths.items[index])) {
            return FAIL(error, "%s would be written twice", path);
        }
    }
    return output_is_possible(path, error) &&
           (ARRAY_ADD(&claims->paths, path) || FAIL(error, "out of memory"));
}

static bool claim_all(const struct sweep_plan *plan, struct plot_request *requests,
                      struct error *error)
{
    struct claims claims = {0};
    char journal[PATH_MAX];
    bool ok = claim(plan, &claims, plan->csv_path, error);

    for (size_t index = 0; ok && index < plan->plots.count; index++) {
        const struct picture_paths *const paths = &requests[index].files.paths;

        read_request(plan->plots.words[index], &requests[index]);
        ok = check_plot(plan, &requests[index], error) &&
             claim(plan, &claims, paths->picture, error) &&
             claim(plan, &claims, paths->script, error) && claim(plan, &claims, paths->data, error);
    }
    ok = ok && (!sweep_files_name_journal(plan, journal) || claim(plan, &claims, journal, error));
    free(claims.paths.items);
    return ok;
}

bool sweep_files_check_outputs(const struct sweep_plan *plan, struct error *error)
{
    if (plan->json && sweep_prints_csv(plan)) {
        return FAIL(error, "--csv - would mix with the JSON on stdout");
    }
    if (plan->journal_path && strcmp(plan->journal_path, "-") == 0) {
        return FAIL(error, "--journal needs a file");
    }
    struct plot_request *const requests = calloc(plan->plots.count + 1, sizeof *requests);
    const bool ok = requests ? claim_all(plan, requests, error) : FAIL(error, "out of memory");

    free(requests);
    return ok;
}

static bool name_journal_beside(const char *output, char path[PATH_MAX])
{
    return output && picture_has_room_beside(output) &&
           snprintf(path, PATH_MAX, "%s.journal", output) < PATH_MAX;
}

bool sweep_files_name_journal(const struct sweep_plan *plan, char path[PATH_MAX])
{
    if (plan->journal_path) {
        snprintf(path, PATH_MAX, "%s", plan->journal_path);
        return true;
    }
    bool is_named = name_journal_beside(plan->csv_path, path);

    for (size_t index = 0; !is_named && index < plan->plots.count; index++) {
        struct plot_request request;

        read_request(plan->plots.words[index], &request);
        is_named = name_journal_beside(request.files.paths.picture, path);
    }
    return is_named;
}

static bool write_csv(const struct sweep_plan *plan, struct error *error)
{
    struct output_file file;

    if (!output_open(&file, plan->csv_path, error)) {
        return false;
    }
    sweep_write_csv(&plan->sweep, file.stream);
    return output_finish(&file, error);
}

static bool write_plot(const struct sweep_plan *plan, const struct plot_request *request,
                       struct error *error)
{
    const struct sweep *const sweep = &plan->sweep;
    const struct facets common = facets_in_common(sweep);
    const struct description title = point_name(sweep, &common, sweep->points.items);
    struct sweep_plot plot;
    bool ok = make_plot(plan, request, &plot, error);

    if (ok) {
        const struct drawing drawing = sweep_plot_drawing(&plot);

        ok = picture_write(&drawing, request->files.terminal,
                           plan->title ? plan->title : title.text, &request->files.paths, error);
    }
    free(plot.marks.items);
    return ok;
}

static bool goes_to(const char *path, enum destination destination)
{
    return path && (strcmp(path, "-") == 0) == (destination == TO_STDOUT);
}

bool sweep_files_write(const struct sweep_plan *plan, enum destination destination)
{
    struct error error;
    bool ok = true;

    if (goes_to(plan->csv_path, destination) && !write_csv(plan, &error)) {
        cli_say("%s", error.text);
        ok = false;
    }
    for (size_t index = 0; index < plan->plots.count; index++) {
        struct plot_request request;

        read_request(plan->plots.words[index], &request);
        if (goes_to(request.files.paths.picture, destination) &&
            !write_plot(plan, &request, &error)) {
            cli_say("%s", error.text);
            ok = false;
        }
    }
    return ok;
}
