#include "model/firmware/ring.h"

/*
 * A move that sends while it receives holds its rx buffers until its output has left. If every rank
 * does that, each needs as many buffers again for its neighbour's output, or the ring locks up.
 */
static bool can_send_while_receiving(const struct call *call, const struct eager_plan *plan,
                                     uint32_t count)
{
    return 2 * eager_messages(call, plan, count) <= plan->buffers;
}

void ring_reduce(struct call *call, const struct eager_plan *plan, const struct blocks *source,
                 uint32_t first, struct endpoint result, const struct blocks *scratch)
{
    const struct endpoint previous = peer(call, ring_previous(call));
    const struct endpoint next = peer(call, ring_next(call));
    const bool rests = scratch && !can_send_while_receiving(call, plan, source->count);

    fw_copy(call, block_start(source, first), next, block_count(source, first));
    for (uint32_t step = 1; step < call->size; step++) {
        const uint32_t index = ring_back(call, first, step);
        const struct endpoint own = block_start(source, index);
        const uint32_t count = block_count(source, index);

        if (step + 1 == call->size) {
            fw_reduce(call, own, previous, result, count);
        } else if (rests) {
            fw_reduce(call, own, previous, block_start(scratch, index), count);
            fw_copy(call, block_start(scratch, index), next, count);
        } else {
            fw_reduce(call, own, previous, next, count);
        }
    }
}

void ring_gather(struct call *call, const struct blocks *result, uint32_t first)
{
    for (uint32_t step = 1; step < call->size; step++) {
        const uint32_t index = ring_back(call, first, step);
        const struct endpoint block = block_start(result, index);

        fw_recv(call, block, ring_previous(call), block_count(result, index));
        if (step + 1 < call->size) {
            fw_send(call, block, ring_next(call), block_count(result, index));
        }
    }
}
