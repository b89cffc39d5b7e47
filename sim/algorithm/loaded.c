#include "sim/algorithm/loaded.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zmq.h>
#include <zstd.h>

#include "sim/algorithm/limits.h"
#include "sim/algorithm/prove.h"

/* A packed line is the operation's name, the root, and the file as a zstd frame in Z85. */
enum {
    COMPRESSION_LEVEL = 9,
    Z85_BYTES = 4,
    Z85_CHARACTERS = 5,
};

static bool prepare(struct loaded_algorithm *loaded, const struct algorithm_hints *hints,
                    struct error *error)
{
    struct error cause;

    loaded->algorithm =
        algorithm_parse(loaded->path, loaded->text.bytes, loaded->text.length, hints, error);
    if (!loaded->algorithm) {
        return false;
    }
    if (loaded->algorithm->operation == OP_NOP) {
        return FAIL(error, "%s does not say which collective it is for: set its coll",
                    loaded->path);
    }
    if (!algorithm_is_runnable(loaded->algorithm, &cause)) {
        return FAIL(error, "%s cannot be run: %s; `cclosim check` lists all its faults",
                    loaded->path, cause.text);
    }
    loaded->mapping = mapping_create(loaded->algorithm);
    return loaded->mapping || FAIL(error, "out of memory");
}

/* Takes over the text. */
static struct loaded_algorithm *load_text(const char *path, struct contents text,
                                          const struct algorithm_hints *hints, struct error *error)
{
    struct loaded_algorithm *const loaded = calloc(1, sizeof *loaded);

    if (!loaded) {
        free(text.bytes);
        error_set(error, "out of memory");
        return NULL;
    }
    loaded->text = text;
    loaded->path = strdup(path);
    if (!(loaded->path ? prepare(loaded, hints, error) : FAIL(error, "out of memory"))) {
        algorithm_unload(loaded);
        return NULL;
    }
    return loaded;
}

struct loaded_algorithm *algorithm_load(const char *path, const struct algorithm_hints *hints,
                                        struct error *error)
{
    struct contents text;

    return file_read(path, MOST_ALGORITHM_BYTES, &text, error) ? load_text(path, text, hints, error)
                                                               : NULL;
}

void algorithm_unload(struct loaded_algorithm *loaded)
{
    if (loaded) {
        mapping_destroy(loaded->mapping);
        algorithm_destroy(loaded->algorithm);
        free(loaded->text.bytes);
        free(loaded->path);
        free(loaded);
    }
}

bool algorithm_pack(const struct loaded_algorithm *loaded, FILE *out)
{
    const size_t room = ZSTD_compressBound(loaded->text.length);
    uint8_t *const frame = calloc(room + Z85_BYTES, 1);
    const size_t bytes = frame ? ZSTD_compress(frame, room, loaded->text.bytes, loaded->text.length,
                                               COMPRESSION_LEVEL)
                               : 0;
    const bool ok = frame && !ZSTD_isError(bytes);

    fprintf(out, "%s %u ", operation_name(loaded->algorithm->operation), loaded->algorithm->root);
    if (ok) {
        memset(frame + bytes, 0, Z85_BYTES);
    }
    for (size_t done = 0; ok && done < bytes; done += Z85_BYTES) {
        char characters[Z85_CHARACTERS + 1];

        fputs(zmq_z85_encode(characters, frame + done, Z85_BYTES), out);
    }
    free(frame);
    return ok;
}

static bool decompress(const uint8_t *padded, size_t padded_bytes, struct contents *text)
{
    const size_t bytes = ZSTD_findFrameCompressedSize(padded, padded_bytes);
    const unsigned long long length = ZSTD_getFrameContentSize(padded, padded_bytes);

    if (ZSTD_isError(bytes) || length > MOST_ALGORITHM_BYTES) {
        return false;
    }
    *text = (struct contents){calloc(length + 1, 1), length};
    return text->bytes && ZSTD_decompress(text->bytes, length, padded, bytes) == length;
}

static bool unpack_text(const char *characters, struct contents *text)
{
    const size_t bytes = strlen(characters) / Z85_CHARACTERS * Z85_BYTES;
    uint8_t *const frame = malloc(bytes + Z85_BYTES);
    const bool ok =
        frame && bytes > 0 && zmq_z85_decode(frame, characters) && decompress(frame, bytes, text);

    free(frame);
    return ok;
}

/* Returns what follows them, or NULL. */
static const char *unpack_hints(const char *line, struct algorithm_hints *hints)
{
    const size_t length = strcspn(line, " ");
    char *end = NULL;

    for (enum operation operation = OP_BCAST; operation <= OP_ALLTOALL; operation++) {
        const char *const name = operation_name(operation);

        if (strlen(name) == length && strncmp(line, name, length) == 0) {
            hints->operation = operation;
            hints->has_root = true;
            hints->root = clip(strtoull(line + length, &end, 10), UINT32_MAX);
        }
    }
    return end && *end == ' ' ? end + 1 : NULL;
}

struct loaded_algorithm *algorithm_unpack(const char *line, struct error *error)
{
    struct algorithm_hints hints = {0};
    struct contents text = {0};
    const char *const characters = unpack_hints(line, &hints);

    errno = 0;
    if (!characters || !unpack_text(characters, &text)) {
        error_set(error, "its algorithm cannot be unpacked%s",
                  errno == ENOMEM ? ": out of memory" : "");
        free(text.bytes);
        return NULL;
    }
    return load_text("its algorithm", text, &hints, error);
}
