#include "sim/algorithm/proof/layout.h"

#include <stdlib.h>

/* Without a collective, nothing says where the smaller of input and output lies in the larger. */
static bool can_alias(const struct algorithm *algorithm, uint32_t gpu)
{
    return algorithm->operation != OP_NOP || algorithm_chunks(algorithm, gpu, BUFFER_INPUT) ==
                                                 algorithm_chunks(algorithm, gpu, BUFFER_OUTPUT);
}

bool layout_init(struct layout *layout, const struct algorithm *algorithm, bool is_in_place)
{
    struct algorithm in_place = *algorithm;

    in_place.is_in_place = true;
    *layout = (struct layout){calloc(algorithm->gpu_count, sizeof *layout->buffers),
                              .is_in_place = is_in_place};
    for (uint32_t gpu = 0; layout->buffers && gpu < algorithm->gpu_count; gpu++) {
        struct slot_range *const buffers = layout->buffers[gpu];

        for (enum chunk_buffer buffer = 0; buffer < BUFFER_COUNT; buffer++) {
            buffers[buffer].first = layout->slot_count;
            buffers[buffer].count = algorithm_chunks(algorithm, gpu, buffer);
            layout->slot_count += buffers[buffer].count;
        }
        for (enum chunk_buffer buffer = 0; buffer < BUFFER_COUNT; buffer++) {
            const struct chunk_place start = {buffer, 0};

            if (is_in_place && can_alias(algorithm, gpu)) {
                buffers[buffer].first =
                    slot_of(layout, gpu, algorithm_resolve(&in_place, gpu, start));
            }
        }
    }
    return layout->buffers != NULL;
}

void layout_destroy(struct layout *layout)
{
    free(layout->buffers);
}

struct operands operands_of(const struct layout *layout, uint32_t gpu,
                            const struct block_step *step)
{
    struct operands operands = {0};

    if (action_traits[step->action].reads_source) {
        operands.source = (struct slot_range){slot_of(layout, gpu, step->source), step->count};
    }
    if (action_traits[step->action].writes_target) {
        operands.target = (struct slot_range){slot_of(layout, gpu, step->target), step->count};
    }
    if (step->action == ACTION_COPY && operands.source.first == operands.target.first) {
        operands.target.count = 0;
    }
    return operands;
}
