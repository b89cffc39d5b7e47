#include "model/firmware/algorithm/execution.h"

#include <stdlib.h>

#include "core/text.h"
#include "model/firmware/operations.h"
#include "model/firmware/processor.h"

void execution_release(struct execution *execution)
{
    free(execution->blocks);
    free(execution->asleep);
    free(execution->inflows);
    free(execution->sent_chunks);
    free(execution->grants);
    free(execution->is_input_written);
}

/* The processor owns this memory, since a reset can drop a call without returning from it. */
static bool begin_slice(struct execution *execution, uint32_t start, uint32_t count)
{
    const struct gpu_mapping *const gpu = execution->gpu_mapping;
    const uint32_t input_chunks = input_chunks_of(algorithm_of(execution), execution->call->self);

    execution_release(execution);
    execution->slice_start = start;
    execution->slice_count = count;
    execution->blocks = calloc(execution->gpu->block_count + 1, sizeof *execution->blocks);
    execution->asleep =
        calloc(execution->gpu->block_count / BLOCKS_PER_WORD + 1, sizeof *execution->asleep);
    execution->inflows = calloc(gpu->inbound_count + 1, sizeof *execution->inflows);
    execution->sent_chunks = calloc(gpu->outbound_count + 1, sizeof *execution->sent_chunks);
    execution->grants = calloc(gpu->outbound_pair_count + 1, sizeof *execution->grants);
    execution->is_input_written = calloc(input_chunks + 1, sizeof *execution->is_input_written);
    return execution->blocks && execution->asleep && execution->inflows && execution->sent_chunks &&
           execution->grants && execution->is_input_written;
}

/* Every rank comes to the same. Returns 0, having failed the call, if not one element fits. */
static uint32_t longest_slice(struct call *call, const struct mapping *mapping)
{
    const uint64_t spare_bytes = (uint64_t)spare_count(call) * call->wire_bytes;
    const uint32_t count = (uint32_t)(spare_bytes / call->element_bytes / mapping->spare_chunks);

    if (count == 0) {
        call_fail(call, RETURN_BAD_CONFIGURATION,
                  "its algorithm keeps %s chunks in a spare buffer, which has only %s bytes",
                  grouped(mapping->spare_chunks).text, grouped(spare_bytes).text);
    }
    return count;
}

void run_algorithm(struct call *call)
{
    struct execution *const execution = &call->processor->execution;
    const struct mapping *const mapping = execution->mapping;

    if (call->op0.kind != END_MEMORY || call->result.kind != END_MEMORY) {
        call_fail(call, RETURN_NOT_IMPLEMENTED, "an MSCCL algorithm cannot use streams");
        return;
    }
    const uint32_t chunk = call->count / algorithm_count_chunks(mapping->algorithm);
    const uint32_t slice = longest_slice(call, mapping);

    execution->call = call;
    execution->gpu = &mapping->algorithm->gpus[call->self];
    execution->gpu_mapping = &mapping->gpus[call->self];
    execution->chunk_count = chunk;
    execution->jitter = random_from(call->processor->timing.jitter_seed + call->started);

    for (uint64_t done = 0; slice > 0 && done < chunk; done += slice) {
        if (!begin_slice(execution, (uint32_t)done, clip(chunk - done, slice))) {
            call->ports->runtime->out_of_memory = true;
            return;
        }
        transfers_secure_input(execution);
        peers_offer(execution);
        transfers_pass_on_input(execution);
        blocks_run(execution);
        moves_await_all(call);
    }
}
