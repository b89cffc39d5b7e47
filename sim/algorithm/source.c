#include "sim/algorithm/source.h"

#include <stdio.h>
#include <stdlib.h>

void source_complain(const struct algorithm_source *source, uint32_t line, const char *format, ...)
{
    struct error cause;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&cause, format, arguments);
    va_end(arguments);
    /* It may quote the file, which must not steer a terminal. */
    for (char *letter = cause.text; *letter; letter++) {
        if (*letter < ' ' || *letter > '~') {
            *letter = '?';
        }
    }
    error_set(source->error, "%s:%u: %s", source->name, line, cause.text);
}

bool source_note(const struct algorithm_source *source, struct algorithm *algorithm, uint32_t line,
                 const char *format, ...)
{
    char *text = NULL;
    va_list arguments;

    va_start(arguments, format);
    const bool is_written = vasprintf(&text, format, arguments) >= 0;
    va_end(arguments);

    if (is_written && ARRAY_ADD(&algorithm->notes, (struct algorithm_note){line, text})) {
        return true;
    }
    if (is_written) {
        free(text);
    }
    return REFUSE(source, line, "out of memory");
}
