#include "core/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct path {
    char text[PATH_MAX + 64];
};

sigset_t output_hold_signals(void)
{
    sigset_t all;
    sigset_t former;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &former);
    return former;
}

void output_release_signals(const sigset_t *former)
{
    pthread_sigmask(SIG_SETMASK, former, NULL);
}

static struct path beside(const char *path, const char *name)
{
    struct path result;

    snprintf(result.text, sizeof result.text, "%.*s%s", (int)(basename(path) - path), path, name);
    return result;
}

/* It does not contain the final name, which may be as long as a name can be. */
static struct path temporary_beside(const char *path)
{
    struct timespec now;
    char name[64];

    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(name, sizeof name, ".cclosim-%d-%ld.part", gettid(), now.tv_nsec);
    return beside(path, name);
}

/* For file systems without O_TMPFILE, such as NFS. */
static int open_and_unlink(const char *path)
{
    const struct path temporary = temporary_beside(path);
    const sigset_t former = output_hold_signals();
    const int descriptor = open(temporary.text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);

    if (descriptor >= 0) {
        unlink(temporary.text);
    }
    output_release_signals(&former);
    return descriptor;
}

static FILE *stream_of(int descriptor, const char *mode)
{
    FILE *const stream = descriptor < 0 ? NULL : fdopen(descriptor, mode);

    if (descriptor >= 0 && !stream) {
        close(descriptor);
        errno = ENOMEM;
    }
    return stream;
}

FILE *output_open_scratch(const char *path)
{
    int descriptor = open(beside(path, ".").text, O_RDWR | O_TMPFILE | O_CLOEXEC, DEFFILEMODE);

    if (descriptor < 0) {
        descriptor = open_and_unlink(path);
    }
    return stream_of(descriptor, "w+");
}

/* Beside the file that a link leads to, so that the link stays. */
static FILE *open_nameless(struct output_file *file)
{
    file->path = realpath(file->name, NULL);
    if (!file->path && errno == ENOENT && file->name[0]) {
        file->path = strdup(file->name);
    }
    return file->path ? output_open_scratch(file->path) : NULL;
}

bool output_open(struct output_file *file, const char *path, struct error *error)
{
    struct stat status;

    *file = (struct output_file){.name = path};
    if (strcmp(path, "-") == 0) {
        file->stream = stdout;
    } else if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        file->stream = fopen(path, "we");
    } else {
        file->stream = open_nameless(file);
    }
    if (!file->stream) {
        error_set(error, "cannot write %s: %s", path, strerror(errno));
        output_abandon(file);
        return false;
    }
    return true;
}

/* To open a pipe would wait for its reader, and to close it would end the reading. */
bool output_is_possible(const char *path, struct error *error)
{
    struct stat status;
    struct output_file file;

    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
        return true;
    }
    const bool ok = output_open(&file, path, error);

    output_abandon(&file);
    return ok;
}

static bool is_from_writing(int cause)
{
    return cause == ENOSPC || cause == EDQUOT || cause == EFBIG || cause == EPIPE || cause == EBADF;
}

/* A stream remembers that a write has failed, but not why, and errno may have changed since. */
int output_flush(FILE *stream)
{
    if (fflush(stream) != 0) {
        return errno;
    }
    if (!ferror(stream)) {
        return 0;
    }
    return is_from_writing(errno) ? errno : EIO;
}

int output_copy(FILE *from, FILE *to)
{
    char bytes[BUFSIZ];

    while (!feof(from) && !ferror(from) && !ferror(to)) {
        fwrite(bytes, 1, fread(bytes, 1, sizeof bytes, from), to);
    }
    return ferror(from) ? EIO : output_flush(to);
}

static int close_after(int failure, FILE *stream)
{
    return fclose(stream) != 0 && !failure ? errno : failure;
}

static FILE *create_like(FILE *model, const char *name)
{
    struct stat status;
    const int descriptor =
        fstat(fileno(model), &status) == 0
            ? open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status.st_mode & ACCESSPERMS)
            : -1;

    return stream_of(descriptor, "w");
}

/* A file that has had a name and lost it cannot get another, so it is copied. */
static int give_name(FILE *stream, const char *name)
{
    char own_path[32];

    snprintf(own_path, sizeof own_path, "/proc/self/fd/%d", fileno(stream));
    if (linkat(AT_FDCWD, own_path, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0) {
        return 0;
    }
    FILE *const copy = fseek(stream, 0, SEEK_SET) == 0 ? create_like(stream, name) : NULL;

    return copy ? close_after(output_copy(stream, copy), copy) : errno;
}

/* The new file has the mode of the one that it replaces, whatever the umask took from a copy. */
static int take_place(const char *temporary, const struct output_file *file)
{
    struct stat earlier;

    if (file->spares_earlier && link(temporary, file->path) == 0) {
        return 0;
    }
    if (stat(file->path, &earlier) == 0) {
        if (file->spares_earlier) {
            return EEXIST;
        }
        chmod(temporary, earlier.st_mode & ACCESSPERMS);
    }
    return rename(temporary, file->path) == 0 ? 0 : errno;
}

static int publish_and_close(const struct output_file *file)
{
    const struct path temporary = temporary_beside(file->path);
    const sigset_t former = output_hold_signals();
    struct stat earlier;

    /* Before it has a name, so that a private file's successor is never open to others. */
    if (stat(file->path, &earlier) == 0) {
        fchmod(fileno(file->stream), earlier.st_mode & ACCESSPERMS);
    }
    int failure = close_after(give_name(file->stream, temporary.text), file->stream);

    if (!failure) {
        failure = take_place(temporary.text, file);
    }
    unlink(temporary.text);
    output_release_signals(&former);
    return failure;
}

bool output_finish(struct output_file *file, struct error *error)
{
    int failure = output_flush(file->stream);

    if (!failure && file->stream != stdout) {
        failure = file->path ? publish_and_close(file) : close_after(0, file->stream);
        file->stream = NULL;
    }
    if (failure) {
        error_set(error, "cannot write %s: %s", file->name, strerror(failure));
    }
    output_abandon(file);
    return !failure;
}

void output_abandon(struct output_file *file)
{
    if (file->stream && file->stream != stdout) {
        fclose(file->stream);
    }
    free(file->path);
    *file = (struct output_file){0};
}
