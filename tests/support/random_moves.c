#include "tests/support/random_moves.h"

#include "tests/support/jobs.h"

enum {
    ARITHS = 0x1100,
    ARITH_BYTES = 0x40,
    RX_AT = DATA_BYTES,
    RX_STRIDE = 0x2000,
    MEMORY_BYTES = 0x200000,
    GOOD_ARITHS = 10, /* the card refuses those that follow */
};

static const struct {
    uint32_t bytes;
    uint32_t compressed_bytes;
    uint32_t on_compressed;
    uint32_t sum;
} ariths[] = {
    {4, 4, 0, ALU_ADD_FLOAT32}, {8, 8, 0, ALU_ADD_FLOAT64}, {4, 4, 0, ALU_ADD_INT32},
    {8, 8, 0, ALU_ADD_INT64},   {2, 2, 0, ALU_ADD_FLOAT16}, {1, 1, 0, ALU_ADD_INT32},
    {4, 2, 1, ALU_ADD_FLOAT16}, {4, 2, 1, ALU_ADD_FLOAT16}, {4, 2, 0, ALU_ADD_FLOAT32},
    {4, 2, 0, ALU_ADD_FLOAT32}, {8, 2, 0, ALU_ADD_FLOAT64}, {3, 3, 0, ALU_ADD_INT32},
    {4, 4, 0, ALU_ID_COUNT},
};

bool happens(struct random *random, uint32_t one_in)
{
    return random_below(random, one_in) == 0;
}

void write_random_tables(struct card *card, struct random *random)
{
    static const uint32_t segments[] = {64, 256, 4032, 4096, 8192, 8192, 8192, 8192, 100, 0};
    static const uint32_t counts[] = {1, 3, 16, 40, 100};
    const uint32_t buffers = PICK(random, counts);

    card_write_word(card, PLAYER_COMM + COMM_LOCAL_RANK, card->ports.card);
    for (uint32_t rank = 0; rank <= PLAYERS; rank++) {
        card_write_word(card, rank_entry(PLAYER_COMM, rank) + RANK_SESSION, rank);
        card_write_word(card, rank_entry(PLAYER_COMM, rank) + RANK_INBOUND, UINT32_MAX - 2);
        card_write_word(card, rank_entry(PLAYER_COMM, rank) + RANK_OUTBOUND, UINT32_MAX - 2);
        card_write_word(card, rank_entry(PLAYER_COMM, rank) + RANK_SEGMENT_BYTES,
                        PICK(random, segments));
    }
    for (uint32_t index = 0; index < ARRAY_LENGTH(ariths); index++) {
        const uint64_t at = ARITHS + index * ARITH_BYTES;

        card_write_word(card, at + ARITH_ELEMENT_BYTES, ariths[index].bytes);
        card_write_word(card, at + ARITH_COMPRESSED_BYTES, ariths[index].compressed_bytes);
        card_write_word(card, at + ARITH_DECOMPRESSOR, CONVERTER_TO_FLOAT32);
        card_write_word(card, at + ARITH_FUNCTION_COUNT, 2);
        card_write_word(card, at + ARITH_ON_COMPRESSED, ariths[index].on_compressed);
        card_write_word(card, at + ARITH_ALU_IDS, ariths[index].sum);
        card_write_word(card, at + ARITH_ALU_IDS + 4, ariths[index].sum + ALU_MAX_FLOAT32);
    }
    for (uint32_t index = 0; index < buffers; index++) {
        card_write_word(card, rx_entry(index) + RX_STATUS,
                        happens(random, 50) ? RX_ERROR : RX_IDLE);
        card_write_word(card, rx_entry(index) + RX_ADDRESS,
                        happens(random, 50) ? MEMORY_BYTES - 100 : RX_AT + index * RX_STRIDE);
    }
    card_write_word(card, REG_RX_BUFFER_BYTES, RX_STRIDE / 2);
    card_write_word(card, REG_RX_BUFFER_COUNT, buffers);
}

void fill_with_edge_bytes(uint8_t *bytes, size_t count, struct random *random)
{
    static const uint8_t special[] = {0, 0, 0, 0, 0x7C, 0x7F, 0x80, 0xF0, 0xFC, 0xFF};

    for (size_t at = 0; at < count; at++) {
        bytes[at] = happens(random, 2) ? PICK(random, special) : (uint8_t)random_below(random, 256);
    }
}

void fill_memories(struct card *card, struct random *random)
{
    static uint8_t bytes[DATA_BYTES / 2];

    for (uint32_t host = 0; host < 2; host++) {
        fill_with_edge_bytes(bytes, sizeof bytes, random);
        memory_map(card_memory(card, host), 0, MEMORY_BYTES);
        memory_allocate(card_memory(card, host), 0, host ? DATA_BYTES / 2 : MEMORY_BYTES / 2);
        memory_write(card_memory(card, host), 0, bytes, sizeof bytes);
    }
}

static struct operand random_operand(struct random *random)
{
    static const enum operand_mode modes[] = {MODE_IMMEDIATE, MODE_IMMEDIATE, MODE_IMMEDIATE,
                                              MODE_INCREMENT, MODE_REPEAT,    MODE_STRIDE};
    struct operand operand;

    operand.mode = PICK(random, modes);
    operand.host = happens(random, 3);
    operand.compressed = happens(random, 2);
    operand.stride = (int32_t)random_below(random, 2000) - 500;
    operand.address = happens(random, 30) ? MEMORY_BYTES - random_below(random, 6000)
                                          : random_below(random, DATA_BYTES / 2);
    return operand;
}

static struct move random_move(struct random *random)
{
    static const uint32_t limits[] = {3, 40, 40, 600, 2100, 2100, 9000};
    const uint32_t arith =
        random_below(random, happens(random, 8) ? ARRAY_LENGTH(ariths) : GOOD_ARITHS);
    struct move move = {.comm = PLAYER_COMM, .arith = ARITHS + arith * ARITH_BYTES};
    const uint32_t limit = PICK(random, limits);

    move.count = happens(random, 40) ? 0 : 1 + random_below(random, limit);
    move.function = random_below(random, happens(random, 30) ? 3 : 2);
    move.op0 = random_operand(random);
    move.op1 = random_operand(random);
    move.result = random_operand(random);
    move.target_tag = random_below(random, 2);
    if (happens(random, 2)) {
        (happens(random, 4) ? &move.op0 : &move.op1)->mode = MODE_NONE;
    }
    if (happens(random, 6)) {
        move.op0.mode = MODE_STREAM;
    }
    if (happens(random, 5)) {
        move.result.mode = happens(random, 4) ? MODE_NONE : MODE_STREAM;
    }
    return move;
}

static void spoil(struct move *move, struct random *random)
{
    switch (random_below(random, 5)) {
    case 0:
        move->op0.mode = (enum operand_mode)random_below(random, MODE_STRIDE + 1);
        move->op1.mode = (enum operand_mode)random_below(random, MODE_STRIDE + 1);
        break;
    case 1:
        move->result.mode = MODE_RECEIVE;
        break;
    case 2:
        move->arith = ARITHS;
        move->count = UINT32_MAX / 2;
        break;
    case 3:
        move->target_rank = happens(random, 2) ? PLAYERS : UINT32_MAX;
        break;
    default:
        move->count /= 2;
        break;
    }
}

static void add_move(struct player *player, struct move move, struct random *random)
{
    if (happens(random, 25)) {
        spoil(&move, random);
    }
    player->moves[player->move_count++] = move;
}

void add_random_moves(const struct bench *bench, struct random *random)
{
    const uint32_t card = random_below(random, PLAYERS);
    struct move move = random_move(random);
    struct move receive = random_move(random);

    move.remote = happens(random, 2);
    move.rendezvous = move.remote && happens(random, 3);
    move.target_rank = random_below(random, PLAYERS);
    receive.op1.mode = MODE_RECEIVE;
    receive.op1.host = false;
    receive.op1.compressed = move.result.compressed;
    receive.count = move.count;
    receive.arith = move.arith;
    receive.source_rank = card;
    receive.source_tag = move.target_tag;
    if (is_sent(&move) && !move.rendezvous && move.result.mode != MODE_STREAM) {
        move.target_tag = happens(random, 4) ? TAG_ANY : move.target_tag;
        add_move(player_of(bench, card), move, random);
        add_move(player_of(bench, move.target_rank), receive, random);
    } else {
        add_move(player_of(bench, card), move, random);
    }
}
