/* Files for tests, in a temporary directory that goes when the test program ends. */
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

#include <stddef.h>

/* What these return lasts until the program ends. */

const char *scratch_path(const char *name);

/* Each returns the path. */
const char *scratch_bytes(const char *name, const void *bytes, size_t length);
const char *scratch_text(const char *name, const char *text);

/* All of any file, followed by a zero byte. `length` may be NULL. */
char *scratch_read(const char *path, size_t *length);

#endif
