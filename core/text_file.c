#include "core/text_file.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

static const char UTF8_MARK[] = "\xEF\xBB\xBF";
static const char FENCE[] = "```";

enum {
    SAMPLED_BYTES = 4096
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

size_t line_at(const char *text, const char *place)
{
    size_t line = 1;

    for (; text < place; text++) {
        line += *text == '\n';
    }
    return line;
}

/* Files that people take for text, or expect to be unpacked. */
static bool check_is_unpacked(const char *path, const char *bytes, struct error *error)
{
    static const char *const kinds[][2] = {
        {"PK\3\4", "a zip archive, as .xlsx, .ods, .npz and .pt files are; unpack it, or save a "
                   "table as CSV"},
        {"\xD0\xCF\x11\xE0", "an Office file, as .xls files are; save it as CSV"},
        {"\x1F\x8B", "compressed with gzip; unpack it"},
        {"\xFD\x37zXZ", "compressed with xz; unpack it"},
        {"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it"},
        {"{\\rtf", "rich text (RTF); save it as plain text"},
    };

    for (size_t index = 0; index < ARRAY_LENGTH(kinds); index++) {
        if (starts_with(bytes, kinds[index][0])) {
            return FAIL(error, "%s is %s", path, kinds[index][1]);
        }
    }
    return true;
}

/*
 * Its name for iconv, or NULL. Without a mark it shows in the zero bytes: all our formats are
 * mostly ASCII, and a stray zero in UTF-8 is no reason to read it otherwise.
 */
static const char *utf16_of(const struct contents *contents)
{
    const size_t units = min64(contents->length, SAMPLED_BYTES) / 2;
    size_t little = 0;
    size_t big = 0;

    if (starts_with(contents->bytes, "\xFF\xFE") || starts_with(contents->bytes, "\xFE\xFF")) {
        return "UTF-16";
    }
    for (const char *unit = contents->bytes; unit < contents->bytes + 2 * units; unit += 2) {
        little += unit[0] && !unit[1];
        big += !unit[0] && unit[1];
    }
    if (2 * max64(little, big) <= units) {
        return NULL;
    }
    return little > big ? "UTF-16LE" : "UTF-16BE";
}

static bool convert(const char *path, const char *encoding, struct contents *contents,
                    struct error *error)
{
    size_t room = contents->length / 2 * 3;
    char *const converted = calloc(room + 1, 1);

    if (!converted) {
        return FAIL(error, "out of memory for %s", path);
    }
    char *to = converted;
    char *from = contents->bytes;
    size_t left = contents->length;
    iconv_t converter = iconv_open("UTF-8", encoding);
    const bool can_convert = (intptr_t)converter != -1;
    const bool ok = can_convert && iconv(converter, &from, &left, &to, &room) == 0;

    if (can_convert) {
        iconv_close(converter);
    }
    free(contents->bytes);
    *contents = (struct contents){converted, (size_t)(to - converted)};
    return ok || FAIL(error, "%s starts as UTF-16, but cannot be read as that from line %zu on",
                      path, line_at(converted, to));
}

/* Files that were joined end to end have a mark each, at the start of a line. */
static void mend_lines(struct contents *text)
{
    char *to = text->bytes;

    for (const char *from = text->bytes; *from;) {
        while (starts_with(from, UTF8_MARK)) {
            from += strlen(UTF8_MARK);
        }
        const size_t length = strcspn(from, "\r\n");

        memmove(to, from, length);
        to += length;
        from += length;
        if (*from) {
            from += from[0] == '\r' && from[1] == '\n' ? 2 : 1;
            *to++ = '\n';
        }
    }
    *to = '\0';
    text->length = (size_t)(to - text->bytes);
}

bool text_decode(const char *path, struct contents *contents, struct error *error)
{
    const char *const encoding = utf16_of(contents);

    if (!check_is_unpacked(path, contents->bytes, error) ||
        (encoding && !convert(path, encoding, contents, error))) {
        return false;
    }
    const char *const zero = memchr(contents->bytes, '\0', contents->length);

    if (zero) {
        return FAIL(error, "%s is not text: it has zero bytes, from line %zu on. Save it as UTF-8",
                    path, line_at(contents->bytes, zero));
    }
    mend_lines(contents);
    return true;
}

bool text_read(const char *path, size_t most_bytes, struct contents *text, struct error *error)
{
    return file_read(path, most_bytes, text, error) && text_decode(path, text, error);
}

static char *next_fence(char *fence)
{
    return strstr(fence + strspn(fence, "`"), FENCE);
}

bool text_unfence(const char *path, struct contents *text, struct error *error)
{
    char *const opening = strstr(text->bytes, FENCE);

    if (!opening) {
        return true;
    }
    char *const closing = next_fence(opening);
    const char *const second = closing ? next_fence(closing) : NULL;
    const char *inside = opening + strspn(opening, "`");
    const size_t language =
        strspn(inside, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ3+ ");

    if (second) {
        return FAIL(error, "%s, line %zu: a second fenced block starts; keep one in a file", path,
                    line_at(text->bytes, second));
    }
    inside += inside[language] == '\n' ? language : 0;
    for (char *before = text->bytes; before < inside; before++) {
        *before = *before == '\n' ? '\n' : ' ';
    }
    if (closing) {
        *closing = '\0';
        text->length = (size_t)(closing - text->bytes);
    }
    return true;
}

bool text_unwrap(const char *path, struct contents *text, struct error *error)
{
    return !starts_with(text->bytes + strspn(text->bytes, " \n"), FENCE) ||
           text_unfence(path, text, error);
}
