#include "rtl/harness/wire.h"

enum {
    OPERAND_MODE = 7,
    OPERAND_HOST = 1 << 3,
    OPERAND_COMPRESSED = 1 << 4,
    MOVE_REMOTE = 1 << 0,
    MOVE_RENDEZVOUS = 1 << 1,
};

struct wire_move {
    uint64_t addresses[3];
    uint32_t count;
    uint32_t function;
    uint32_t arith;
    uint32_t comm;
    uint32_t source_rank;
    uint32_t source_tag;
    uint32_t target_rank;
    uint32_t target_tag;
    uint8_t operands[3];
    uint8_t flags;
    uint32_t id;
};

static_assert(sizeof(struct wire_move) == AXIS_BYTES, "a move is one beat");
static_assert(sizeof(struct burst) == TX_USER_COUNTER - TX_USER_BURST, "it has no padding");
static_assert((int)EXCHANGE_WRITER_COUNT == EXCHANGE_WRITE_PORTS, "each writer has a port");

struct burst burst_of_packet(const struct fragment *packet)
{
    const bool is_write = packet->verb == VERB_WRITE;

    return (struct burst){
        .address = is_write ? packet->address : 0,
        .bytes = (uint16_t)packet->payload.bytes,
        .session = (uint16_t)packet->peer,
        .flags = (uint8_t)((is_write ? BURST_IS_WRITE : 0) |
                           (is_write && packet->to_host ? BURST_HOST : 0) |
                           (packet->first ? BURST_FIRST : 0) | (packet->last ? BURST_LAST : 0)),
    };
}

static uint8_t operand_bits(const struct operand *operand)
{
    return (uint8_t)(operand->mode | (operand->host ? OPERAND_HOST : 0) |
                     (operand->compressed ? OPERAND_COMPRESSED : 0));
}

static uint64_t address_or_stride(const struct operand *operand)
{
    return operand->mode == MODE_STRIDE ? (uint64_t)(int64_t)operand->stride : operand->address;
}

void move_encode(const struct move *move, uint8_t id, uint8_t bytes[AXIS_BYTES])
{
    const struct wire_move wire = {
        .addresses = {address_or_stride(&move->op0), address_or_stride(&move->op1),
                      move->remote ? move->result.address : address_or_stride(&move->result)},
        .count = move->count,
        .function = move->function,
        .arith = move->arith,
        .comm = move->comm,
        .source_rank = move->source_rank,
        .source_tag = move->source_tag,
        .target_rank = move->target_rank,
        .target_tag = move->target_tag,
        .operands = {operand_bits(&move->op0), operand_bits(&move->op1),
                     operand_bits(&move->result)},
        .flags =
            (uint8_t)((move->remote ? MOVE_REMOTE : 0) | (move->rendezvous ? MOVE_RENDEZVOUS : 0)),
        .id = id,
    };

    memcpy(bytes, &wire, sizeof wire);
}

struct move_outline move_outline_of(const uint8_t bytes[AXIS_BYTES])
{
    struct wire_move wire;

    memcpy(&wire, bytes, sizeof wire);

    const struct operand result = {.mode = (enum operand_mode)(wire.operands[2] & OPERAND_MODE)};

    return (struct move_outline){
        .count = wire.count,
        .writes_memory = wire.count > 0 && is_in_memory(&result) && !(wire.flags & MOVE_REMOTE),
    };
}

uint8_t notification_room(const struct ports *ports, cycle now)
{
    const struct fifo *const queue = &ports->notifications;

    return (uint8_t)(queue->depth - min32(queue->depth, fifo_shown_count(queue, now)));
}
