/*
 * Random moves in the firmware's place: every operand mode, streams, ragged segments, bad addresses
 * and nonsense, with resets in mid-flight. The built-in firmware issues few of these.
 */
#include <inttypes.h>
#include <string.h>

#include "tests/support/jobs.h"
#include "tests/support/plugins.h"
#include "tests/support/random_moves.h"
#include "tests/support/test.h"

enum {
    ROUNDS = 6
};

static void prepare_card(struct bench *bench, uint32_t index, struct random *random, bool resets)
{
    struct card *const card = bench->testbed->cluster->cards[index];
    struct player *const player = player_of(bench, index);
    const cycle now = clock_now(&card->ports.clock);
    uint8_t bytes[BURST_BYTES];

    if (resets) {
        network_port_drop_earlier(&card->ports.network);
        player_reset(player);
        write_random_tables(card, random);
    }
    card->ports.kernel.loopback = happens(random, 2);
    for (uint32_t left = random_below(random, 24); left > 0; left--) {
        fill_with_edge_bytes(bytes, sizeof bytes, random);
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

    player_note(player, dataplane->lacks_rx_buffer(dataplane), now);
    if (dataplane->find_wait(dataplane, &wait)) {
        player_note(player, wait.kind + wait.card + wait.sequence, wait.why ? strlen(wait.why) : 0);
    }
    for (uint32_t position = 0; dataplane->find_held(dataplane, position, &held); position++) {
        player_note(player, held.buffer + held.is_partial + held.card, held.sequence + held.count);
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
    const uint32_t card = random_below(random, PLAYERS);
    const uint64_t inbound = rank_entry(PLAYER_COMM, random_below(random, PLAYERS)) + RANK_INBOUND;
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
    struct cluster_config config = cluster_default_config(PLAYERS);
    struct bench bench;

    randomize_timing(&config, &random);
    config.card.create_firmware = player_create;
    config.card.enacted = happens(&random, 4) ? erratum_bit(RENDEZVOUS_ADVANCES_SEQUENCE) : 0;
    bench_open(&bench, config, engine, plugin);
    for (uint32_t card = 0; card < PLAYERS; card++) {
        player_of(&bench, card)->bench = &bench;
        player_of(&bench, card)->random = random_from(seed * PLAYERS + card);
        fill_memories(bench.testbed->cluster->cards[card], &random);
    }
    for (uint32_t round = 0; round < ROUNDS; round++) {
        const bool resets = round == 0 || !happens(&random, 4);

        for (uint32_t card = 0; card < PLAYERS; card++) {
            prepare_card(&bench, card, &random, resets);
        }
        for (uint32_t left = 1 + random_below(&random, MOST_MOVES / 2); left > 0; left--) {
            add_random_moves(&bench, &random);
        }
        if (!plugin && happens(&random, 2)) {
            interrupt(&bench, &random);
        }
        run(&bench, seed);
        for (uint32_t card = 0; card < PLAYERS; card++) {
            player_of(&bench, card)->issued = player_of(&bench, card)->move_count;
            note_rest(&bench, card);
        }
        run(&bench, seed);
    }
    for (uint32_t card = 0; card < PLAYERS; card++) {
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
