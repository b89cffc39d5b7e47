/* Sentences for the reader of a report. Many are counted, and the first few are kept. */
#ifndef TRACES_LOG_NOTES_H
#define TRACES_LOG_NOTES_H

#include "core/error.h"

enum {
    NOTES_KEPT = 40
};

/* A zeroed one is empty. */
struct notes {
    struct error kept[NOTES_KEPT];
    uint32_t count;
    uint64_t left_out;
};

/* Drops a sentence that is there already. Control characters, as in a file's name, become '?'. */
void notes_add(struct notes *notes, const char *format, ...) PRINTF_LIKE(2);

/* Adds to the end of a text, after `separator` unless the text is empty. */
void text_extend(struct error *text, const char *separator, const char *format, ...) PRINTF_LIKE(3);

#endif
