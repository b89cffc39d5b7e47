/* Checks the data of a meeting against the reference. */
#include "sim/replay/meeting.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/run/reference.h"

static struct wrong_result nothing_wrong(const struct meeting *meeting, const struct member *member,
                                         const struct copy *copy)
{
    return (struct wrong_result){
        .run = meeting->run,
        .rank = member->rank,
        .call = member->call,
        .first = {.host = copy->from.host,
                  .address = copy->from.address,
                  .element_bytes = cclo_type_bytes(meeting->call.type)},
    };
}

static void set_first(struct wrong_result *wrong, uint64_t element)
{
    wrong->first.element = element;
    wrong->first.address += element * wrong->first.element_bytes;
}

static bool overlap(const struct copy *a, const struct copy *b)
{
    return a->from.host == b->from.host && a->from.address < b->from.address + b->bytes &&
           b->from.address < a->from.address + a->bytes;
}

void meeting_check_input(const struct meeting *meeting, const struct member *member,
                         const struct copy *input, const struct memory *memory,
                         struct judge_listener *listener)
{
    struct wrong_result wrong = nothing_wrong(meeting, member, input);
    const uint64_t each = wrong.first.element_bytes;
    uint8_t found[MEMORY_PAGE_BYTES];

    if (overlap(input, &member->result)) {
        return;
    }
    for (uint64_t done = 0; done < input->bytes; done += sizeof found) {
        const uint32_t bytes = clip(input->bytes - done, sizeof found);

        memory_read(memory, input->from.address + done, found, bytes);
        if (memcmp(found, input->data + done, bytes) == 0) {
            continue;
        }
        for (uint64_t offset = 0; offset < bytes; offset += each) {
            if (!reference_is_input_kept(&meeting->call, input->data + done + offset,
                                         found + offset) &&
                wrong.first.count++ == 0) {
                set_first(&wrong, (done + offset) / each);
            }
        }
    }
    if (wrong.first.count > 0) {
        snprintf(wrong.description, sizeof wrong.description,
                 "%s changed %" PRIu64 " elements of its input", job_call_name(&meeting->call),
                 wrong.first.count);
        listener->found(listener, &wrong);
    }
}

static void check_chunk(const struct reference *reference, const struct job_call *call,
                        const struct copy *result, uint64_t first, const struct numbers *expected,
                        struct wrong_result *wrong)
{
    const void *const elements = result->data + first * wrong->first.element_bytes;
    uint32_t index = 0;
    const uint32_t count = reference_compare(reference, expected, elements, &index);

    if (count > 0 && wrong->first.count == 0) {
        const size_t length = (size_t)snprintf(wrong->description, sizeof wrong->description,
                                               "element %" PRIu64 " of %s's result ", first + index,
                                               job_call_name(call));

        set_first(wrong, first + index);
        reference_describe(reference, expected, elements, index, wrong->description + length,
                           sizeof wrong->description - length);
    }
    wrong->first.count += count;
}

/* One chunk of every member's result, so that what they have in common is worked out once. */
static bool check_chunks_at(const struct meeting *meeting, const struct reference *reference,
                            uint64_t first, struct wrong_result *wrong)
{
    struct numbers expected;
    bool has_any = false;

    for (uint32_t position = 0; position < meeting->party.size; position++) {
        const struct copy *const result = &meeting->members[position].result;
        const uint64_t count = result->bytes / cclo_type_bytes(meeting->call.type);

        if (first >= count) {
            continue;
        }
        if (!has_any || !reference_is_same_everywhere(reference)) {
            reference_result(reference, position, first, clip(count - first, REFERENCE_CHUNK),
                             &expected);
        }
        check_chunk(reference, &meeting->call, result, first, &expected, &wrong[position]);
        has_any = true;
    }
    return has_any;
}

/* `inputs` has room for one more than there are members. */
static struct reference reference_for(const struct meeting *meeting, const void **inputs)
{
    struct reference reference = {.call = meeting->call, .ranks = meeting->party.size};

    reference.call.input = (struct input){.kind = INPUT_GIVEN, .given = inputs};
    for (uint32_t position = 0; position < meeting->party.size; position++) {
        inputs[position] = meeting->members[position].source.data;
    }
    /* The reference takes one given input for each rank, so the second operand needs its own. */
    if (meeting->call.operation == OP_COMBINE) {
        reference.call.operation = OP_ALLREDUCE;
        inputs[reference.ranks++] = meeting->members[0].second.data;
    }
    return reference;
}

static void check_members(const struct meeting *meeting, const struct reference *reference,
                          struct wrong_result *wrong, struct judge_listener *listener)
{
    for (uint32_t position = 0; position < meeting->party.size; position++) {
        const struct member *const member = &meeting->members[position];

        wrong[position] = nothing_wrong(meeting, member, &member->result);
    }
    for (uint64_t first = 0; check_chunks_at(meeting, reference, first, wrong);
         first += REFERENCE_CHUNK) {
    }
    for (uint32_t position = 0; position < meeting->party.size; position++) {
        if (wrong[position].first.count > 0) {
            listener->found(listener, &wrong[position]);
        }
    }
}

bool meeting_check_results(const struct meeting *meeting, struct judge_listener *listener)
{
    const void **const inputs = calloc((size_t)meeting->party.size + 1, sizeof *inputs);
    struct wrong_result *const wrong = calloc(meeting->party.size, sizeof *wrong);
    const bool has_memory = inputs && wrong;

    if (has_memory) {
        const struct reference reference = reference_for(meeting, inputs);

        check_members(meeting, &reference, wrong, listener);
    }
    free(inputs);
    free(wrong);
    return has_memory;
}
