/* Whole files that people bring. */
#ifndef CORE_FILE_H
#define CORE_FILE_H

#include <stdio.h>

#include "core/error.h"

/* Followed by a zero byte. Its owner frees `bytes`. */
struct contents {
    char *bytes;
    size_t length;
};

/* "-" is standard input. A file of over `most_bytes` is refused. Errors name the file. */
bool file_read(const char *path, size_t most_bytes, struct contents *contents, struct error *error);

/* Whether both exist, and are one file. Commands use it to keep from writing over their input. */
bool file_is_same(const char *a, const char *b);

/* A path to compare with others: for "-", that of standard input, if a file is redirected to it. */
const char *file_behind(const char *input);

/* Whether they are one file, or would be once it is written. */
bool file_is_same_place(const char *a, const char *b);

#endif
