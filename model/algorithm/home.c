#include "model/algorithm/home.h"

/* Whether the place is among the first `count` chunks of that buffer, perhaps under another name.
 */
static bool lies_in(const struct algorithm *algorithm, uint32_t gpu, struct chunk_place place,
                    enum chunk_buffer buffer, uint32_t count, uint32_t *chunk)
{
    const struct chunk_place start =
        algorithm_resolve(algorithm, gpu, (struct chunk_place){buffer, 0});
    const struct chunk_place resolved = algorithm_resolve(algorithm, gpu, place);

    *chunk = (uint32_t)(resolved.offset - start.offset);
    return resolved.buffer == start.buffer && *chunk < count;
}

struct home home_of(const struct algorithm *algorithm, uint32_t gpu, struct chunk_place place)
{
    const uint32_t input_chunks = algorithm_chunks(algorithm, gpu, BUFFER_INPUT);
    const uint32_t output_chunks = algorithm_chunks(algorithm, gpu, BUFFER_OUTPUT);
    uint32_t chunk = 0;

    if (lies_in(algorithm, gpu, place, BUFFER_OUTPUT, output_chunks, &chunk)) {
        return (struct home){REGION_OUTPUT, chunk};
    }
    if (lies_in(algorithm, gpu, place, BUFFER_INPUT, input_chunks, &chunk)) {
        return (struct home){REGION_INPUT_COPY, chunk};
    }
    return (struct home){REGION_SCRATCH, (uint32_t)place.offset};
}

bool input_chunk_at(const struct algorithm *algorithm, uint32_t gpu, struct chunk_place place,
                    uint32_t *chunk)
{
    return lies_in(algorithm, gpu, place, BUFFER_INPUT, input_chunks_of(algorithm, gpu), chunk);
}

uint32_t input_chunks_of(const struct algorithm *algorithm, uint32_t gpu)
{
    const bool only_receives = algorithm->operation == OP_BCAST && gpu != algorithm->root;

    return only_receives ? 0 : algorithm_chunks(algorithm, gpu, BUFFER_INPUT);
}
