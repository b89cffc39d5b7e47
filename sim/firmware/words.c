#include "sim/firmware/words.h"

#include <assert.h>

#include "core/util.h"

/* Where the fields of a move's first word begin. Threes are in the order op0, op1, result. */
enum {
    MODES_BIT = 0,
    MODE_BITS = 3,
    REMOTE_BIT = 9,
    COMPRESSED_BIT = 10,
    FUNCTION_BIT = 13,
    FUNCTION_BITS = 4,
    HOST_BIT = 17,
    RENDEZVOUS_BIT = 20,
};

enum notification_word {
    NOTIFIED_TYPE,
    NOTIFIED_SOURCE,
    NOTIFIED_TAG,
    NOTIFIED_ADDRESS,
    NOTIFIED_HOST = NOTIFIED_ADDRESS + 2,
    NOTIFIED_COUNT,
};

void queue_put(struct word_queue *queue, uint32_t word)
{
    assert(queue->count < QUEUE_WORDS);
    queue->words[(queue->head + queue->count++) % QUEUE_WORDS] = word;
}

uint32_t queue_take(struct word_queue *queue)
{
    const uint32_t word = queue_at(queue, 0);

    assert(queue->count > 0);
    queue->head = (queue->head + 1) % QUEUE_WORDS;
    queue->count--;
    return word;
}

static void put_address(struct word_queue *queue, uint64_t address)
{
    queue_put(queue, (uint32_t)address);
    queue_put(queue, (uint32_t)(address >> 32));
}

static uint64_t take_address(struct word_queue *queue)
{
    const uint64_t low = queue_take(queue);

    return low | (uint64_t)queue_take(queue) << 32;
}

void words_put_call(struct word_queue *queue, const struct call_words *call)
{
    const uint32_t scalars[] = {call->operation, call->count,       call->comm,
                                call->root,      call->function,    call->tag,
                                call->arith,     call->compression, call->buffer_flags};

    for (size_t index = 0; index < ARRAY_LENGTH(scalars); index++) {
        queue_put(queue, scalars[index]);
    }
    put_address(queue, call->op0);
    put_address(queue, call->op1);
    put_address(queue, call->result);
}

bool words_hold_call(const struct word_queue *queue, const struct call_words *call)
{
    struct word_queue sought = {0};

    words_put_call(&sought, call);
    for (uint32_t start = 0; start + CALL_WORDS <= queue->count; start++) {
        uint32_t same = 0;

        while (same < CALL_WORDS && queue_at(queue, start + same) == queue_at(&sought, same)) {
            same++;
        }
        if (same == CALL_WORDS) {
            return true;
        }
    }
    return false;
}

static uint32_t field_of(uint32_t word, uint32_t first_bit, uint32_t bits)
{
    return word >> first_bit & ((1U << bits) - 1);
}

static struct operand operand_of(uint32_t first, uint32_t index)
{
    return (struct operand){
        .mode = (enum operand_mode)field_of(first, MODES_BIT + index * MODE_BITS, MODE_BITS),
        .compressed = field_of(first, COMPRESSED_BIT + index, 1),
        .host = field_of(first, HOST_BIT + index, 1),
    };
}

static struct move outline_of(uint32_t first)
{
    return (struct move){
        .op0 = operand_of(first, 0),
        .op1 = operand_of(first, 1),
        .result = operand_of(first, 2),
        .function = field_of(first, FUNCTION_BIT, FUNCTION_BITS),
        .remote = field_of(first, REMOTE_BIT, 1),
        .rendezvous = field_of(first, RENDEZVOUS_BIT, 1),
    };
}

static bool has_target_tag(const struct move *move)
{
    return move->remote || move->result.mode == MODE_STREAM;
}

static bool has_comm(const struct move *move)
{
    return move->remote || move->op1.mode == MODE_RECEIVE;
}

static uint32_t words_of_operand(const struct operand *operand)
{
    return operand->mode == MODE_IMMEDIATE ? 2 : operand->mode == MODE_STRIDE;
}

uint32_t words_of_move(uint32_t first)
{
    const struct move move = outline_of(first);
    const uint32_t op1 = move.op1.mode == MODE_RECEIVE ? 2 : words_of_operand(&move.op1);

    return 3 + words_of_operand(&move.op0) + op1 + words_of_operand(&move.result) +
           has_target_tag(&move) + has_comm(&move) + move.remote;
}

static void take_operand(struct word_queue *queue, struct operand *operand)
{
    if (operand->mode == MODE_IMMEDIATE) {
        operand->address = take_address(queue);
    } else if (operand->mode == MODE_STRIDE) {
        operand->stride = (int32_t)queue_take(queue);
    }
}

/* A move counts exchange memory in words. An offset that is too large stays so. */
static uint32_t take_offset(struct word_queue *queue)
{
    return min32(queue_take(queue), UINT32_MAX / 4) * 4;
}

struct move words_take_move(struct word_queue *queue)
{
    struct move move = outline_of(queue_take(queue));

    move.count = queue_take(queue);
    move.arith = take_offset(queue);
    take_operand(queue, &move.op0);
    take_operand(queue, &move.op1);
    if (move.op1.mode == MODE_RECEIVE) {
        move.source_rank = queue_take(queue);
        move.source_tag = queue_take(queue);
    }
    take_operand(queue, &move.result);
    move.target_tag = has_target_tag(&move) ? queue_take(queue) : 0;
    move.comm = has_comm(&move) ? take_offset(queue) : 0;
    move.target_rank = move.remote ? queue_take(queue) : 0;
    return move;
}

struct header words_take_offer(struct word_queue *queue)
{
    struct header offer = {.type = MESSAGE_ADDRESS};

    offer.session = queue_take(queue);
    offer.address = take_address(queue);
    offer.host = queue_take(queue) != 0;
    offer.count = queue_take(queue);
    offer.tag = queue_take(queue);
    offer.source = queue_take(queue);
    return offer;
}

void words_put_notification(struct word_queue *queue, const struct header *header)
{
    queue_put(queue, header->type);
    queue_put(queue, header->source);
    queue_put(queue, header->tag);
    put_address(queue, header->address);
    queue_put(queue, header->host);
    queue_put(queue, header->count);
}

bool words_find_notification(const struct word_queue *queue, uint32_t position,
                             struct header *header)
{
    const uint32_t type = queue_at(queue, position + NOTIFIED_TYPE);

    if (position + RENDEZVOUS_WORDS > queue->count ||
        (type != MESSAGE_ADDRESS && type != MESSAGE_DONE)) {
        return false;
    }
    *header = (struct header){
        .type = (enum message_type)type,
        .source = queue_at(queue, position + NOTIFIED_SOURCE),
        .tag = queue_at(queue, position + NOTIFIED_TAG),
        .count = queue_at(queue, position + NOTIFIED_COUNT),
    };
    return true;
}
