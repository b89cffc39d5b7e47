#include "model/dataplane/move_trace.h"

struct move_end {
    enum trace_place place;
    uint64_t address;
    uint32_t size;
};

static struct move_end local_end(const struct operand *operand, uint64_t address,
                                 const struct arithmetic *arithmetic)
{
    const uint32_t size = element_bytes(arithmetic, operand->compressed);

    if (operand->mode == MODE_NONE) {
        return (struct move_end){TRACE_NOWHERE, 0, 0};
    }
    if (is_in_memory(operand)) {
        return (struct move_end){operand->host ? TRACE_HOST_MEMORY : TRACE_CARD_MEMORY, address,
                                 size};
    }
    return (struct move_end){operand->mode == MODE_STREAM ? TRACE_KERNEL : TRACE_PEER, 0, size};
}

static struct move_end remote_end(const struct move *move, const struct arithmetic *arithmetic)
{
    const struct operand *const result = &move->result;
    const uint32_t size = element_bytes(arithmetic, result->compressed);

    if (move->rendezvous) {
        return (struct move_end){result->host ? TRACE_PEER_HOST_MEMORY : TRACE_PEER_CARD_MEMORY,
                                 result->address, size};
    }
    return (struct move_end){result->mode == MODE_STREAM ? TRACE_PEER_KERNEL : TRACE_PEER, 0, size};
}

static uint32_t card_of(const struct ports *ports, const struct move *move, uint32_t rank)
{
    return exchange_read(&ports->exchange, rank_entry(move->comm, rank) + RANK_SESSION);
}

event_id trace_move(const struct ports *ports, const struct move *move, const uint64_t addresses[3],
                    const struct arithmetic *arithmetic)
{
    const struct move_end op0 = local_end(&move->op0, addresses[0], arithmetic);
    const struct move_end op1 = local_end(&move->op1, addresses[1], arithmetic);
    const struct move_end result = is_sent(move)
                                       ? remote_end(move, arithmetic)
                                       : local_end(&move->result, addresses[2], arithmetic);
    const struct trace_move fields = {
        .count = move->count,
        .op0 = op0.place,
        .op0_address = op0.address,
        .op0_size = op0.size,
        .op1 = op1.place,
        .op1_address = op1.address,
        .op1_size = op1.size,
        .result = result.place,
        .result_address = result.address,
        .result_size = result.size,
        .alu = arithmetic->alu_id,
        .source = op1.place == TRACE_PEER ? card_of(ports, move, move->source_rank) : 0,
        .target = is_sent(move) ? card_of(ports, move, move->target_rank) : 0,
    };

    return trace_fields(ports->runtime, TRACE_MOVE, ports->card, move->cause, &fields,
                        sizeof fields);
}
