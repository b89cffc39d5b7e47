#include "sim/cli/picture.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/output.h"
#include "core/text.h"

bool picture_has_room_beside(const char *path)
{
    struct stat status;

    return strcmp(path, "-") != 0 && (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

void picture_name_files(const char *path, struct plot_files *files)
{
    *files = (struct plot_files){.paths = {.picture = path}};
    if (!path) {
        return;
    }
    if (path_has_ending(path, ".png")) {
        files->terminal = PLOT_PNG;
    } else if (path_has_ending(path, ".txt") || strcmp(path, "-") == 0) {
        files->terminal = PLOT_TEXT;
    }
    files->has_known_ending = files->terminal != PLOT_SVG || path_has_ending(path, ".svg");
    if (picture_has_room_beside(path)) {
        snprintf(files->script, sizeof files->script, "%s.gp", path);
        snprintf(files->data, sizeof files->data, "%s.dat", path);
        files->paths.script = files->script;
        files->paths.data = files->data;
    }
}

static bool keep_sources(const struct drawing *drawing, struct plot_script script,
                         const struct picture_paths *paths, struct error *error)
{
    struct output_file file;

    if (!output_open(&file, paths->script, error)) {
        return false;
    }
    script.data_name = paths->data ? basename(paths->data) : NULL;
    gnuplot_write_script(file.stream, drawing, &script);
    if (!output_finish(&file, error)) {
        return false;
    }
    if (!paths->data) {
        return true;
    }
    if (!output_open(&file, paths->data, error)) {
        return false;
    }
    drawing->write_data(file.stream, drawing->subject);
    return output_finish(&file, error);
}

/* It gets no file name, and reads no start-up file. Gives an errno, or 0. */
static int start_gnuplot(FILE *script, int picture, pid_t *child)
{
    char *const arguments[] = {(char[]){"gnuplot"}, (char[]){"--default-settings"}, NULL};
    posix_spawn_file_actions_t actions;
    int failure = ENOMEM;

    posix_spawn_file_actions_init(&actions);
    if (posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, picture, STDOUT_FILENO) == 0) {
        failure = posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ);
    }
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* It reads to the end even if it cannot write, which output_finish will tell. */
static void pass_on(int from, FILE *to)
{
    char bytes[BUFSIZ];

    for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(from, bytes, sizeof bytes))) > 0;) {
        fwrite(bytes, 1, (size_t)count, to);
    }
}

/* The picture passes through a pipe, since gnuplot does not report a write that fails. */
static bool run_gnuplot(FILE *script, FILE *picture, struct error *error)
{
    int ends[2];
    pid_t child = 0;
    int status = 0;

    if (pipe2(ends, O_CLOEXEC) != 0) {
        return FAIL(error, "cannot start gnuplot: %s", strerror(errno));
    }
    const int failure = start_gnuplot(script, ends[1], &child);

    close(ends[1]);
    pass_on(ends[0], picture);
    close(ends[0]);
    if (failure != 0) {
        return FAIL(error, "cannot start gnuplot: %s%s", strerror(failure),
                    failure == ENOMEM ? "" : "; install it (Debian: apt install gnuplot-nox)");
    }
    if (waitpid(child, &status, 0) != child || !WIFEXITED(status) || WEXITSTATUS(status) != 0) {
        return FAIL(error, "gnuplot could not draw the picture");
    }
    return true;
}

static bool draw_from(FILE *script, const char *path, struct error *error)
{
    struct output_file file;

    if (!output_open(&file, path, error)) {
        return false;
    }
    const bool ok = run_gnuplot(script, file.stream, error) && output_finish(&file, error);

    output_abandon(&file);
    return ok;
}

static bool draw(const struct drawing *drawing, const struct plot_script *script, const char *path,
                 struct error *error)
{
    FILE *const source = tmpfile();

    if (!source) {
        return FAIL(error, "cannot write a temporary file: %s", strerror(errno));
    }
    gnuplot_write_script(source, drawing, script);
    int failure = output_flush(source);

    if (!failure && fseek(source, 0, SEEK_SET) != 0) {
        failure = errno;
    }
    const bool ok = failure ? FAIL(error, "cannot write a temporary file: %s", strerror(failure))
                            : draw_from(source, path, error);

    fclose(source);
    return ok;
}

bool picture_write(const struct drawing *drawing, enum plot_terminal terminal, const char *title,
                   const struct picture_paths *paths, struct error *error)
{
    const struct plot_script script = {.terminal = terminal, .title = title};
    struct error cause;

    if (paths->script && !keep_sources(drawing, script, paths, error)) {
        return false;
    }
    if (!paths->picture || draw(drawing, &script, paths->picture, &cause)) {
        return true;
    }
    if (!paths->script) {
        return FAIL(error, "%s", cause.text);
    }
    return FAIL(error, "%s; the script %s and its data are kept", cause.text, paths->script);
}
