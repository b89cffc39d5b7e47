/*
 * Random moves in the firmware's place: every operand mode, streams, ragged segments, bad addresses
 * and nonsense, with resets in mid-flight. The built-in firmware issues few of these.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "tests/support/engines.h"
#include "tests/support/jobs.h"
#include "tests/support/plugins.h"
#include "tests/support/test.h"

enum {
    CARDS = 2,
    ROUNDS = 6,
    MOST_MOVES = 48,
    MOVES_IN_FLIGHT = 16,
    COMM = 0x1000,
    ARITHS = 0x1100,
    ARITH_BYTES = 0x40,
    DATA_BYTES = 0x20000,
    RX_AT = DATA_BYTES,
    RX_STRIDE = 0x2000,
    MEMORY_BYTES = 0x200000,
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
    {4, 2, 0, ALU_ADD_FLOAT32}, {8, 2, 0, ALU_ADD_FLOAT64}, /* the card refuses what follows */
    {3, 3, 0, ALU_ADD_INT32},   {4, 4, 0, ALU_ID_COUNT},
};

enum {
    GOOD_ARITHS = 10
};

/* Firmware that issues a list of moves. Its dice fall alike on any engine that keeps its cycles. */
struct player {
    struct firmware interface;
    struct ports *ports;
    struct unit unit;
    struct random random;
    struct bench *bench;
    struct move moves[MOST_MOVES];
    uint32_t move_count;
    uint32_t issued;
    uint32_t in_flight;
    cycle next_issue;
    cycle reset_at;
    bool awaits_message;
    uint64_t good_moves;
};

static void note(struct player *player, uint64_t what, cycle now)
{
    bench_hash(player->bench, (const uint64_t[]){what, now}, 2 * sizeof what);
}

static void collect(struct player *player, cycle now)
{
    struct ports *const ports = player->ports;
    const struct notification *notification;
    const uint32_t *status;

    while ((status = fifo_front(&ports->statuses, &player->unit, now))) {
        note(player, *status, now);
        player->good_moves += *status == 0;
        player->in_flight--;
        fifo_pop(&ports->statuses, now);
    }
    while ((notification = fifo_front(&ports->notifications, &player->unit, now))) {
        note(player, notification->header.address + notification->write_failed, now);
        fifo_pop(&ports->notifications, now);
        ports_stay_busy(ports, now + 1);
    }
}

static void offer_addresses(struct player *player, cycle now)
{
    struct fifo *const offers = &player->ports->offers;

    for (uint32_t left = random_below(&player->random, 9);
         left > 0 && offers->count + offers->popped < offers->depth; left--) {
        FIFO_PUSH(offers, struct offer, now + 1) = (struct offer){
            .header = {.type = MESSAGE_ADDRESS, .session = left % CARDS, .address = now},
        };
    }
}

static void issue(struct player *player, cycle now)
{
    static const uint32_t pauses[] = {1, 1, 1, 13, 40, 300};

    if (player->issued == player->move_count || player->in_flight == MOVES_IN_FLIGHT ||
        !unit_reached(&player->unit, player->next_issue, now)) {
        return;
    }
    FIFO_PUSH(&player->ports->moves, struct move, now + 1) = player->moves[player->issued++];
    player->in_flight++;
    if (random_below(&player->random, 6) == 0) {
        offer_addresses(player, now);
    }
    player->next_issue = now + PICK(&player->random, pauses);
    unit_wake(&player->unit, player->next_issue);
}

static void probe(struct player *player, cycle now)
{
    struct ports *const ports = player->ports;
    const uint32_t peer = CARDS - 1 - ports->card;
    const struct header wanted = {
        .session = peer,
        .source = peer,
        .sequence = exchange_read(&ports->exchange, rank_entry(COMM, peer) + RANK_INBOUND),
    };

    if (ports->dataplane->has_message(ports->dataplane, &wanted, &player->unit, now)) {
        note(player, wanted.sequence, now);
        player->awaits_message = false;
    }
}

static void reset(struct player *player)
{
    struct ports *const ports = player->ports;

    ports->dataplane->reset(ports->dataplane);
    stream_clear(&ports->kernel.input);
    player->in_flight = 0;
}

static void step(struct unit *unit, cycle now)
{
    struct player *const player = CONTAINER_OF(unit, struct player, unit);
    struct ports *const ports = player->ports;

    if (player->awaits_message) {
        probe(player, now);
    }
    if (player->reset_at != NEVER && unit_reached(unit, player->reset_at, now)) {
        reset(player);
        ports->dataplane->start(ports->dataplane, 0);
        player->reset_at = NEVER;
        ports_stay_busy(ports, now + 200); /* as ending the call does */
    }
    collect(player, now);
    issue(player, now);
}

static void destroy_player(struct firmware *firmware)
{
    free(firmware);
}

static struct firmware *create_player(struct ports *ports, const struct firmware_timing *timing)
{
    struct player *const player = calloc(1, sizeof *player);

    (void)timing;
    player->interface.destroy = destroy_player;
    player->ports = ports;
    clock_add(&ports->clock, &player->unit, step);
    return &player->interface;
}

static struct player *player_of(const struct bench *bench, uint32_t card)
{
    return CONTAINER_OF(bench->testbed->cluster->cards[card]->firmware, struct player, interface);
}

static bool happens(struct random *random, uint32_t one_in)
{
    return random_below(random, one_in) == 0;
}

static void write_tables(struct card *card, struct random *random)
{
    static const uint32_t segments[] = {64, 256, 4032, 4096, 8192, 8192, 8192, 8192, 100, 0};
    static const uint32_t counts[] = {1, 3, 16, 40, 100};
    const uint32_t buffers = PICK(random, counts);

    card_write_word(card, COMM + COMM_LOCAL_RANK, card->ports.card);
    for (uint32_t rank = 0; rank <= CARDS; rank++) {
        card_write_word(card, rank_entry(COMM, rank) + RANK_SESSION, rank);
        card_write_word(card, rank_entry(COMM, rank) + RANK_INBOUND, UINT32_MAX - 2);
        card_write_word(card, rank_entry(COMM, rank) + RANK_OUTBOUND, UINT32_MAX - 2);
        card_write_word(card, rank_entry(COMM, rank) + RANK_SEGMENT_BYTES, PICK(random, segments));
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

/* Bytes that make zeros, subnormals, infinities and NaNs are far more likely than others. */
static void fill(uint8_t *bytes, size_t count, struct random *random)
{
    static const uint8_t special[] = {0, 0, 0, 0, 0x7C, 0x7F, 0x80, 0xF0, 0xFC, 0xFF};

    for (size_t at = 0; at < count; at++) {
        bytes[at] = happens(random, 2) ? PICK(random, special) : (uint8_t)random_below(random, 256);
    }
}

static void fill_memories(struct card *card, struct random *random)
{
    static uint8_t bytes[DATA_BYTES / 2];

    for (uint32_t host = 0; host < 2; host++) {
        fill(bytes, sizeof bytes, random);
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
    struct move move = {.comm = COMM, .arith = ARITHS + arith * ARITH_BYTES};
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
        move->target_rank = happens(random, 2) ? CARDS : UINT32_MAX;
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

/* A local move, or a send and the receive that goes with it. */
static void add_moves(const struct bench *bench, struct random *random)
{
    const uint32_t card = random_below(random, CARDS);
    struct move move = random_move(random);
    struct move receive = random_move(random);

    move.remote = happens(random, 2);
    move.rendezvous = move.remote && happens(random, 3);
    move.target_rank = random_below(random, CARDS);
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

static void prepare_card(struct bench *bench, uint32_t index, struct random *random, bool resets)
{
    struct card *const card = bench->testbed->cluster->cards[index];
    struct player *const player = player_of(bench, index);
    const cycle now = clock_now(&card->ports.clock);
    uint8_t bytes[BURST_BYTES];

    if (resets) {
        network_port_drop_earlier(&card->ports.network);
        reset(player);
        write_tables(card, random);
    }
    card->ports.kernel.loopback = happens(random, 2);
    for (uint32_t left = random_below(random, 24); left > 0; left--) {
        fill(bytes, sizeof bytes, random);
        card_stream_in(card, bytes, 1 + random_below(random, sizeof bytes));
    }
    player->move_count = 0;
    player->issued = 0;
    player->awaits_message = true;
    player->reset_at = happens(random, 6) ? now + 1 + random_below(random, 3000) : NEVER;
    unit_wake(&player->unit, now + 1);
}

/* Hashes all that would explain a hang, and then ends it. */
static void note_rest(struct bench *bench, uint32_t card)
{
    struct player *const player = player_of(bench, card);
    struct dataplane *const dataplane = player->ports->dataplane;
    const cycle now = clock_now(&player->ports->clock);
    struct wait wait;
    struct held held;

    note(player, dataplane->lacks_rx_buffer(dataplane), now);
    if (dataplane->find_wait(dataplane, &wait)) {
        note(player, wait.kind + wait.card + wait.sequence, wait.why ? strlen(wait.why) : 0);
    }
    for (uint32_t position = 0; dataplane->find_held(dataplane, position, &held); position++) {
        note(player, held.buffer + held.is_partial + held.card, held.sequence + held.count);
    }
    dataplane->abandon_moves(dataplane);
    player->in_flight = 0;
}

static void run(const struct bench *bench, uint64_t seed)
{
    struct runtime *const runtime = &bench->testbed->cluster->runtime;

    runtime_run(runtime, UINT64_MAX);
    if (runtime->is_halted) {
        fail_msg("seed %" PRIu64 ": %s", seed, runtime->halt_cause.text);
    }
}

/* What a host may do at any moment: change a sequence number, or give the moves up. */
static void interrupt(struct bench *bench, struct random *random)
{
    struct cluster *const cluster = bench->testbed->cluster;
    struct scheduler *const scheduler = &cluster->runtime.scheduler;
    const picoseconds when = scheduler->now + (picoseconds)1000 * random_below(random, 20000);
    const uint32_t card = random_below(random, CARDS);
    const uint64_t inbound = rank_entry(COMM, random_below(random, CARDS)) + RANK_INBOUND;
    struct ports *const ports = &cluster->cards[card]->ports;

    while (scheduler_next_time(scheduler) <= when && !cluster->runtime.is_halted) {
        scheduler_step(scheduler);
    }
    if (cluster->runtime.is_halted) {
        return;
    }
    scheduler_advance(scheduler, when);
    if (happens(random, 2)) {
        card_write_word(cluster->cards[card], inbound,
                        exchange_read(&ports->exchange, inbound) + 1);
        return;
    }
    ports->dataplane->abandon_moves(ports->dataplane);
    stream_clear(&ports->kernel.input); /* the model has taken a whole burst, and the RTL a part */
    ports_stay_busy(ports, clock_now(&ports->clock) + 200);
    player_of(bench, card)->in_flight = 0;
}

static void note_memories(struct bench *bench, struct card *card)
{
    static uint8_t bytes[2 * DATA_BYTES];

    for (uint32_t host = 0; host < 2; host++) {
        memory_read(card_memory(card, host), 0, bytes, sizeof bytes);
        bench_hash(bench, bytes, sizeof bytes);
    }
    bench_hash(bench, card->ports.exchange.words, card->ports.exchange.bytes);
}

/* Returns a hash of all that happened. */
static uint64_t play(uint64_t seed, const char *engine, const char *plugin, uint64_t *good_moves)
{
    struct random random = random_from(seed);
    struct cluster_config config = cluster_default_config(CARDS);
    struct bench bench;

    randomize_timing(&config, &random);
    config.card.create_firmware = create_player;
    config.card.enacted = happens(&random, 4) ? erratum_bit(RENDEZVOUS_ADVANCES_SEQUENCE) : 0;
    bench_open(&bench, config, engine, plugin);
    for (uint32_t card = 0; card < CARDS; card++) {
        player_of(&bench, card)->bench = &bench;
        player_of(&bench, card)->random = random_from(seed * CARDS + card);
        fill_memories(bench.testbed->cluster->cards[card], &random);
    }
    for (uint32_t round = 0; round < ROUNDS; round++) {
        const bool resets = round == 0 || !happens(&random, 4);

        for (uint32_t card = 0; card < CARDS; card++) {
            prepare_card(&bench, card, &random, resets);
        }
        for (uint32_t left = 1 + random_below(&random, MOST_MOVES / 2); left > 0; left--) {
            add_moves(&bench, &random);
        }
        if (!plugin && happens(&random, 2)) {
            interrupt(&bench, &random);
        }
        run(&bench, seed);
        for (uint32_t card = 0; card < CARDS; card++) {
            player_of(&bench, card)->issued = player_of(&bench, card)->move_count;
            note_rest(&bench, card);
        }
        run(&bench, seed);
    }
    for (uint32_t card = 0; card < CARDS; card++) {
        note_memories(&bench, bench.testbed->cluster->cards[card]);
        *good_moves += player_of(&bench, card)->good_moves;
    }
    bench_close(&bench);
    return bench.hash;
}

static void assert_plays_as_the_model(const char *engine)
{
    const uint64_t seeds = seeds_to_try(40);
    uint64_t good_moves = 0;

    require_rtl_engine();
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        if (play(seed, engine, NULL, &good_moves) != play(seed, "model", NULL, &(uint64_t){0})) {
            fail_msg("seed %" PRIu64 " goes differently on %s and on the model", seed, engine);
        }
    }
    print_message("%" PRIu64 " moves ended well\n", good_moves);
    assert_true(good_moves > 10 * seeds);
}

static void no_beat_differs_in_lockstep(void **state)
{
    (void)state;
    assert_plays_as_the_model("lockstep");
}

static void the_rtl_alone_gives_the_same_events_and_hangs(void **state)
{
    (void)state;
    assert_plays_as_the_model("rtl");
}

static void stalled_rtl_raises_no_false_alarm(void **state)
{
    const char *const plugin = plugin_path("planted");
    const uint64_t seeds = seeds_to_try(30);
    uint64_t good_moves = 0;

    (void)state;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        play(seed, "lockstep", plugin, &good_moves);
    }
    assert_true(good_moves > 10 * seeds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_beat_differs_in_lockstep),
        cmocka_unit_test(the_rtl_alone_gives_the_same_events_and_hangs),
        cmocka_unit_test(stalled_rtl_raises_no_false_alarm),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
