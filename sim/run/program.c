/* The host program of `cclosim run`. It knows the card only through libcclo. */
#include "core/random.h"
#include "sim/run/trial.h"

enum {
    SENDRECV_TAG = 0
};

static enum cclo_place place_of(enum placement placement, uint32_t rank, bool is_source)
{
    const enum placement this_kind = is_source ? PLACE_SOURCE_HOST : PLACE_RESULT_HOST;
    const bool in_host = placement == PLACE_HOST || placement == this_kind ||
                         (placement == PLACE_MIXED && rank % 2 == 0);

    return in_host ? CCLO_HOST_MEMORY : CCLO_CARD_MEMORY;
}

static enum cclo_status create_input(const struct trial *trial, uint32_t call, uint32_t input,
                                     uint64_t count, struct cclo_buffer **buffer)
{
    const struct reference reference = reference_of(trial, call);
    const uint32_t rank = input % trial->ranks;
    const enum cclo_place place = place_of(reference.call.placement, rank, true);
    uint64_t elements[REFERENCE_CHUNK];

    if (count == 0) {
        return CCLO_OK;
    }
    enum cclo_status status =
        cclo_buffer_create(trial->libraries[rank], reference.call.type, count, place, buffer);

    for (uint64_t done = 0; trial->has_payload && status == CCLO_OK && done < count;
         done += REFERENCE_CHUNK) {
        const uint32_t chunk = clip(count - done, REFERENCE_CHUNK);

        reference_input(&reference, input, done, chunk, elements);
        status = cclo_buffer_write(*buffer, done, elements, chunk);
    }
    return status;
}

static enum cclo_status create_buffers(const struct trial *trial, uint32_t index, uint32_t rank)
{
    const struct job_call *const call = &trial->job->steps[index].call;
    const struct shape shape = shape_of(call, rank, trial->ranks);
    struct part *const part = part_of(trial, index, rank);
    enum cclo_status status = create_input(trial, index, rank, shape.source, &part->source);

    if (status == CCLO_OK) {
        status = create_input(trial, index, trial->ranks + rank, shape.second, &part->second);
    }
    if (status == CCLO_OK && shape.result > 0) {
        status = cclo_buffer_create(trial->libraries[rank], call->type, shape.result,
                                    place_of(call->placement, rank, false), &part->result);
    }
    return status;
}

/* A hang or a lack of memory is the testbed's to report. */
static void note_status(const struct trial *trial, const struct host *host, enum cclo_status status)
{
    const uint32_t rank = host->device.rank;

    if (status != CCLO_OK && host->failure == CCLO_OK &&
        !trial->testbed->cluster->runtime.out_of_memory) {
        outcome_fail(trial->outcome, RUN_ERROR, "rank %u: %s", rank,
                     cclo_error(trial->libraries[rank]));
    }
}

void program_prepare(struct host *host, void *argument)
{
    const struct trial *const trial = argument;
    const uint32_t rank = host->device.rank;
    enum cclo_status status =
        cclo_open_device(&host->device, &trial->job->settings, &trial->libraries[rank]);

    for (uint32_t call = 0; status == CCLO_OK && call < trial->job->step_count; call++) {
        status = create_buffers(trial, call, rank);
    }
    note_status(trial, host, status);
}

/* A single rank is both ends, so neither may block. The recv's timing is the one that stays. */
static enum cclo_status send_to_self(struct cclo_comm *world, const struct job_call *call,
                                     const struct part *part)
{
    struct cclo_request *sending = NULL;
    struct cclo_request *receiving = NULL;
    enum cclo_status status = cclo_send(world, part->source, call->count, 0, SENDRECV_TAG,
                                        &(struct cclo_options){call->compress, &sending});

    if (status == CCLO_OK) {
        status = cclo_recv(world, part->result, call->count, 0, SENDRECV_TAG,
                           &(struct cclo_options){call->compress, &receiving});
    }
    if (status == CCLO_OK) {
        status = cclo_wait(sending);
    }
    return status == CCLO_OK ? cclo_wait(receiving) : status;
}

static enum cclo_status sendrecv(struct cclo_comm *world, const struct job_call *call,
                                 const struct part *part, const struct cclo_options *options)
{
    const uint32_t last = cclo_comm_size(world) - 1;

    if (last == 0) {
        return send_to_self(world, call, part);
    }
    if (cclo_comm_rank(world) == 0) {
        return cclo_send(world, part->source, call->count, last, SENDRECV_TAG, options);
    }
    return cclo_recv(world, part->result, call->count, 0, SENDRECV_TAG, options);
}

static enum cclo_status make_call(struct cclo *cclo, const struct job_call *call,
                                  const struct part *part)
{
    const struct cclo_options options = {.compress = call->compress};
    struct cclo_comm *const world = cclo_world(cclo);
    struct cclo_buffer *const source = part->source;
    struct cclo_buffer *const result = part->result;
    const uint32_t count = call->count;

    switch (call->operation) {
    case OP_COPY:
        return cclo_copy(cclo, source, result, count, &options);
    case OP_COMBINE:
        return cclo_combine(cclo, source, part->second, result, count, call->function, &options);
    case OP_SENDRECV:
        return sendrecv(world, call, part, &options);
    case OP_BCAST:
        return cclo_bcast(world, source ? source : result, count, call->root, &options);
    case OP_SCATTER:
        return cclo_scatter(world, source, result, count, call->root, &options);
    case OP_GATHER:
        return cclo_gather(world, source, result, count, call->root, &options);
    case OP_REDUCE:
        return cclo_reduce(world, source, result, count, call->function, call->root, &options);
    case OP_ALLGATHER:
        return cclo_allgather(world, source, result, count, &options);
    case OP_ALLREDUCE:
        return cclo_allreduce(world, source, result, count, call->function, &options);
    case OP_REDUCE_SCATTER:
        return cclo_reduce_scatter(world, source, result, count, call->function, &options);
    case OP_BARRIER:
        return cclo_barrier(world, &options);
    case OP_ALLTOALL:
        return cclo_alltoall(world, source, result, count, &options);
    default:
        return cclo_nop(cclo, &options);
    }
}

/* Most delays are short and a few are long, so that ranks come in all orders and some far apart. */
static void dawdle(const struct trial *trial, struct host *host, uint32_t call)
{
    struct random random =
        random_from(random_at(reference_of(trial, call).seed, UINT32_MAX) + host->device.rank);
    const uint32_t longest_ns = trial->job->longest_delay_ns >> 2 * random_below(&random, 4);

    if (longest_ns > 0) {
        host_sleep(host, random_below(&random, longest_ns) * PS_PER_NS);
    }
}

static bool takes_part(const struct job_call *call, uint32_t rank, uint32_t ranks)
{
    return call->operation != OP_SENDRECV || rank == 0 || rank + 1 == ranks;
}

void program_make_calls(struct host *host, void *argument)
{
    const struct trial *const trial = argument;
    const uint32_t rank = host->device.rank;
    struct cclo *const cclo = trial->libraries[rank];
    enum cclo_status status = CCLO_OK;

    for (uint32_t index = trial->first_call; status == CCLO_OK && index < trial->end_call;
         index++) {
        const struct job_call *const call = &trial->job->steps[index].call;
        struct part *const part = part_of(trial, index, rank);

        if (takes_part(call, rank, trial->ranks)) {
            dawdle(trial, host, index);
            status = make_call(cclo, call, part);
            part->has_ended = status == CCLO_OK || status == CCLO_CALL_FAILED;
            part->timing = cclo_last_timing(cclo);
        }
    }
    note_status(trial, host, status);
}

void program_finish(struct host *host, void *argument)
{
    const struct trial *const trial = argument;
    const enum cclo_status status = cclo_close(trial->libraries[host->device.rank]);

    if (status == CCLO_CALL_FAILED) {
        outcome_fail(trial->outcome, RUN_ERROR, "rank %u: the closing reset failed",
                     host->device.rank);
    }
}
