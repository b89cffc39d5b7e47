#include "core/file.h"

#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/array.h"

enum {
    READ_BYTES = 64 * KIB
};

static bool read_stream(FILE *stream, size_t most_bytes, struct contents *contents)
{
    size_t capacity = 0;

    do {
        if (!array_reserve(&contents->bytes, &capacity, contents->length + READ_BYTES + 1, 1)) {
            return false;
        }
        contents->length += fread(contents->bytes + contents->length, 1, READ_BYTES, stream);
        contents->bytes[contents->length] = '\0';
    } while (!feof(stream) && !ferror(stream) && contents->length <= most_bytes);
    return !ferror(stream);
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

static bool starts_with(const struct contents *contents, const char *mark)
{
    return strncmp(contents->bytes, mark, strlen(mark)) == 0;
}

static bool convert_utf16(const char *path, struct contents *contents, struct error *error)
{
    size_t room = 2 * contents->length;
    char *const converted = calloc(room + 1, 1);
    char *to = converted;
    char *from = contents->bytes;
    size_t left = contents->length;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    const bool can_convert = (intptr_t)converter != -1;
    const bool ok = converted && can_convert && iconv(converter, &from, &left, &to, &room) == 0;

    if (can_convert) {
        iconv_close(converter);
    }
    if (!ok) {
        free(converted);
        return FAIL(error, "%s starts as UTF-16, but cannot be read as that", path);
    }
    free(contents->bytes);
    *contents = (struct contents){converted, (size_t)(to - converted)};
    return true;
}

bool file_decode_text(const char *path, struct contents *contents, struct error *error)
{
    static const char utf8_mark[] = "\xEF\xBB\xBF";
    const bool is_utf16 = starts_with(contents, "\xFF\xFE") || starts_with(contents, "\xFE\xFF");

    if (is_utf16 && !convert_utf16(path, contents, error)) {
        return false;
    }
    if (memchr(contents->bytes, '\0', contents->length)) {
        return FAIL(error, "%s is not text: it has zero bytes. Save it as UTF-8", path);
    }
    const char *from = contents->bytes + (starts_with(contents, utf8_mark) ? strlen(utf8_mark) : 0);
    char *to = contents->bytes;

    for (; *from; from++) {
        if (*from != '\r') {
            *to++ = *from;
        } else if (from[1] != '\n') {
            *to++ = '\n';
        }
    }
    *to = '\0';
    contents->length = (size_t)(to - contents->bytes);
    return true;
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
