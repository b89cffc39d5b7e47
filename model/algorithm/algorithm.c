#include "model/algorithm/algorithm.h"

#include <stdlib.h>

const struct action_traits action_traits[ACTION_COUNT] = {
    [ACTION_SEND] = {"s", .reads_source = true, .sends = true},
    [ACTION_RECEIVE] = {"r", .receives = true, .writes_target = true},
    [ACTION_RECEIVE_COPY_SEND] = {"rcs", .receives = true, .writes_target = true, .sends = true},
    [ACTION_RECEIVE_REDUCE_SEND] = {"rrs", .receives = true, .reads_source = true, .sends = true},
    [ACTION_RECEIVE_REDUCE_COPY] = {"rrc", .receives = true, .reads_source = true,
                                    .writes_target = true},
    [ACTION_RECEIVE_REDUCE_COPY_SEND] = {"rrcs", .receives = true, .reads_source = true,
                                         .writes_target = true, .sends = true},
    [ACTION_COPY] = {"cpy", .reads_source = true, .writes_target = true},
    [ACTION_REDUCE] = {"re", .reads_source = true, .reads_target = true, .writes_target = true},
    [ACTION_NOP] = {.name = "nop"},
};

/* Whether that buffer holds only the GPU's own share of the other. */
static bool is_share(enum operation operation, enum chunk_buffer buffer)
{
    return buffer == BUFFER_INPUT ? operation == OP_ALLGATHER || operation == OP_GATHER
                                  : operation == OP_REDUCE_SCATTER || operation == OP_SCATTER;
}

static bool is_only_at_root(enum operation operation, enum chunk_buffer buffer)
{
    return buffer == BUFFER_INPUT ? operation == OP_SCATTER
                                  : operation == OP_GATHER || operation == OP_REDUCE;
}

static uint32_t share_chunks(const struct algorithm *algorithm)
{
    return algorithm->loop_chunks / algorithm->gpu_count;
}

uint32_t algorithm_chunks(const struct algorithm *algorithm, uint32_t gpu, enum chunk_buffer buffer)
{
    if (buffer == BUFFER_SCRATCH || algorithm->operation == OP_NOP) {
        return algorithm->gpus[gpu].declared_chunks[buffer];
    }
    if (is_only_at_root(algorithm->operation, buffer) && gpu != algorithm->root) {
        return 0;
    }
    return is_share(algorithm->operation, buffer) ? share_chunks(algorithm)
                                                  : algorithm->loop_chunks;
}

uint32_t algorithm_nameable_chunks(const struct algorithm *algorithm, uint32_t gpu,
                                   enum chunk_buffer buffer)
{
    const bool names_input = algorithm->operation == OP_REDUCE && buffer == BUFFER_OUTPUT &&
                             algorithm->is_in_place && !algorithm->is_also_out_of_place;

    return algorithm_chunks(algorithm, gpu, names_input ? BUFFER_INPUT : buffer);
}

struct chunk_place algorithm_resolve(const struct algorithm *algorithm, uint32_t gpu,
                                     struct chunk_place place)
{
    const enum operation operation = algorithm->operation;
    const enum chunk_buffer inner =
        is_share(operation, BUFFER_INPUT) ? BUFFER_INPUT : BUFFER_OUTPUT;
    const enum chunk_buffer outer = inner == BUFFER_INPUT ? BUFFER_OUTPUT : BUFFER_INPUT;

    if (!algorithm->is_in_place || place.buffer != inner ||
        algorithm_chunks(algorithm, gpu, outer) == 0) {
        return place;
    }
    const uint32_t start = is_share(operation, inner) ? gpu * share_chunks(algorithm) : 0;

    return (struct chunk_place){outer, (int32_t)start + place.offset};
}

uint32_t algorithm_count_chunks(const struct algorithm *algorithm)
{
    const enum operation operation = algorithm->operation;
    const bool counts_all =
        operation == OP_ALLREDUCE || operation == OP_REDUCE || operation == OP_BCAST;

    return counts_all ? algorithm->loop_chunks : share_chunks(algorithm);
}

bool algorithm_serves(const struct algorithm *algorithm, uint32_t operation, uint32_t ranks,
                      uint32_t root, uint32_t count)
{
    return operation == algorithm->operation && ranks == algorithm->gpu_count &&
           (!has_root(operation) || root == algorithm->root) &&
           count % algorithm_count_chunks(algorithm) == 0;
}

void algorithm_destroy(struct algorithm *algorithm)
{
    if (!algorithm) {
        return;
    }
    for (uint32_t id = 0; algorithm->gpus && id < algorithm->gpu_count; id++) {
        const struct gpu *const gpu = &algorithm->gpus[id];

        for (uint32_t block = 0; block < gpu->block_count; block++) {
            free(gpu->blocks[block].steps);
        }
        for (int buffer = 0; buffer < BUFFER_COUNT; buffer++) {
            free(gpu->addresses[buffer]);
        }
        free(gpu->blocks);
    }
    for (size_t index = 0; index < algorithm->notes.count; index++) {
        free(algorithm->notes.items[index].text);
    }
    free(algorithm->notes.items);
    free(algorithm->gpus);
    free(algorithm->name);
    free(algorithm);
}
