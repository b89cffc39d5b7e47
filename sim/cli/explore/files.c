#include "sim/cli/explore/files.h"
#include "core/output.h"
#include "core/text_stream.h"
#include "sim/cli/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/file.h"
#include "sim/algorithm/loaded.h"
#include "sim/engines.h"

enum {
    MOST_NAMESAKES = 10000,
    LONGEST_FILE_NAME = 100,
};

static bool refuse_folder(const char *folder, int cause, struct error *error)
{
    return FAIL(error, "cannot put scenarios in %.300s: %s; choose a folder with --output", folder,
                strerror(cause));
}

bool explore_check_folder(const char *folder, struct error *error)
{
    char copy[PATH_MAX - LONGEST_FILE_NAME];
    struct stat status;

    if (snprintf(copy, sizeof copy, "%s", folder) >= (int)sizeof copy) {
        return refuse_folder(folder, ENAMETOOLONG, error);
    }
    const bool is_missing = lstat(folder, &status) != 0 && errno == ENOENT;
    const char *const holder = is_missing ? dirname(copy) : folder;

    if (stat(holder, &status) == 0 && !S_ISDIR(status.st_mode)) {
        return refuse_folder(folder, ENOTDIR, error);
    }
    return access(holder, W_OK | X_OK) == 0 || refuse_folder(folder, errno, error);
}

static bool make_text(struct handout *handout, const struct group *group,
                      const struct example *example, struct error *error)
{
    struct scenario scenario = example->scenario;
    struct error title;
    size_t length = 0;
    FILE *const out = text_stream_open(&handout->text, &length);

    if (!out) {
        return FAIL(error, "out of memory");
    }
    error_set(&title, "%s: %s", status_names[group->cause.status], group->cause.name);
    scenario.title = title.text;
    const bool ok = scenario_write(&scenario, out, error);

    if (fclose(out) != 0 || !ok) {
        free(handout->text);
        handout->text = NULL;
        return ok && FAIL(error, "out of memory");
    }
    return true;
}

static bool has_text(const char *path, const char *text)
{
    struct stat status;
    struct contents contents;
    struct error error;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !file_read(path, strlen(text), &contents, &error)) {
        return false;
    }
    const bool is_same = strcmp(contents.bytes, text) == 0;

    free(contents.bytes);
    return is_same;
}

static bool write_new(const char *path, const char *text, struct error *error)
{
    struct output_file file;

    if (!output_open(&file, path, error)) {
        return false;
    }
    file.spares_earlier = true;
    fputs(text, file.stream);
    return output_finish(&file, error);
}

static bool exists(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0;
}

/* A path that began with a hyphen would be taken for an option. */
static void name_file(char path[PATH_MAX], const char *folder, const struct cause *cause,
                      uint32_t number)
{
    char ending[16] = "";

    if (number > 1) {
        snprintf(ending, sizeof ending, "-%u", number);
    }
    snprintf(path, PATH_MAX, "%s%s%s%s-%s%s.yaml", folder[0] == '-' ? "./" : "", folder,
             folder[strlen(folder) - 1] == '/' ? "" : "/", status_names[cause->status], cause->name,
             ending);
}

/* The same search finds its own files again, and so names the same ones. */
static bool store(char path[PATH_MAX], const char *folder, const struct cause *cause,
                  const char *text, struct error *error)
{
    if (mkdir(folder, ACCESSPERMS) != 0 && errno != EEXIST) {
        return refuse_folder(folder, errno, error);
    }
    for (uint32_t number = 1; number <= MOST_NAMESAKES; number++) {
        name_file(path, folder, cause, number);
        if (!exists(path) && write_new(path, text, error)) {
            return true;
        }
        if (!exists(path)) { /* or else another search has taken the name meanwhile */
            return false;
        }
        if (has_text(path, text)) {
            return true;
        }
    }
    return refuse_folder(folder, EEXIST, error);
}

static bool fails_alike(const char *path, const struct conditions *conditions,
                        const struct cause *cause, struct error *error)
{
    struct scenario scenario;
    struct attempt attempt;
    const bool has_run =
        scenario_read(path, &scenario, error) &&
        (attempt_scenario(&scenario, conditions, &attempt, NULL) || FAIL(error, "out of memory"));

    scenario_destroy(&scenario);
    return has_run && ((attempt.has_failed && cause_is_same(&attempt.cause, cause)) ||
                       FAIL(error, "%.300s does not fail as its example did", path));
}

static void write_conditions(FILE *out, const struct conditions *conditions)
{
    const struct strictness *const strictness = &conditions->strictness;
    const char *separator = " --ignore-errata ";

    if (conditions->algorithm) {
        fputs(" --algorithm=", out);
        cli_write_for_shell(out, conditions->algorithm->path);
    }
    fputs(conditions->no_payload ? " --no-payload" : "", out);
    fputs(strictness->fails_on_findings ? " --fail-on-findings" : "", out);
    fputs(strictness->fails_on_errata ? " --fail-on-errata" : "", out);
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(strictness->ignored, erratum)) {
            fprintf(out, "%s%s", separator, errata[erratum].name);
            separator = ",";
        }
    }
}

static void write_firmwares(FILE *out, const struct firmwares *firmwares, uint32_t ranks)
{
    struct firmware_use use;

    for (size_t index = 0; firmwares_use_of(firmwares, ranks, index, &use); index++) {
        if (index == 0 && use.firmware->manner.patience != ENGINE_DEFAULT_PATIENCE) {
            fprintf(out, " --patience %" PRIu64, use.firmware->manner.patience);
        }
        fputs(index == 0 && use.firmware->manner.lacks_interlock ? " --no-interlock" : "", out);
        fputs(" --firmware ", out);
        cli_write_for_shell(out, use.firmware->image.path);
        if (memchr(use.ranks.has, false, ranks)) {
            fputc(':', out);
            write_ranks(&use.ranks, ranks, out);
        }
    }
}

static bool make_command(struct handout *handout, const struct conditions *conditions,
                         uint32_t ranks)
{
    size_t length = 0;
    FILE *const out = text_stream_open(&handout->command, &length);

    if (!out) {
        return false;
    }
    fputs("cclosim run ", out);
    cli_write_for_shell(out, handout->path);
    write_firmwares(out, engines_firmwares(conditions->engines), ranks);
    write_conditions(out, conditions);
    return fclose(out) == 0;
}

bool handout_make(struct handout *handout, const char *folder, const struct conditions *conditions,
                  const struct group *group, const struct example *example, struct error *error)
{
    char path[PATH_MAX];

    if (!make_text(handout, group, example, error) ||
        !store(path, folder, &group->cause, handout->text, error)) {
        return false;
    }
    handout->path = strdup(path);
    if (!handout->path) {
        return FAIL(error, "out of memory");
    }
    if (!fails_alike(path, conditions, &group->cause, error)) {
        return false;
    }
    /* The command has --fail-on-findings only if the failure needs it. */
    struct conditions lenient = *conditions;

    lenient.strictness.fails_on_findings = false;
    if (conditions->strictness.fails_on_findings &&
        fails_alike(path, &lenient, &group->cause, error)) {
        conditions = &lenient;
    }
    return make_command(handout, conditions, example->scenario.ranks) ||
           FAIL(error, "out of memory");
}

void handout_destroy(struct handout *handout)
{
    free(handout->text);
    free(handout->path);
    free(handout->command);
}
