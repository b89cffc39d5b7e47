#include "sim/cli/export_picture.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/file.h"

static const char *base_name(const char *path)
{
    const char *const slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

static bool keep_sources(const struct plot *plot, struct plot_script script,
                         const struct picture_paths *paths, struct error *error)
{
    struct output_file file;

    if (!output_open(&file, paths->script, error)) {
        return false;
    }
    script.data_name = paths->data ? base_name(paths->data) : NULL;
    plot_write_script(file.stream, plot, &script);
    if (!output_finish(&file, error)) {
        return false;
    }
    if (!paths->data) {
        return true;
    }
    if (!output_open(&file, paths->data, error)) {
        return false;
    }
    plot_write_data(file.stream, plot);
    return output_finish(&file, error);
}

/* It gets no file name, and reads no start-up file. */
static bool run_gnuplot(FILE *script, FILE *picture, struct error *error)
{
    char *const arguments[] = {(char[]){"gnuplot"}, (char[]){"--default-settings"}, NULL};
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = 0;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(picture), STDOUT_FILENO);
    const int failure = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);

    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) {
        return FAIL(error, "cannot start gnuplot: %s; install it (Debian: apt install gnuplot-nox)",
                    strerror(failure));
    }
    if (waitpid(child, &status, 0) != child || !WIFEXITED(status) || WEXITSTATUS(status) != 0) {
        return FAIL(error, "gnuplot could not draw the picture");
    }
    return true;
}

static bool copy_out(FILE *picture, const char *path, struct error *error)
{
    struct output_file file;
    char bytes[BUFSIZ];

    if (!output_open(&file, path, error)) {
        return false;
    }
    rewind(picture);
    for (size_t count = 0; (count = fread(bytes, 1, sizeof bytes, picture)) > 0;) {
        fwrite(bytes, 1, count, file.stream);
    }
    return output_finish(&file, error);
}

/* The picture passes through us, since gnuplot does not report a write that fails. */
static bool draw(const struct plot *plot, const struct plot_script *script, const char *path,
                 struct error *error)
{
    FILE *const source = tmpfile();
    FILE *const picture = tmpfile();
    bool ok = source && picture;

    if (ok) {
        plot_write_script(source, plot, script);
        ok = fseek(source, 0, SEEK_SET) == 0 && !ferror(source);
    }
    if (!ok) {
        error_set(error, "cannot write a temporary file: %s", strerror(errno));
    }
    ok = ok && run_gnuplot(source, picture, error) && copy_out(picture, path, error);
    if (source) {
        fclose(source);
    }
    if (picture) {
        fclose(picture);
    }
    return ok;
}

bool export_picture(const struct plot *plot, enum plot_terminal terminal, const char *trace_path,
                    const struct picture_paths *paths, struct error *error)
{
    struct description title = {""};
    const struct plot_script script = {.terminal = terminal, .title = title.text};
    struct error cause;

    line_add(&title, "Sequence numbers and rx buffers: %s", base_name(trace_path));
    if (paths->script && !keep_sources(plot, script, paths, error)) {
        return false;
    }
    if (!paths->picture || draw(plot, &script, paths->picture, &cause)) {
        return true;
    }
    if (!paths->script) {
        return FAIL(error, "%s", cause.text);
    }
    return FAIL(error, "%s; the script %s and its data are kept", cause.text, paths->script);
}
