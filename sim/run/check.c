/* Checks every element that a call has left behind. */
#include <inttypes.h>
#include <string.h>

#include "sim/access.h"
#include "sim/run/trial.h"

static bool can_be_checked(const struct trial *trial, uint32_t step, uint32_t rank)
{
    const struct part *const part = part_of(trial, step, rank);

    return part->has_ended && !part->has_failed;
}

static void check_chunk(const struct reference *reference, struct part *part, uint64_t first,
                        const struct numbers *expected)
{
    uint64_t elements[REFERENCE_CHUNK];
    uint32_t position = 0;

    cclo_buffer_read(part->result, first, elements, expected->count);
    const uint32_t wrong = reference_compare(reference, expected, elements, &position);

    if (wrong > 0 && part->wrong == 0) {
        part->first_wrong = first + position;
    }
    part->wrong += wrong;
}

/* One chunk of every rank's result, so that what they have in common is worked out once. */
static bool check_chunks_at(struct trial *trial, uint32_t step, uint64_t first)
{
    struct numbers expected;
    const struct part *previous = NULL;

    for (uint32_t rank = 0; rank < trial->ranks; rank++) {
        struct part *const part = part_of(trial, step, rank);

        if (!can_be_checked(trial, step, rank) || first >= shape_at(trial, step, rank).result) {
            continue;
        }
        const struct reference reference = reference_of(trial, step, rank);
        const uint32_t count = clip(shape_at(trial, step, rank).result - first, REFERENCE_CHUNK);

        if (!previous || part->meeting != previous->meeting ||
            !reference_is_same_everywhere(&reference)) {
            reference_result(&reference, part->rank, first, count, &expected);
        }
        check_chunk(&reference, part, first, &expected);
        previous = part;
    }
    return previous != NULL;
}

static void report_first_wrong(struct trial *trial, uint32_t step, uint32_t rank)
{
    const struct reference reference = reference_of(trial, step, rank);
    const struct part *const part = part_of(trial, step, rank);
    const struct location start = location_of(trial, step, rank, part->result);
    const uint64_t each = cclo_type_bytes(reference.call.type);
    const struct trace_wrong wrong = {
        .host = start.host,
        .address = start.address + part->first_wrong * each,
        .element_bytes = each,
        .element = part->first_wrong,
        .count = part->wrong,
    };
    struct numbers expected;
    uint64_t element = 0;
    char description[128];

    peek(trial, step, rank, part->result, part->first_wrong, 1, &element);
    reference_result(&reference, part->rank, part->first_wrong, 1, &expected);
    reference_describe(&reference, &expected, &element, 0, description, sizeof description);
    outcome_fail(trial->outcome, RUN_WRONG, "rank %u: element %" PRIu64 " of %s's result %s", rank,
                 part->first_wrong, job_call_name(&reference.call), description);
    access_note_wrong(trial->testbed->cluster, rank, part->event, &wrong, description);
}

static uint64_t count_differences(const struct job_call *call, const void *a, const void *b,
                                  uint32_t count)
{
    const size_t bytes = cclo_type_bytes(call->type);
    uint64_t differences = 0;

    if (memcmp(a, b, count * bytes) == 0) {
        return 0;
    }
    for (size_t offset = 0; offset < count * bytes; offset += bytes) {
        differences +=
            !reference_is_input_kept(call, (const char *)a + offset, (const char *)b + offset);
    }
    return differences;
}

static void check_input(struct trial *trial, uint32_t step, uint32_t rank, bool is_second)
{
    const struct reference reference = reference_of(trial, step, rank);
    const struct shape shape = shape_at(trial, step, rank);
    const struct part *const part = part_of(trial, step, rank);
    const uint64_t count = is_second ? shape.second : shape.source;
    const uint32_t input = part->rank + (is_second ? reference.ranks : 0);
    uint64_t written[REFERENCE_CHUNK];
    uint64_t found[REFERENCE_CHUNK];
    uint64_t changed = 0;

    for (uint64_t first = 0; first < count; first += REFERENCE_CHUNK) {
        const uint32_t chunk = clip(count - first, REFERENCE_CHUNK);

        reference_input(&reference, input, first, chunk, written);
        peek(trial, step, rank, is_second ? part->second : part->source, first, chunk, found);
        changed += count_differences(&reference.call, written, found, chunk);
    }
    if (changed > 0) {
        trial->outcome->each[rank].wrong += changed;
        outcome_fail(trial->outcome, RUN_WRONG,
                     "rank %u: %s changed %" PRIu64 " elements of its input", rank,
                     job_call_name(&reference.call), changed);
    }
}

void check_results(struct trial *trial, uint32_t step)
{
    for (uint64_t first = 0; check_chunks_at(trial, step, first); first += REFERENCE_CHUNK) {
    }
    for (uint32_t rank = 0; rank < trial->ranks; rank++) {
        const uint64_t wrong = part_of(trial, step, rank)->wrong;

        if (wrong > 0) {
            trial->outcome->each[rank].wrong += wrong;
            report_first_wrong(trial, step, rank);
        }
        if (can_be_checked(trial, step, rank)) {
            check_input(trial, step, rank, false);
            check_input(trial, step, rank, true);
        }
    }
}
