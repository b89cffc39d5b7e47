/* Lines of words, and text from a file made fit for a terminal or for JSON. */
#ifndef TRACES_LINE_H
#define TRACES_LINE_H

#include "core/util.h"

/* Returned by value, so that `trace_describe(event).text` can be an argument of printf. */
struct description {
    char text[1024];
};

void line_add(struct description *line, const char *format, ...) PRINTF_LIKE(2);

/* As in "1,024 bytes". */
void line_add_count(struct description *line, uint64_t count, const char *noun);

/* Makes the text harmless, and joins its lines. What does not fit is cut, and ends in "...". */
void line_add_text(struct description *line, const uint8_t *text, size_t bytes);

/*
 * The text, with any other byte than a line end or printable ASCII written as \xNN. The caller
 * frees it. Returns NULL when out of memory.
 */
char *trace_harmless_text(const void *text, size_t bytes);

#endif
