#include "traces/line.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"

enum {
    ESCAPE_BYTES = 4
};

/* Writes up to ESCAPE_BYTES and a zero, and returns where the zero is. */
static char *put_harmless(char *to, uint8_t byte)
{
    if (byte != '\n' && (byte < ' ' || byte > '~')) {
        return to + sprintf(to, "\\x%02x", byte);
    }
    to[0] = (char)byte;
    to[1] = '\0';
    return to + 1;
}

char *trace_harmless_text(const void *text, size_t bytes)
{
    char *const harmless = calloc(bytes + 1, ESCAPE_BYTES);
    char *end = harmless;

    for (size_t index = 0; harmless && index < bytes; index++) {
        end = put_harmless(end, ((const uint8_t *)text)[index]);
    }
    return harmless;
}

void line_add(struct description *line, const char *format, ...)
{
    const size_t length = strlen(line->text);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line->text + length, sizeof line->text - length, format, arguments);
    va_end(arguments);
}

void line_add_text(struct description *line, const uint8_t *text, size_t bytes)
{
    static const char joint[] = " | ";
    static const char cut[] = "...";
    const char *const limit = line->text + sizeof line->text - sizeof joint - ESCAPE_BYTES;
    char *end = line->text + strlen(line->text);
    bool is_new_line = false;

    for (size_t index = 0; index < bytes; index++) {
        if (text[index] == '\n' || (is_new_line && text[index] == ' ')) {
            is_new_line = true;
        } else if (end + strlen(cut) > limit) {
            memcpy(end, cut, sizeof cut);
            return;
        } else {
            end = put_harmless(is_new_line ? stpcpy(end, joint) : end, text[index]);
            is_new_line = false;
        }
    }
}

void line_add_count(struct description *line, uint64_t count, const char *noun)
{
    line_add(line, "%s %s%s", grouped(count).text, noun, plural(count));
}
