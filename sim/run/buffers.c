/* The buffers of a job's calls: where they lie, and what they hold at first. */
#include "sim/access.h"
#include "sim/run/trial.h"

struct location location_of(const struct trial *trial, uint32_t step, uint32_t rank,
                            const struct cclo_buffer *buffer)
{
    const bool is_source = buffer != part_of(trial, step, rank)->result;

    return (struct location){
        cclo_buffer_address(buffer),
        placement_is_host(trial->job->steps[step].call.placement, rank, is_source)};
}

void peek(const struct trial *trial, uint32_t step, uint32_t rank, const struct cclo_buffer *buffer,
          uint64_t first, uint64_t count, void *elements)
{
    const struct location start = location_of(trial, step, rank, buffer);
    const size_t each = cclo_type_bytes(trial->job->steps[step].call.type);

    memory_read(card_memory(trial->testbed->cluster->cards[rank], start.host),
                start.address + first * each, elements, count * each);
}

static enum cclo_status create(const struct trial *trial, uint32_t step, uint32_t rank,
                               bool is_source, uint64_t count, struct cclo_buffer **buffer)
{
    const struct job_call *const call = &trial->job->steps[step].call;
    const bool in_host = placement_is_host(call->placement, rank, is_source);

    return cclo_buffer_create(trial->players[rank].cclo, call->type, count,
                              in_host ? CCLO_HOST_MEMORY : CCLO_CARD_MEMORY, buffer);
}

/* Past libcclo, so that a trace can hold the recipe in place of the bytes. */
static enum cclo_status fill(const struct trial *trial, uint32_t step, uint32_t rank,
                             const struct cclo_buffer *buffer, uint64_t count,
                             struct pattern pattern)
{
    const struct location start = location_of(trial, step, rank, buffer);

    if (!access_fill(trial->testbed->cluster, rank, start, count, &pattern)) {
        trial->testbed->cluster->runtime.out_of_memory = true;
        return CCLO_NO_MEMORY;
    }
    return CCLO_OK;
}

static enum cclo_status create_input(const struct trial *trial, uint32_t step, uint32_t rank,
                                     uint32_t input, uint64_t count, struct cclo_buffer **buffer)
{
    const struct reference reference = reference_of(trial, step, rank);
    const enum cclo_status status = create(trial, step, rank, true, count, buffer);

    if (status != CCLO_OK || !trial->has_payload || count == 0) {
        return status;
    }
    if (reference.call.input.kind == INPUT_GIVEN) {
        return cclo_buffer_write(*buffer, 0, reference_given(&reference, input), count);
    }
    return fill(trial, step, rank, *buffer, count, reference_pattern(&reference, input));
}

/* Inputs that are not random are the same in every run, so an earlier result must not stay. */
static enum cclo_status create_result(const struct trial *trial, uint32_t step, uint32_t rank,
                                      uint64_t count, struct cclo_buffer **buffer)
{
    const struct job_call *const call = &trial->job->steps[step].call;
    const struct input *const sent =
        call->operation == OP_RECV ? reference_of(trial, step, rank).inputs[call->root] : NULL;
    const bool is_random = (sent ? sent : &call->input)->kind == INPUT_RANDOM;
    const struct pattern zeros = {.kind = PATTERN_RAMP, .type = call->type};
    const enum cclo_status status = create(trial, step, rank, false, count, buffer);

    if (status != CCLO_OK || !trial->has_payload || count == 0 || is_random) {
        return status;
    }
    return fill(trial, step, rank, *buffer, count, zeros);
}

/* A buffer that the rank does not use is empty, and still gives the call its host flag. */
enum cclo_status create_buffers(const struct trial *trial, uint32_t step, uint32_t rank)
{
    const struct reference reference = reference_of(trial, step, rank);
    const struct shape shape = shape_at(trial, step, rank);
    struct part *const part = part_of(trial, step, rank);

    if (!job_call_has_data(&reference.call)) {
        return CCLO_OK;
    }
    enum cclo_status status =
        create_input(trial, step, rank, part->rank, shape.source, &part->source);

    if (status == CCLO_OK && reference.call.operation == OP_COMBINE) {
        status = create_input(trial, step, rank, reference.ranks + part->rank, shape.second,
                              &part->second);
    }
    return status == CCLO_OK ? create_result(trial, step, rank, shape.result, &part->result)
                             : status;
}
