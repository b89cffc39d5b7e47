/* MSCCL's XML and its solver's JSON: read, proved, mapped onto cards, and written back. */
#include "model/algorithm/mapping.h"
#include "sim/algorithm/prove.h"
#include "sim/algorithm/read.h"
#include "sim/algorithm/runtimes.h"
#include "sim/algorithm/write.h"
#include "tests/fuzz/readers.h"

enum {
    MOST_PROVED_CHUNKS = 1 << 14 /* more are only slower */
};

static bool is_small(const struct algorithm *algorithm)
{
    uint64_t chunks = 0;

    for (uint32_t id = 0; id < algorithm->gpu_count; id++) {
        for (enum chunk_buffer buffer = 0; buffer < BUFFER_COUNT; buffer++) {
            chunks += algorithm_chunks(algorithm, id, buffer);
        }
    }
    return chunks <= MOST_PROVED_CHUNKS;
}

static enum algorithm_verdict examine(const struct algorithm *algorithm)
{
    struct proof proof = {0};
    struct objections objections = {0};
    struct error error = {""};

    assert_read(algorithm_prove(algorithm, &proof, &error), &error);
    const enum algorithm_verdict verdict = proof.verdict;

    assert((verdict == ALGORITHM_WRONG) == (proof.flaws.count > 0));
    if (!algorithm->is_lowered || verdict == ALGORITHM_RIGHT) {
        find_objections(algorithm, proof.runtime_fifo_depth, &objections);
    }
    free(objections.list.items);
    proof_destroy(&proof);
    return verdict;
}

/* What `check -o` writes of a right algorithm must be right too. */
static void write_back(struct algorithm *algorithm)
{
    const struct algorithm_hints hints = {
        .operation = algorithm->operation, .has_root = true, .root = algorithm->root};
    struct contents text;
    struct error error;
    FILE *const out = open_text(&text);

    tidy_for_runtimes(algorithm);
    algorithm_write_xml(algorithm, out);
    fclose(out);
    struct algorithm *const again =
        algorithm_parse("written", text.bytes, text.length, &hints, &error);

    assert_read(again != NULL, &error);
    const enum algorithm_verdict verdict = examine(again);

    assert(verdict == ALGORITHM_RIGHT);
    algorithm_destroy(again);
    free(text.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct error error = {""};
    struct algorithm *const algorithm =
        algorithm_parse("input", (const char *)bytes, length, NULL, &error);

    if (is_taken(algorithm != NULL, &error) && is_small(algorithm)) {
        const bool is_right = examine(algorithm) == ALGORITHM_RIGHT;
        const bool is_runnable = is_taken(algorithm_is_runnable(algorithm, &error), &error);

        assert(is_runnable || !is_right);
        if (is_runnable && algorithm->operation != OP_NOP) {
            mapping_destroy(mapping_create(algorithm));
        }
        if (is_right) {
            write_back(algorithm);
        }
    }
    algorithm_destroy(algorithm);
    return 0;
}
