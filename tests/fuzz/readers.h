/* What the targets for readers of text share. */
#ifndef TESTS_FUZZ_READERS_H
#define TESTS_FUZZ_READERS_H

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "core/file.h"
#include "tests/fuzz/fuzz.h"

/* Passes on whether something was read. If not, the error, which began empty, must say why. */
static inline bool is_taken(bool ok, const struct error *error)
{
    assert(ok || error->text[0]);
    return ok;
}

/* Once it is closed, `text` holds what was written. */
static inline FILE *open_text(struct contents *text)
{
    FILE *const stream = open_memstream(&text->bytes, &text->length);

    assert(stream);
    return stream;
}

static inline const char *file_of(const struct contents *text)
{
    return fuzz_file((const uint8_t *)text->bytes, text->length);
}

/* Frees both. */
static inline void assert_same_text(struct contents first, struct contents second)
{
    if (strcmp(first.bytes, second.bytes) != 0) {
        fprintf(stderr, "this:\n%s\nbecame this:\n%s\n", first.bytes, second.bytes);
        abort();
    }
    free(first.bytes);
    free(second.bytes);
}

/* For what we wrote ourselves. */
static inline void assert_read(bool ok, const struct error *error)
{
    if (!ok) {
        fprintf(stderr, "%s\n", error->text);
        abort();
    }
}

#endif
