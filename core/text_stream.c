#include "core/text_stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/array.h"

struct collector {
    char **text;
    size_t *length;
    size_t capacity;
    bool has_lost_text;
};

static bool append(struct collector *collector, const char *bytes, size_t count)
{
    if (!array_reserve(collector->text, &collector->capacity, *collector->length + count + 1, 1)) {
        collector->has_lost_text = true;
        return false;
    }
    memcpy(*collector->text + *collector->length, bytes, count);
    *collector->length += count;
    (*collector->text)[*collector->length] = '\0';
    return true;
}

static ssize_t take(void *collector, const char *bytes, size_t count)
{
    return append(collector, bytes, count) ? (ssize_t)count : 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is the C library's */
static int start_again(void *cookie, off64_t *offset, int whence)
{
    struct collector *const collector = cookie;

    if (*offset != 0 || whence != SEEK_SET) {
        errno = ESPIPE;
        return -1;
    }
    *collector->length = 0;
    **collector->text = '\0';
    return 0;
}

static int finish(void *cookie)
{
    struct collector *const collector = cookie;
    const bool is_whole = !collector->has_lost_text;

    free(collector);
    return is_whole ? 0 : EOF;
}

FILE *text_stream_open(char **text, size_t *length)
{
    static const cookie_io_functions_t functions = {
        .write = take, .seek = start_again, .close = finish};
    struct collector *const collector = malloc(sizeof *collector);

    *text = NULL;
    *length = 0;
    if (!collector) {
        return NULL;
    }
    *collector = (struct collector){.text = text, .length = length};
    FILE *const stream = append(collector, "", 0) ? fopencookie(collector, "w", functions) : NULL;

    if (!stream) {
        free(collector);
        free(*text);
        *text = NULL;
    }
    return stream;
}
