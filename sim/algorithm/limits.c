#include "sim/algorithm/limits.h"

#include "core/text.h"

struct algorithm_size algorithm_size(const struct algorithm *algorithm)
{
    struct algorithm_size size = {0};

    for (uint32_t id = 0; id < algorithm->gpu_count; id++) {
        const struct gpu *const gpu = &algorithm->gpus[id];

        size.blocks += gpu->block_count;
        for (uint32_t block = 0; block < gpu->block_count; block++) {
            size.steps += gpu->blocks[block].step_count;
        }
    }
    return size;
}

static bool add_moved_chunks(const struct thread_block *block, uint64_t *moved, uint32_t *line)
{
    for (uint32_t index = 0; index < block->step_count; index++) {
        const struct block_step *const step = &block->steps[index];

        *moved += step->action == ACTION_NOP ? 0 : step->count;
        if (*moved > MOST_MOVED_CHUNKS) {
            *line = step->line;
            return false;
        }
    }
    return true;
}

bool algorithm_is_within_limits(const struct algorithm *algorithm, uint32_t *line,
                                struct error *error)
{
    uint64_t held = 0;
    uint64_t moved = 0;

    for (uint32_t id = 0; id < algorithm->gpu_count; id++) {
        const struct gpu *const gpu = &algorithm->gpus[id];

        for (enum chunk_buffer buffer = 0; buffer < BUFFER_COUNT; buffer++) {
            held += algorithm_chunks(algorithm, id, buffer);
        }
        if (held > MOST_HELD_CHUNKS) {
            *line = gpu->line;
            return FAIL(error, "the GPUs' buffers hold more than the limit of %s chunks in all",
                        grouped(MOST_HELD_CHUNKS).text);
        }
        for (uint32_t block = 0; block < gpu->block_count; block++) {
            if (!add_moved_chunks(&gpu->blocks[block], &moved, line)) {
                return FAIL(error, "the steps move more than the limit of %s chunks in all",
                            grouped(MOST_MOVED_CHUNKS).text);
            }
        }
    }
    return true;
}
