/* Checks what a run left behind: every element, and the state of the cards. */
#include <inttypes.h>
#include <string.h>

#include "sim/run/trial.h"

static void check_chunk(struct trial *trial, uint32_t call, uint32_t rank, uint64_t first,
                        const struct numbers *expected)
{
    const struct reference reference = reference_of(trial, call);
    uint64_t elements[REFERENCE_CHUNK];
    uint32_t position = 0;
    char description[128];

    cclo_buffer_read(part_of(trial, call, rank)->result, first, elements, expected->count);
    XXH3_64bits_update(trial->digest, elements,
                       expected->count * cclo_type_bytes(reference.call.type));
    const uint32_t wrong = reference_compare(&reference, expected, elements, &position);

    if (wrong > 0) {
        trial->outcome->each[rank].wrong += wrong;
        reference_describe(&reference, expected, elements, position, description,
                           sizeof description);
        outcome_fail(trial->outcome, RUN_WRONG, "rank %u: element %" PRIu64 " of %s's result %s",
                     rank, first + position, job_call_name(&reference.call), description);
    }
}

/* One chunk of every rank's result, so that what they have in common is worked out once. */
static bool check_chunks_at(struct trial *trial, uint32_t call, uint64_t first)
{
    const struct reference reference = reference_of(trial, call);
    struct numbers expected;
    bool has_any = false;

    for (uint32_t rank = 0; rank < trial->ranks; rank++) {
        const uint64_t count = shape_of(&reference.call, rank, trial->ranks).result;

        if (first >= count) {
            continue;
        }
        if (!has_any || !reference_is_same_everywhere(&reference)) {
            reference_result(&reference, rank, first, clip(count - first, REFERENCE_CHUNK),
                             &expected);
        }
        check_chunk(trial, call, rank, first, &expected);
        has_any = true;
    }
    return has_any;
}

static uint64_t count_differences(const void *a, const void *b, uint32_t count, size_t bytes)
{
    uint64_t differences = 0;

    if (memcmp(a, b, count * bytes) == 0) {
        return 0;
    }
    for (size_t offset = 0; offset < count * bytes; offset += bytes) {
        differences += memcmp((const char *)a + offset, (const char *)b + offset, bytes) != 0;
    }
    return differences;
}

static void check_input(struct trial *trial, uint32_t call, uint32_t input,
                        const struct cclo_buffer *buffer, uint64_t count)
{
    const struct reference reference = reference_of(trial, call);
    const uint32_t rank = input % trial->ranks;
    uint64_t written[REFERENCE_CHUNK];
    uint64_t found[REFERENCE_CHUNK];
    uint64_t changed = 0;

    for (uint64_t first = 0; first < count; first += REFERENCE_CHUNK) {
        const uint32_t chunk = clip(count - first, REFERENCE_CHUNK);

        reference_input(&reference, input, first, chunk, written);
        cclo_buffer_read(buffer, first, found, chunk);
        changed += count_differences(written, found, chunk, cclo_type_bytes(reference.call.type));
    }
    if (changed > 0) {
        trial->outcome->each[rank].wrong += changed;
        outcome_fail(trial->outcome, RUN_WRONG,
                     "rank %u: %s changed %" PRIu64 " elements of its input", rank,
                     job_call_name(&reference.call), changed);
    }
}

void check_results(struct trial *trial, uint32_t call)
{
    for (uint64_t first = 0; check_chunks_at(trial, call, first); first += REFERENCE_CHUNK) {
    }
    for (uint32_t rank = 0; rank < trial->ranks; rank++) {
        const struct shape shape = shape_of(&trial->job->steps[call].call, rank, trial->ranks);
        const struct part *const part = part_of(trial, call, rank);

        check_input(trial, call, rank, part->source, shape.source);
        check_input(trial, call, trial->ranks + rank, part->second, shape.second);
    }
}

void check_cards(struct trial *trial)
{
    if (trial->testbed->finding_count > 0) {
        outcome_fail(trial->outcome, RUN_ERROR, "%s", trial->testbed->findings[0].text);
    }
    for (uint32_t rank = 0; rank < trial->ranks; rank++) {
        const struct host *const host = &trial->testbed->hosts[rank];
        const struct dataplane *const dataplane = host->card->ports.dataplane;
        const struct firmware *const firmware = host->card->firmware;
        uint64_t address = 0;
        struct held held;

        if (heap_find_overrun(&host->card_heap, &address) ||
            heap_find_overrun(&host->host_heap, &address)) {
            outcome_fail(trial->outcome, RUN_ERROR,
                         "rank %u: a write passed the end of a buffer, at 0x%" PRIx64, rank,
                         address);
        }
        if (dataplane->find_held(dataplane, 0, &held) || firmware->find_held(firmware, 0, &held)) {
            outcome_fail(trial->outcome, RUN_ERROR, "rank %u: a message from rank %u is left over",
                         rank, held.card);
        }
    }
}
