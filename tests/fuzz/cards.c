#include "tests/fuzz/cards.h"

#include <stdlib.h>
#include <string.h>

#include "sim/hang.h"
#include "sim/recording.h"

enum {
    MOST_EVENTS = 6000, /* one call can rightly move 4 GiB */
    RX_BUFFERS = 4,
    RX_BYTES = KIB,
    SLOT_BYTES = 16 * KIB, /* of each buffer; the first is for the rx buffers */
    SPARES_AT = 5 * SLOT_BYTES,
    MAPPED_BYTES = SPARES_AT + SPARE_COUNT * SLOT_BYTES,
};

uint32_t choose_below(struct cards *cards, uint32_t bound)
{
    const uint8_t *const byte = take_bytes(&cards->input, 1);

    return byte ? *byte % bound : 0;
}

uint32_t choose_word(struct cards *cards, uint32_t usual)
{
    const uint32_t byte = choose_below(cards, 256);
    const uint32_t low = byte % 32;
    uint32_t word = 0;

    switch (byte / 32) {
    case 3:
        return low;
    case 4:
        return usual + low - 16;
    case 5:
        return 1U << low;
    case 6:
        return UINT32_MAX >> low;
    case 7:
        for (uint32_t left = 1 + low % 4; left > 0; left--) {
            word = word << 8 | choose_below(cards, 256);
        }
        return word;
    default:
        return usual;
    }
}

uint32_t choose_rank(struct cards *cards)
{
    return choose_below(cards, cards->cluster->ranks);
}

uint32_t choose_count(struct cards *cards)
{
    static const uint32_t counts[] = {16, 1, 100, 256, 257, 1000, 1100, 3000};
    const uint32_t count = choose_word(cards, counts[choose_below(cards, ARRAY_LENGTH(counts))]);

    cards->largest_count = max32(cards->largest_count, count);
    return count;
}

uint32_t choose_arith(struct cards *cards)
{
    return ARITHS_AT + choose_below(cards, ARITH_COUNT) * ARITH_BYTES;
}

uint32_t choose_offset(struct cards *cards)
{
    static const struct {
        uint32_t start;
        uint32_t bytes;
    } tables[] = {
        {REG_RX_BUFFER_COUNT, REG_RX_BUFFERS + RX_BUFFERS * RX_ENTRY_BYTES},
        {WORLD_AT, COMM_RANKS + 4 * RANK_ENTRY_BYTES},
        {ARITHS_AT, ARITH_COUNT * ARITH_BYTES},
        {REG_FIXED_WORDS, REAL_EXCHANGE_BYTES - REG_FIXED_WORDS},
    };
    const uint32_t table = choose_below(cards, ARRAY_LENGTH(tables));

    return choose_word(cards,
                       tables[table].start + 4 * choose_below(cards, tables[table].bytes / 4));
}

uint64_t choose_address(struct cards *cards)
{
    const uint32_t slot = choose_below(cards, 8);
    const uint64_t low = choose_word(cards, (slot + 1) * SLOT_BYTES);

    return slot == 7 ? (uint64_t)choose_word(cards, 0) << 32 | low : low;
}

struct cluster_config cards_begin(struct cards *cards, const uint8_t *bytes, size_t length)
{
    *cards =
        (struct cards){.input = {.next = bytes, .end = bytes + length}, .events_left = MOST_EVENTS};
    struct cluster_config config = cluster_default_config(1 + (1 + choose_below(cards, 4)) % 4);
    const uint32_t flags = choose_below(cards, 256);

    config.card.revision = flags & 1 ? REVISION_A0BA7EA : REVISION_MAIN;
    config.card.enacted = flags & 2 ? errata_enactable(config.card.revision) : 0;
    config.card.no_payload = flags & 4;
    config.card.kernel_loopback = flags & 8;
    config.card.numbers_own_block = flags & 16;
    config.card.exchange_bytes = flags & 32 ? 2 * REAL_EXCHANGE_BYTES : REAL_EXCHANGE_BYTES;
    config.fabric.nic.profile = flags & 64 ? ROCE_COYOTE_V1 : ROCE_STANDARD;
    return config;
}

static void check_finding(struct card_observer *observer, uint32_t card, cycle when,
                          enum monitor monitor, const char *text)
{
    struct cards *const cards = CONTAINER_OF(observer, struct cards, observer);

    assert(card < cards->cluster->ranks && when <= cluster_cycle(cards->cluster) + 1);
    assert(monitor < MONITOR_COUNT && text[0]);
    cards->findings++;
}

static void check_ending(struct card_observer *observer, uint32_t card, uint32_t controller)
{
    const struct cards *const cards = CONTAINER_OF(observer, struct cards, observer);
    const struct cluster *const cluster = cards->cluster;
    const uint32_t code = cluster->cards[card]->controllers.each[controller].result.return_code;
    const bool is_by_host = code == RETURN_TIMED_OUT || code == RETURN_NOT_READY;

    /* Users' firmware may return what it likes. */
    assert(code == 0 || cards->findings > 0 || is_by_host || cluster->config.engines);
}

static void write_tables(struct cluster *cluster, uint32_t rank)
{
    static const uint32_t ariths[ARITH_COUNT][ARITH_ALU_IDS / 4 + 2] = {
        {4, 4, 0, 0, 0, 2, 0, ALU_ADD_FLOAT32, ALU_MAX_FLOAT32},
        {8, 8, 0, 0, 0, 2, 0, ALU_ADD_INT64, ALU_MAX_INT64},
        {4, 2, 0, 0, CONVERTER_TO_FLOAT32, 2, 1, ALU_ADD_FLOAT16, ALU_MAX_FLOAT16},
        {4, 2, 0, 0, CONVERTER_TO_FLOAT32, 2, 0, ALU_ADD_FLOAT32, ALU_MAX_FLOAT32},
    };

    for (uint64_t arith = 0; arith < ARITH_COUNT; arith++) {
        for (uint64_t word = 0; word < ARRAY_LENGTH(ariths[0]); word++) {
            access_write_word(cluster, rank, ARITHS_AT + arith * ARITH_BYTES + 4 * word,
                              ariths[arith][word]);
        }
    }
    access_write_word(cluster, rank, WORLD_AT + COMM_SIZE, cluster->ranks);
    access_write_word(cluster, rank, WORLD_AT + COMM_LOCAL_RANK, rank);
    for (uint32_t peer = 0; peer < cluster->ranks; peer++) {
        access_write_word(cluster, rank, rank_entry(WORLD_AT, peer) + RANK_SESSION, peer);
        access_write_word(cluster, rank, rank_entry(WORLD_AT, peer) + RANK_SEGMENT_BYTES, RX_BYTES);
    }
    for (uint32_t spare = 0; spare < SPARE_COUNT; spare++) {
        access_write_word(cluster, rank, REG_SPARES + 8 * spare, SPARES_AT + spare * SLOT_BYTES);
    }
    for (uint32_t buffer = 0; buffer < RX_BUFFERS; buffer++) {
        access_write_word(cluster, rank, rx_entry(buffer) + RX_ADDRESS, buffer * RX_BYTES);
    }
    access_write_word(cluster, rank, REG_RX_BUFFER_BYTES, RX_BYTES);
    access_write_word(cluster, rank, REG_RX_BUFFER_COUNT, RX_BUFFERS);
}

static void set_up(struct cluster *cluster, uint32_t rank)
{
    access_allocate(cluster, rank, (struct location){0, false}, MAPPED_BYTES, MAPPED_BYTES);
    access_allocate(cluster, rank, (struct location){0, true}, MAPPED_BYTES / 2, 0);
    write_tables(cluster, rank);
}

void cards_open(struct cards *cards, const struct cluster_config *config)
{
    cards->observer = (struct card_observer){.found = check_finding, .call_ended = check_ending};
    cards->cluster = cluster_create(config, &cards->observer);
    assert(cards->cluster && !cards->cluster->runtime.is_halted);
    if (cards->trace_path) {
        struct error error;

        cards->trace = recording_start(cards->cluster, cards->trace_path, HOSTS_SOCKET, &error);
        assert(cards->trace);
    }
    for (uint32_t rank = 0; rank < config->ranks; rank++) {
        access_begin_program(cards->cluster, rank, 1);
        set_up(cards->cluster, rank);
    }
}

bool cards_go_on(const struct cards *cards)
{
    return cursor_left(&cards->input) > 0 && cards->events_left > 0 &&
           !cards->cluster->runtime.is_halted;
}

void cards_run(struct cards *cards, uint64_t events)
{
    struct runtime *const runtime = &cards->cluster->runtime;
    const uint64_t before = runtime->scheduler.events;

    runtime_run(runtime, min64(events, cards->events_left));
    cards->events_left -= min64(runtime->scheduler.events - before, cards->events_left);
    assert(!runtime->out_of_memory);
    assert(!runtime->is_halted || strstr(runtime->halt_cause.text, "rank "));
}

static void settle(struct cards *cards)
{
    struct cluster *const cluster = cards->cluster;
    bool is_busy = false;
    char *text = NULL;
    size_t length = 0;

    cards_run(cards, MOST_EVENTS);
    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        is_busy |= controllers_are_busy(&cluster->cards[rank]->controllers);
    }
    if (!is_busy || cluster->runtime.is_halted || !scheduler_is_idle(&cluster->runtime.scheduler)) {
        return;
    }
    FILE *const out = open_memstream(&text, &length);

    hang_explain(cluster, NULL, out);
    fclose(out);
    assert(strstr(text, "rank "));
    access_note_stall(cluster, text);
    free(text);
}

void cards_close(struct cards *cards)
{
    struct error error;

    settle(cards);
    access_give_verdict(cards->cluster, TRACE_STATUS_OK);
    const bool is_written = !cards->trace || trace_writer_close(cards->trace, &error);

    assert(is_written);
    cluster_destroy(cards->cluster);
}

static void write_word(struct cards *cards, uint32_t first, uint32_t end)
{
    const uint32_t offset = choose_offset(cards);
    const uint32_t value = choose_word(cards, 0);

    for (uint32_t rank = first; rank < end; rank++) {
        access_write_word(cards->cluster, rank, offset, value);
    }
}

static void use_memory(struct cards *cards, uint32_t rank)
{
    static const struct pattern noise = {.kind = PATTERN_RANDOM, .type = CCLO_INT32};
    const uint32_t choice = choose_below(cards, 6);
    const struct location at = {choose_address(cards), choice % 2};
    const uint32_t count = choose_count(cards);

    if (at.address > MEMORY_ADDRESS_LIMIT - UINT32_MAX) {
        return; /* as the server and a replay refuse it */
    }
    if (choice / 2 == 0) {
        access_fill(cards->cluster, rank, at, count % SLOT_BYTES, &noise);
    } else if (choice / 2 == 1) {
        access_allocate(cards->cluster, rank, at, count, 0);
    } else {
        access_release(cards->cluster, rank, at, count);
    }
}

static void start_afresh(struct cards *cards, uint32_t rank)
{
    const uint32_t choice = choose_below(cards, 8);

    if (choice & 1 && !controllers_are_busy(&cards->cluster->cards[rank]->controllers)) {
        access_reprogram(cards->cluster, rank);
    }
    if (choice & 2) {
        access_begin_program(cards->cluster, rank, 2);
    }
    if (choice & 4) {
        set_up(cards->cluster, rank);
    }
}

static void hold_or_release(struct cards *cards, uint32_t rank)
{
    if (choose_below(cards, 2)) {
        access_hold_packets(cards->cluster, rank, cards->cluster->runtime.scheduler.now);
    } else {
        access_release_packets(cards->cluster, rank);
    }
}

enum request {
    SETTLE,
    RUN_A_LITTLE,
    WRITE_ON_ONE,
    WRITE_ON_ALL,
    USE_MEMORY,
    STREAM_IN,
    FAIL_CALLS,
    START_AFRESH,
    HOLD_OR_RELEASE,
    REQUEST_COUNT,
};

void cards_make_request(struct cards *cards)
{
    static const uint8_t zeros[SLOT_BYTES];
    const enum request request = choose_below(cards, REQUEST_COUNT);
    const uint32_t rank = choose_rank(cards);

    switch (request) {
    case SETTLE:
        settle(cards);
        break;
    case RUN_A_LITTLE:
        cards_run(cards, choose_below(cards, 256));
        break;
    case WRITE_ON_ONE:
        write_word(cards, rank, rank + 1);
        break;
    case WRITE_ON_ALL:
        write_word(cards, 0, cards->cluster->ranks);
        break;
    case USE_MEMORY:
        use_memory(cards, rank);
        break;
    case STREAM_IN:
        access_stream_in(cards->cluster, rank, zeros, 1 + choose_count(cards) % SLOT_BYTES);
        break;
    case FAIL_CALLS:
        access_fail_calls(cards->cluster, rank);
        break;
    case START_AFRESH:
        start_afresh(cards, rank);
        break;
    default:
        hold_or_release(cards, rank);
        break;
    }
}
