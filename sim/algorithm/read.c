#include "sim/algorithm/read.h"

#include <stdlib.h>
#include <string.h>

#include "core/text_file.h"
#include "sim/algorithm/definition.h"
#include "sim/algorithm/limits.h"
#include "sim/algorithm/root.h"
#include "sim/algorithm/source.h"

static bool settle_operation(const struct algorithm_source *source, struct algorithm *algorithm)
{
    const enum operation wanted = source->hints.operation;

    if (is_data_collective(wanted) &&
        !(source->hints.is_only_default && algorithm->operation != OP_NOP)) {
        if (algorithm->operation != OP_NOP && algorithm->operation != wanted) {
            return REFUSE(source, algorithm->line, "this algorithm is for %s, not for %s",
                          operation_name(algorithm->operation), operation_name(wanted));
        }
        algorithm->operation = wanted;
    }
    if (algorithm->operation != OP_NOP && algorithm->loop_chunks == 0) {
        return REFUSE(source, algorithm->line, "nchunksperloop must be at least 1");
    }
    return algorithm_has_equal_shares(algorithm) ||
           REFUSE(source, algorithm->line,
                  "%s gives each GPU an equal share, but ngpus=\"%u\" does not divide "
                  "nchunksperloop=\"%u\"",
                  operation_name(algorithm->operation), algorithm->gpu_count,
                  algorithm->loop_chunks);
}

static bool settle_root(const struct algorithm_source *source, struct algorithm *algorithm)
{
    const struct algorithm_hints *const hints = &source->hints;

    if (!has_root(algorithm->operation)) {
        return true;
    }
    if (hints->has_root && hints->root >= algorithm->gpu_count) {
        return REFUSE(source, algorithm->line, "root %u is not among the GPUs, 0 to %u",
                      hints->root, algorithm->gpu_count - 1);
    }
    if (algorithm->is_lowered) {
        return !hints->has_root || hints->root == algorithm->root ||
               REFUSE(source, algorithm->line, "this algorithm is for root %u, not for root %u",
                      algorithm->root, hints->root);
    }
    algorithm->is_root_inferred = !hints->has_root;
    algorithm->root = hints->has_root ? hints->root : algorithm_infer_root(algorithm);
    return true;
}

static void settle_sizes(struct algorithm *algorithm)
{
    for (uint32_t id = 0; id < algorithm->gpu_count; id++) {
        uint32_t *const declared = algorithm->gpus[id].declared_chunks;

        for (enum chunk_buffer buffer = 0; buffer < BUFFER_COUNT; buffer++) {
            if (declared[buffer] == UNDECLARED_CHUNKS) {
                declared[buffer] = algorithm->operation == OP_NOP
                                       ? algorithm->loop_chunks
                                       : algorithm_nameable_chunks(algorithm, id, buffer);
            }
        }
    }
}

static bool settle(const struct algorithm_source *source, struct algorithm *algorithm)
{
    struct error excess;
    uint32_t line = 0;

    if (!settle_operation(source, algorithm) || !settle_root(source, algorithm)) {
        return false;
    }
    settle_sizes(algorithm);

    return algorithm_is_within_limits(algorithm, &line, &excess) ||
           REFUSE(source, line, "%s", excess.text);
}

static bool read_either_format(const struct algorithm_source *source, struct algorithm *algorithm)
{
    const char first = source->text[strspn(source->text, " \t\n")];

    if (first == '<') {
        return source_read_xml(source, algorithm);
    }
    if (first == '{') {
        return source_read_json(source, algorithm);
    }
    return REFUSE(source, 1, "%s: expected MSCCL's XML, or its solver's JSON",
                  first ? "this is no algorithm" : "the file is empty");
}

/* Frees the contents. */
static struct algorithm *parse_contents(const char *name, struct contents *contents,
                                        const struct algorithm_hints *hints, struct error *error)
{
    struct algorithm *algorithm = calloc(1, sizeof *algorithm);
    bool ok = (algorithm || FAIL(error, "out of memory")) && text_decode(name, contents, error) &&
              text_unwrap(name, contents, error);
    const struct algorithm_source source = {
        .name = name,
        .text = contents->bytes,
        .length = contents->length,
        .hints = hints ? *hints : (struct algorithm_hints){0},
        .error = error,
    };

    ok = ok && read_either_format(&source, algorithm) && settle(&source, algorithm);
    free(contents->bytes);
    if (!ok) {
        algorithm_destroy(algorithm);
        return NULL;
    }
    return algorithm;
}

struct algorithm *algorithm_parse(const char *name, const char *text, size_t length,
                                  const struct algorithm_hints *hints, struct error *error)
{
    if (length > MOST_ALGORITHM_BYTES) {
        error_set(error, "%s is longer than the limit of %d MiB", name,
                  (int)(MOST_ALGORITHM_BYTES / MIB));
        return NULL;
    }
    struct contents copy = {calloc(length + 1, 1), length};

    if (!copy.bytes) {
        error_set(error, "out of memory");
        return NULL;
    }
    memcpy(copy.bytes, text, length);
    return parse_contents(name, &copy, hints, error);
}

struct algorithm *algorithm_read(const char *path, const struct algorithm_hints *hints,
                                 struct error *error)
{
    struct contents contents;

    return file_read(path, MOST_ALGORITHM_BYTES, &contents, error)
               ? parse_contents(path, &contents, hints, error)
               : NULL;
}
