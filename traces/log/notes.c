#include "traces/log/notes.h"

#include <ctype.h>
#include <string.h>

void notes_add(struct notes *notes, const char *format, ...)
{
    struct error note;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&note, format, arguments);
    va_end(arguments);

    for (char *at = note.text; *at; at++) {
        if (iscntrl((unsigned char)*at)) {
            *at = '?';
        }
    }
    for (uint32_t index = 0; index < notes->count; index++) {
        if (strcmp(notes->kept[index].text, note.text) == 0) {
            return;
        }
    }
    if (notes->count < NOTES_KEPT) {
        notes->kept[notes->count++] = note;
    } else {
        notes->left_out++;
    }
}

void text_extend(struct error *text, const char *separator, const char *format, ...)
{
    const struct error before = *text;
    struct error more;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&more, format, arguments);
    va_end(arguments);
    error_set(text, "%s%s%s", before.text, before.text[0] ? separator : "", more.text);
}
