/* Where each chunk has the current slice. */
#include "model/firmware/algorithm/execution.h"

enum {
    INBOX_SPARE,
    SCRATCH_SPARE,
    INPUT_SPARE,
};

static struct endpoint uncompressed_spare(const struct call *call, uint32_t index)
{
    struct endpoint memory = spare(call, index);

    memory.compressed = false;
    memory.element_bytes = call->element_bytes;
    return memory;
}

struct endpoint region_start(const struct execution *execution, enum region region)
{
    const struct call *const call = execution->call;

    switch (region) {
    case REGION_INBOX:
        return spare(call, INBOX_SPARE);
    case REGION_OUTPUT:
        return at(call->result, execution->slice_start);
    default:
        return uncompressed_spare(call, region == REGION_SCRATCH ? SCRATCH_SPARE : INPUT_SPARE);
    }
}

/* The caller's buffers hold whole chunks, and the spares just the slice. */
uint64_t offset_in(const struct execution *execution, enum region region, uint64_t chunk)
{
    return chunk * (region == REGION_OUTPUT ? execution->chunk_count : execution->slice_count);
}

uint32_t region_span(const struct execution *execution, enum region region)
{
    const uint64_t chunks[REGION_COUNT] = {
        [REGION_INBOX] = execution->gpu_mapping->inbox_chunks,
        [REGION_OUTPUT] =
            algorithm_chunks(algorithm_of(execution), execution->call->self, BUFFER_OUTPUT),
        [REGION_SCRATCH] = execution->gpu_mapping->scratch_chunks,
    };

    return clip(offset_in(execution, region, chunks[region] - 1) + execution->slice_count,
                UINT32_MAX);
}

struct endpoint chunk_in(const struct execution *execution, enum region region, uint64_t chunk)
{
    return at(region_start(execution, region), offset_in(execution, region, chunk));
}

struct endpoint callers_input(const struct execution *execution, uint32_t chunk)
{
    return at(execution->call->op0,
              (uint64_t)chunk * execution->chunk_count + execution->slice_start);
}

struct endpoint where_to_write(const struct execution *execution, struct chunk_place place)
{
    const struct home home = home_of(algorithm_of(execution), execution->call->self, place);

    return chunk_in(execution, home.region, home.chunk);
}

struct endpoint where_to_read(const struct execution *execution, struct chunk_place place)
{
    uint32_t chunk = 0;

    if (!input_chunk_at(algorithm_of(execution), execution->call->self, place, &chunk) ||
        execution->is_input_written[chunk]) {
        return where_to_write(execution, place);
    }
    return execution->has_copied_input ? chunk_in(execution, REGION_INPUT_COPY, chunk)
                                       : callers_input(execution, chunk);
}

bool is_call_in_place(const struct execution *execution)
{
    const struct call *const call = execution->call;
    const struct algorithm *const algorithm = algorithm_of(execution);
    const uint64_t inputs =
        (uint64_t)input_chunks_of(algorithm, call->self) * execution->chunk_count;
    const uint64_t outputs =
        (uint64_t)algorithm_chunks(algorithm, call->self, BUFFER_OUTPUT) * execution->chunk_count;

    return call->op0.host == call->result.host &&
           bytes_overlap(call->op0.address, inputs * call->op0.element_bytes, call->result.address,
                         outputs * call->result.element_bytes);
}
