#include "core/file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_READ_BYTES = 4 * KIB
};

/* What a regular file has left, or 0 for a pipe. */
static size_t known_length(FILE *stream)
{
    struct stat status;
    const off_t place = ftello(stream);
    const bool is_known = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) &&
                          place >= 0 && place < status.st_size;

    return is_known ? (size_t)(status.st_size - place) : 0;
}

/* A length that is known is refused unread, or else allocated once. */
static bool read_stream(FILE *stream, size_t most_bytes, struct contents *contents)
{
    const size_t length = known_length(stream);

    if (length > most_bytes) {
        contents->length = length;
        return true;
    }
    for (size_t wanted = max64(length + 1, FIRST_READ_BYTES);; wanted *= 2) {
        const size_t room = min64(wanted, most_bytes + 1);
        char *const bytes = realloc(contents->bytes, room + 1);

        if (!bytes) {
            return false;
        }
        contents->bytes = bytes;
        contents->length += fread(bytes + contents->length, 1, room - contents->length, stream);
        bytes[contents->length] = '\0';
        if (contents->length < room || contents->length > most_bytes) {
            return !ferror(stream);
        }
    }
}

bool file_read(const char *path, size_t most_bytes, struct contents *contents, struct error *error)
{
    FILE *const stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");

    *contents = (struct contents){0};
    const bool is_read = stream && read_stream(stream, most_bytes, contents);
    const int cause = errno;

    if (stream && stream != stdin) {
        fclose(stream);
    }
    if (is_read && contents->length <= most_bytes) {
        return true;
    }
    free(contents->bytes);
    *contents = (struct contents){0};
    return is_read ? FAIL(error, "%s is longer than the limit of %zu MiB", path, most_bytes / MIB)
                   : FAIL(error, "cannot read %s: %s", path, strerror(cause));
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first;
    struct stat second;

    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *file_behind(const char *input)
{
    return strcmp(input, "-") == 0 && !isatty(STDIN_FILENO) ? "/dev/stdin" : input;
}

bool file_is_same_place(const char *a, const char *b)
{
    char a_folder[PATH_MAX];
    char b_folder[PATH_MAX];

    snprintf(a_folder, sizeof a_folder, "%.*s.", (int)(basename(a) - a), a);
    snprintf(b_folder, sizeof b_folder, "%.*s.", (int)(basename(b) - b), b);
    return file_is_same(a, b) ||
           (strcmp(basename(a), basename(b)) == 0 && file_is_same(a_folder, b_folder));
}
