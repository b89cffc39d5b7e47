/* Any words that loaded firmware may put: moves above all, between the hosts' requests. */
#include "model/move.h"
#include "sim/engines.h"
#include "sim/firmware/include/cclosim_link.h"
#include "tests/fuzz/cards.h"
#include "tests/fuzz/fuzz.h"

enum {
    SCRIPT_AT = REAL_EXCHANGE_BYTES,
    MOST_STEPS = 511,
    PATIENCE_CYCLES = 2000,
    REMOTE = 1 << 9, /* in a move's first word */
};

/* What one call makes puppet_firmware.c do. */
struct script {
    struct cards *cards;
    uint32_t rank;
    uint32_t steps;
};

static void add_step(struct script *script, uint32_t action, uint32_t where, uint32_t word)
{
    const uint32_t step[] = {action, where, word};

    if (script->steps == MOST_STEPS) {
        return;
    }
    for (size_t index = 0; index < ARRAY_LENGTH(step); index++) {
        access_write_word(script->cards->cluster, script->rank,
                          SCRIPT_AT + script->steps * sizeof step + 4 * index, step[index]);
    }
    script->steps++;
}

static void put(struct script *script, enum cclosim_channel channel, uint32_t usual)
{
    add_step(script, CCLOSIM_PUT, channel, choose_word(script->cards, usual));
}

static void put_address(struct script *script, enum cclosim_channel channel)
{
    const uint64_t address = choose_address(script->cards);

    add_step(script, CCLOSIM_PUT, channel, (uint32_t)address);
    add_step(script, CCLOSIM_PUT, channel, (uint32_t)(address >> 32));
}

static void put_operand(struct script *script, uint32_t mode)
{
    if (mode == MODE_IMMEDIATE) {
        put_address(script, CCLOSIM_MOVES);
    } else if (mode == MODE_STRIDE) {
        put(script, CCLOSIM_MOVES, 16);
    }
}

/* The words are those that the first asks for, as docs/own-firmware.md gives them. */
static void add_move(struct script *script)
{
    struct cards *const cards = script->cards;
    uint32_t first = 0;

    for (uint32_t shift = 0; shift < 24; shift += 8) {
        first |= choose_below(cards, 256) << shift;
    }
    const uint32_t op1 = first >> 3 & 7;
    const uint32_t result = first >> 6 & 7;

    add_step(script, CCLOSIM_PUT, CCLOSIM_MOVES, first);
    add_step(script, CCLOSIM_PUT, CCLOSIM_MOVES, choose_count(cards));
    put(script, CCLOSIM_MOVES, choose_arith(cards) / 4);
    put_operand(script, first & 7);
    put_operand(script, op1);
    if (op1 == MODE_RECEIVE) {
        put(script, CCLOSIM_MOVES, choose_rank(cards));
        put(script, CCLOSIM_MOVES, 0);
    }
    put_operand(script, result);
    if (first & REMOTE || result == MODE_STREAM) {
        put(script, CCLOSIM_MOVES, 0);
    }
    if (first & REMOTE || op1 == MODE_RECEIVE) {
        put(script, CCLOSIM_MOVES, WORLD_AT / 4);
    }
    if (first & REMOTE) {
        put(script, CCLOSIM_MOVES, choose_rank(cards));
    }
}

static void add_offer(struct script *script)
{
    put(script, CCLOSIM_RENDEZVOUS, choose_rank(script->cards));
    put_address(script, CCLOSIM_RENDEZVOUS);
    put(script, CCLOSIM_RENDEZVOUS, 0);
    put(script, CCLOSIM_RENDEZVOUS, 16);
    put(script, CCLOSIM_RENDEZVOUS, 0);
    put(script, CCLOSIM_RENDEZVOUS, script->rank);
}

static void add_any_action(struct script *script)
{
    struct cards *const cards = script->cards;
    const uint32_t action = choose_word(cards, choose_below(cards, CCLOSIM_SLEEP + 1));
    const uint32_t where = action == CCLOSIM_READ_WORD || action == CCLOSIM_WRITE_WORD
                               ? choose_offset(cards)
                               : choose_word(cards, choose_below(cards, CCLOSIM_CHANNEL_COUNT));
    const uint32_t word = choose_word(cards, 0);

    for (uint32_t left = 1 + choose_below(cards, 16); left > 0; left--) {
        add_step(script, action, where, word);
    }
}

static void add_status(struct script *script)
{
    add_step(script, CCLOSIM_GET, CCLOSIM_MOVES, 0);
}

static void make_call(struct cards *cards)
{
    static void (*const parts[])(struct script *) = {add_move,  add_status, add_move,
                                                     add_offer, add_move,   add_any_action};
    struct script script = {cards, choose_rank(cards), 0};
    const uint32_t controller = choose_below(cards, CONTROLLER_COUNT);
    struct call_words call = {.comm = WORLD_AT, .op0 = SCRIPT_AT};

    call.operation = choose_word(cards, OP_SEND);
    call.function = choose_word(cards, 0);
    for (uint32_t left = 1 + choose_below(cards, 64); left > 0 && cards_go_on(cards); left--) {
        parts[choose_below(cards, ARRAY_LENGTH(parts))](&script);
    }
    call.count = script.steps;
    access_start_call(cards->cluster, script.rank, controller, &call, false);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct cards cards;
    struct cluster_config config = cards_begin(&cards, bytes, length);
    const struct engine_choices choices = {
        .firmwares = (const char *[]){BUILD_DIRECTORY "/firmware/puppet.so", NULL},
        .patience = PATIENCE_CYCLES,
        .no_interlock = choose_below(&cards, 2),
    };
    struct error error;
    struct engines *const engines = engines_open(&choices, config.ranks, &error);

    assert(engines);
    config.engines = engines;
    config.card.exchange_bytes = 2 * REAL_EXCHANGE_BYTES;
    cards_open(&cards, &config);
    while (cards_go_on(&cards)) {
        (choose_below(&cards, 2) == 0 ? make_call : cards_make_request)(&cards);
    }
    cards_close(&cards);
    engines_close(engines, &error);
    return 0;
}
