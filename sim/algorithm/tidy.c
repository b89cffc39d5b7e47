/* Makes an algorithm as fit for the GPU runtimes as it can be without a change to its steps. */
#include <stdlib.h>
#include <string.h>

#include "sim/algorithm/limits.h"
#include "sim/algorithm/runtimes.h"

enum {
    LONGEST_ESCAPE = sizeof "&#65533;" - 1
};

/* The loaders count the name as it is written, and overrun a buffer if it is too long. */
static void shorten_name(char *name)
{
    size_t written = 0;

    for (; *name; name++) {
        const bool is_plain = *name >= ' ' && *name <= '~' && !strchr("<>&\"", *name);

        written += is_plain ? 1 : LONGEST_ESCAPE;
        if (written > RUNTIME_MOST_NAME_BYTES) {
            *name = '\0';
            return;
        }
    }
}

static int compare_channels(const void *first, const void *second)
{
    const uint32_t a = (*(struct thread_block *const *)first)->channel;
    const uint32_t b = (*(struct thread_block *const *)second)->channel;

    return compare32(a, b);
}

static bool close_gaps_between_channels(struct algorithm *algorithm)
{
    struct thread_block **const blocks =
        calloc(algorithm_size(algorithm).blocks + 1, sizeof(struct thread_block *));
    size_t count = 0;
    uint32_t channel = 0;

    if (!blocks) {
        return false;
    }
    for (uint32_t gpu = 0; gpu < algorithm->gpu_count; gpu++) {
        for (uint32_t id = 0; id < algorithm->gpus[gpu].block_count; id++) {
            blocks[count++] = &algorithm->gpus[gpu].blocks[id];
        }
    }
    qsort(blocks, count, sizeof(struct thread_block *), compare_channels);
    for (size_t index = 0; index < count; index++) {
        const bool is_last_on_it =
            index + 1 < count && blocks[index + 1]->channel != blocks[index]->channel;

        blocks[index]->channel = channel;
        channel += is_last_on_it;
    }
    algorithm->settings.channel_count = channel + 1;
    free(blocks);
    return true;
}

bool tidy_for_runtimes(struct algorithm *algorithm)
{
    for (uint32_t gpu = 0; !algorithm->is_lowered && gpu < algorithm->gpu_count; gpu++) {
        for (enum chunk_buffer buffer = BUFFER_INPUT; buffer <= BUFFER_OUTPUT; buffer++) {
            uint32_t *const declared = &algorithm->gpus[gpu].declared_chunks[buffer];

            *declared = *declared == 0 ? 0 : algorithm_nameable_chunks(algorithm, gpu, buffer);
        }
    }
    shorten_name(algorithm->name);

    /* Only the later runtimes take 0 for no bound. */
    if (algorithm->settings.most_bytes == 0) {
        algorithm->settings.most_bytes = INT64_MAX;
    }

    algorithm->settings.absent_attribute.what = NULL;
    algorithm->settings.absent_later_attribute.what = NULL;
    algorithm->settings.unloadable_form.what = NULL;
    return close_gaps_between_channels(algorithm);
}
