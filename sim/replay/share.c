/* Works out from a call's words and its card's tables what the call asks for. */
#include "core/random.h"
#include "sim/replay/meeting.h"

enum {
    SENDER,
    RECEIVER,
};

/* By enum alu_id, which lists the sums and then the maxima. */
static const enum cclo_type alu_types[] = {CCLO_FLOAT32, CCLO_FLOAT64, CCLO_INT32, CCLO_INT64,
                                           CCLO_FLOAT16};

static bool is_pair(uint64_t operation)
{
    return operation == OP_SEND || operation == OP_RECV;
}

/* A card has no session with itself. */
static uint32_t card_at(const struct exchange *exchange, uint32_t rank, uint32_t comm,
                        uint32_t position)
{
    return position == exchange_read(exchange, (uint64_t)comm + COMM_LOCAL_RANK)
               ? rank
               : exchange_read(exchange, rank_entry(comm, position) + RANK_SESSION);
}

uint32_t share_card(const struct exchange *exchange, uint32_t rank, const struct trace_call *words,
                    const struct share *share, uint32_t member)
{
    if (member == share->member) {
        return rank;
    }
    return card_at(exchange, rank, (uint32_t)words->comm,
                   is_pair(words->operation) ? (uint32_t)words->root : member);
}

static bool decode_party(const struct exchange *exchange, uint32_t rank,
                         const struct trace_call *words, struct share *share)
{
    const uint32_t size = exchange_read(exchange, words->comm + COMM_SIZE);
    const uint32_t self = exchange_read(exchange, words->comm + COMM_LOCAL_RANK);
    const uint32_t root = has_root((uint32_t)words->operation) ? (uint32_t)words->root : 0;
    uint64_t key = 0;

    if (size > MAX_RANKS || self >= size || root >= size) {
        return false;
    }
    for (uint32_t position = 0; position < size; position++) {
        key = random_at(key, card_at(exchange, rank, (uint32_t)words->comm, position));
    }
    if (!is_pair(words->operation)) {
        share->party = (struct party){key, size};
        share->member = self;
        share->call.root = root;
        return true;
    }
    const bool sends = words->operation == OP_SEND;

    key = random_at(random_at(key, sends ? self : root), sends ? root : self);
    share->party = (struct party){key, 2};
    share->member = sends ? SENDER : RECEIVER;
    share->call.operation = OP_SENDRECV;
    share->call.tag = (uint32_t)words->tag;
    return true;
}

/* No word names the type, but the operation of the ALU does. */
static bool decode_arithmetic(const struct exchange *exchange, const struct trace_call *words,
                              struct job_call *call)
{
    const bool reduces = has_reduction(call->operation);
    const uint64_t function = reduces ? words->function : 0;
    const uint32_t alu = exchange_read(exchange, words->arith + ARITH_ALU_IDS + 4 * function);
    const uint32_t element_bytes = exchange_read(exchange, words->arith + ARITH_ELEMENT_BYTES);
    const uint32_t wire_bytes = exchange_read(exchange, words->arith + ARITH_COMPRESSED_BYTES);

    call->type = alu_types[alu % ARRAY_LENGTH(alu_types)];
    call->function = reduces && alu >= ALU_MAX_FLOAT32 ? CCLO_MAX : CCLO_SUM;
    call->compress = words->compression == COMPRESSED_WIRE;
    if (call->compress) {
        const bool is_half = call->type == CCLO_FLOAT16 || call->type == CCLO_FLOAT32;

        call->type = CCLO_FLOAT32;
        if (!is_half || wire_bytes != cclo_type_bytes(CCLO_FLOAT16) || call->operation < OP_SEND) {
            return false;
        }
    }
    return alu < ALU_ID_COUNT && element_bytes == cclo_type_bytes(call->type) &&
           (call->compress || words->compression == 0);
}

bool share_decode(const struct exchange *exchange, uint32_t rank, const struct trace_call *words,
                  struct share *share)
{
    const uint64_t flags = words->buffer_flags;
    const bool is_alone = words->operation == OP_COPY || words->operation == OP_COMBINE;

    *share = (struct share){
        .party = {.key = rank, .size = 1},
        .call = {.operation = (enum operation)words->operation, .count = (uint32_t)words->count},
        .source = {words->op0, (flags & HOST_OP0) != 0},
        .second = {words->op1, (flags & HOST_OP1) != 0},
        .result = {words->operation == OP_BCAST ? words->op0 : words->result,
                   (flags & HOST_RESULT) != 0},
    };
    share->can_be_judged = decode_arithmetic(exchange, words, &share->call) &&
                           (flags & (STREAM_OP0 | STREAM_RESULT)) == 0;
    return is_alone || decode_party(exchange, rank, words, share);
}
