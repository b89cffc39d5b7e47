#include "model/algorithm/connections.h"

#include <stdlib.h>

#include "core/util.h"

uint32_t next_transfer(const struct connection_end *end, uint32_t position)
{
    for (; position < end->block->step_count; position++) {
        const struct action_traits *const traits =
            &action_traits[end->block->steps[position].action];

        if (end->receives ? traits->receives : traits->sends) {
            return position;
        }
    }
    return end->block->step_count;
}

static int by_sender(const void *left, const void *right)
{
    const struct connection_end *const a = left;
    const struct connection_end *const b = right;
    int order = compare32(a->sender, b->sender);

    order = order ? order : compare32(a->receiver, b->receiver);
    order = order ? order : compare32(a->channel, b->channel);
    order = order ? order : compare32(a->receives, b->receives);
    return order ? order : compare32(a->serial, b->serial);
}

static int by_receiver(const void *left, const void *right)
{
    const struct connection_end *const a = left;
    const struct connection_end *const b = right;

    return a->receiver != b->receiver ? compare32(a->receiver, b->receiver) : by_sender(a, b);
}

static bool add_end(const struct algorithm *algorithm, uint32_t gpu, struct connection_end end,
                    connection_ends *ends)
{
    const uint32_t peer = (uint32_t)(end.receives ? end.block->receive_peer : end.block->send_peer);

    end.sender = end.receives ? peer : gpu;
    end.receiver = end.receives ? gpu : peer;
    end.channel = end.block->channel;
    return peer >= algorithm->gpu_count || peer == gpu ||
           !is_transfer(&end, next_transfer(&end, 0)) || ARRAY_ADD(ends, end);
}

bool list_connection_ends(const struct algorithm *algorithm, enum connection_order order,
                          connection_ends *ends)
{
    uint32_t serial = 0;
    bool ok = true;

    for (uint32_t gpu = 0; gpu < algorithm->gpu_count; gpu++) {
        for (uint32_t id = 0; ok && id < algorithm->gpus[gpu].block_count; id++) {
            struct connection_end end = {
                .block = &algorithm->gpus[gpu].blocks[id], .id = id, .serial = serial++};

            ok = add_end(algorithm, gpu, end, ends);
            end.receives = true;
            ok = ok && add_end(algorithm, gpu, end, ends);
        }
    }
    if (ends->count > 0) {
        qsort(ends->items, ends->count, sizeof *ends->items,
              order == BY_SENDER ? by_sender : by_receiver);
    }
    return ok;
}

size_t count_connection_ends(const connection_ends *ends, size_t index)
{
    const struct connection_end *const first = &ends->items[index];
    const struct connection_end *end = first;

    while (end < ends->items + ends->count && end->sender == first->sender &&
           end->receiver == first->receiver && end->channel == first->channel) {
        end++;
    }
    return (size_t)(end - first);
}
