#include "model/dataplane/move_check.h"

static bool reduces(const struct move *move)
{
    return move->op0.mode != MODE_NONE && move->op1.mode != MODE_NONE;
}

static uint32_t arith_word(const struct ports *ports, const struct move *move, uint64_t offset)
{
    return exchange_read(&ports->exchange, move->arith + offset);
}

static bool is_compressed(const struct operand *operand)
{
    return operand->mode != MODE_NONE && operand->compressed;
}

static uint32_t check_types(const struct ports *ports, const struct move *move,
                            const struct arithmetic *arithmetic)
{
    const bool uses_compressed = is_compressed(&move->op0) || is_compressed(&move->op1) ||
                                 move->result.compressed || arithmetic->on_compressed;
    const bool is_float16_pair =
        arithmetic->plain_bytes == 4 && arithmetic->compressed_bytes == 2 &&
        arith_word(ports, move, ARITH_RATIO_LOG2) == 0 &&
        arith_word(ports, move, ARITH_COMPRESSOR) == CONVERTER_TO_FLOAT16 &&
        arith_word(ports, move, ARITH_DECOMPRESSOR) == CONVERTER_TO_FLOAT32;

    if (!is_element_size(arithmetic->plain_bytes)) {
        ports_report(ports, move->cause,
                     "the arithmetic configuration at 0x%x has elements of %u bytes", move->arith,
                     arithmetic->plain_bytes);
        return RETURN_BAD_ARITHMETIC;
    }
    if (uses_compressed && arithmetic->compressed_bytes != arithmetic->plain_bytes &&
        !is_float16_pair) {
        ports_report(ports, move->cause,
                     "the arithmetic configuration at 0x%x compresses other than float32 "
                     "to float16",
                     move->arith);
        return RETURN_BAD_COMPRESSION;
    }
    if ((uint64_t)move->count * arithmetic->plain_bytes > UINT32_MAX) {
        ports_report(ports, move->cause, "a move of %u elements has 4 GiB or more", move->count);
        return RETURN_BAD_SIZE;
    }
    return 0;
}

static uint32_t check_function(const struct ports *ports, const struct move *move,
                               struct arithmetic *arithmetic)
{
    const uint32_t alu_id = arith_word(ports, move, ARITH_ALU_IDS + 4 * (uint64_t)move->function);

    if (move->function >= arith_word(ports, move, ARITH_FUNCTION_COUNT) || alu_id >= ALU_ID_COUNT) {
        ports_report(ports, move->cause, "the arithmetic configuration at 0x%x has no function %u",
                     move->arith, move->function);
        return RETURN_BAD_ARITHMETIC;
    }
    arithmetic->alu_id = (enum alu_id)alu_id;
    return 0;
}

static uint32_t check_modes(const struct ports *ports, const struct move *move)
{
    const bool lacks_operand = move->op0.mode == MODE_NONE && move->op1.mode == MODE_NONE;

    if (move->op0.mode == MODE_RECEIVE || move->op1.mode == MODE_STREAM ||
        move->result.mode == MODE_RECEIVE || (lacks_operand && move->count > 0)) {
        ports_report(ports, move->cause,
                     "a move has operand modes %d, %d and %d, which the card cannot run",
                     move->op0.mode, move->op1.mode, move->result.mode);
        return RETURN_BAD_CONFIGURATION;
    }
    return 0;
}

/* NULL if the entry will do. As on a real card, the communicator's size plays no part. */
static const char *fault_of_target(const struct ports *ports, const struct move *move)
{
    const uint64_t entry = rank_entry(move->comm, move->target_rank);
    const uint32_t session = exchange_read(&ports->exchange, entry + RANK_SESSION);

    if (!exchange_contains(&ports->exchange, entry, RANK_ENTRY_BYTES) ||
        !network_port_has_session(&ports->network, session)) {
        return "has no session to a card";
    }
    if (!move->rendezvous && exchange_read(&ports->exchange, entry + RANK_SEGMENT_BYTES) == 0) {
        return "has a largest segment of 0";
    }
    return NULL;
}

static uint32_t check_target(const struct ports *ports, const struct move *move)
{
    const char *const fault = fault_of_target(ports, move);

    if (!fault) {
        return 0;
    }
    const uint32_t size = exchange_read(&ports->exchange, (uint64_t)move->comm + COMM_SIZE);

    if (move->target_rank >= size) {
        ports_report(ports, move->cause,
                     "a move sends to rank %u, and the communicator at 0x%x has a size of %u",
                     move->target_rank, move->comm, size);
    } else {
        ports_report(ports, move->cause, "rank %u of the communicator at 0x%x %s",
                     move->target_rank, move->comm, fault);
    }
    return RETURN_BAD_CONFIGURATION;
}

uint32_t move_check(const struct ports *ports, const struct move *move,
                    struct arithmetic *arithmetic)
{
    *arithmetic = (struct arithmetic){
        .plain_bytes = arith_word(ports, move, ARITH_ELEMENT_BYTES),
        .compressed_bytes = arith_word(ports, move, ARITH_COMPRESSED_BYTES),
        .on_compressed = reduces(move) && arith_word(ports, move, ARITH_ON_COMPRESSED) != 0,
    };
    uint32_t errors = check_modes(ports, move);

    if (errors || move->count == 0) {
        return errors;
    }
    errors = check_types(ports, move, arithmetic);
    if (!errors && reduces(move)) {
        errors = check_function(ports, move, arithmetic);
    }
    if (!errors && move->remote && move->result.mode != MODE_NONE) {
        errors = check_target(ports, move);
    }
    return errors;
}

bool receive_check(const struct ports *ports, event_id move, uint32_t wanted_bytes,
                   uint32_t message_bytes, uint32_t peer)
{
    if (message_bytes > wanted_bytes) {
        ports_report(ports, move,
                     "a receive that has room for %u bytes takes a message of %u from rank %u",
                     wanted_bytes, message_bytes, peer);
    } else if (message_bytes < wanted_bytes && message_bytes % BEAT_BYTES != 0) {
        ports_report(ports, move,
                     "a receive that wants %u bytes takes a message of %u from "
                     "rank %u, which ends within a beat and cannot be joined to the next",
                     wanted_bytes, message_bytes, peer);
    }
    return message_bytes <= wanted_bytes;
}
