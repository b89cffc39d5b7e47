/* Text as people save and paste it. docs/files.md says what every reader accepts. */
#ifndef CORE_TEXT_FILE_H
#define CORE_TEXT_FILE_H

#include "core/file.h"

/* Turns UTF-16 into UTF-8, drops byte-order marks, and ends all lines with \n. */
bool text_decode(const char *path, struct contents *contents, struct error *error);

/* As file_read, and then text_decode. Free the text either way. */
bool text_read(const char *path, size_t most_bytes, struct contents *text, struct error *error);

/* The line that `place` is on, counted from 1. */
size_t line_at(const char *text, const char *place);

/* Leaves what is inside a Markdown fence, if there is one, on the lines where it was. */
bool text_unfence(const char *path, struct contents *text, struct error *error);

/* The same, for a format that may hold backticks: only if the text starts with the fence. */
bool text_unwrap(const char *path, struct contents *text, struct error *error);

#endif
