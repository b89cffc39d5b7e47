#include "sim/algorithm/root.h"

#include "sim/algorithm/definition.h"

/* The chunks that go against the collective's flow: into a GPU if it spreads, or else out of it. */
static uint64_t chunks_against_flow(const struct gpu *gpu, enum operation operation)
{
    uint64_t chunks = 0;

    for (uint32_t id = 0; id < gpu->block_count; id++) {
        for (uint32_t index = 0; index < gpu->blocks[id].step_count; index++) {
            const struct block_step *const step = &gpu->blocks[id].steps[index];
            const struct action_traits *const traits = &action_traits[step->action];

            if (spreads_from_root(operation) ? traits->receives : traits->sends) {
                chunks += step->count;
            }
        }
    }
    return chunks;
}

static bool declares(const struct gpu *gpu, enum chunk_buffer buffer)
{
    return gpu->declared_chunks[buffer] > 0;
}

static bool uses(const struct gpu *gpu, enum chunk_buffer buffer)
{
    for (uint32_t id = 0; id < gpu->block_count; id++) {
        for (uint32_t index = 0; index < gpu->blocks[id].step_count; index++) {
            const struct block_step *const step = &gpu->blocks[id].steps[index];
            const struct action_traits *const traits = &action_traits[step->action];

            if ((traits->reads_source && step->source.buffer == buffer) ||
                (traits->writes_target && step->target.buffer == buffer)) {
                return true;
            }
        }
    }
    return false;
}

static bool find_sole_owner(const struct algorithm *algorithm,
                            bool (*owns)(const struct gpu *gpu, enum chunk_buffer buffer),
                            uint32_t *owner)
{
    const enum chunk_buffer buffer =
        spreads_from_root(algorithm->operation) ? BUFFER_INPUT : BUFFER_OUTPUT;
    uint32_t count = 0;

    for (uint32_t id = 0; id < algorithm->gpu_count; id++) {
        if (owns(&algorithm->gpus[id], buffer)) {
            count++;
            *owner = id;
        }
    }
    return count == 1;
}

/* Then any GPU may call it by either name. */
static bool has_one_buffer(const struct algorithm *algorithm)
{
    return algorithm->is_in_place &&
           (algorithm->operation == OP_BCAST || algorithm->operation == OP_REDUCE);
}

uint32_t algorithm_infer_root(const struct algorithm *algorithm)
{
    uint32_t root = 0;
    uint64_t least_chunks = UINT64_MAX;

    if (!has_one_buffer(algorithm) &&
        (find_sole_owner(algorithm, declares, &root) || find_sole_owner(algorithm, uses, &root))) {
        return root;
    }
    for (uint32_t id = 0; id < algorithm->gpu_count; id++) {
        const uint64_t chunks = chunks_against_flow(&algorithm->gpus[id], algorithm->operation);

        if (chunks < least_chunks) {
            least_chunks = chunks;
            root = id;
        }
    }
    return root;
}
