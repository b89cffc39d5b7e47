#include "sim/algorithm/definition.h"

bool algorithm_has_equal_shares(const struct algorithm *algorithm)
{
    const uint32_t count_chunks = algorithm_count_chunks(algorithm);

    return algorithm->operation == OP_NOP || count_chunks == algorithm->loop_chunks ||
           count_chunks * algorithm->gpu_count == algorithm->loop_chunks;
}

struct input_chunk due_at(const struct algorithm *algorithm, uint32_t gpu, uint32_t index)
{
    const uint32_t share = algorithm_count_chunks(algorithm);

    switch (algorithm->operation) {
    case OP_BCAST:
        return (struct input_chunk){algorithm->root, index};
    case OP_SCATTER:
        return (struct input_chunk){algorithm->root, gpu * share + index};
    case OP_GATHER:
    case OP_ALLGATHER:
        return (struct input_chunk){index / share, index % share};
    case OP_ALLTOALL:
        return (struct input_chunk){index / share, gpu * share + index % share};
    case OP_REDUCE_SCATTER:
        return (struct input_chunk){ALL_GPUS, gpu * share + index};
    default:
        return (struct input_chunk){ALL_GPUS, index};
    }
}
