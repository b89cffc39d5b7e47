/* Any sequence of hosts' requests, to cards with the built-in firmware. */
#include "sim/replay/replay.h"
#include "tests/fuzz/cards.h"
#include "tests/fuzz/command.h"
#include "tests/fuzz/fuzz.h"

enum {
    MOST_JUDGED_COUNT = 4096,
    ONE_RECORDED_IN = 8,
};

static struct call_words choose_call(struct cards *cards)
{
    struct call_words call;

    call.operation = choose_word(cards, choose_below(cards, OP_ALLTOALL + 1));
    call.count = choose_count(cards);
    call.comm = choose_word(cards, WORLD_AT);
    call.root = choose_word(cards, choose_rank(cards));
    call.function = choose_word(cards, choose_below(cards, call.operation == OP_CONFIG ? 5 : 2));
    call.tag = choose_word(cards, TAG_ANY);
    call.arith = choose_word(cards, choose_arith(cards));
    call.compression = choose_word(cards, 0);
    call.buffer_flags = choose_word(cards, 0);
    call.buffer_flags |= choose_below(cards, 8) * HOST_OP0;
    call.op0 = choose_address(cards);
    call.op1 = choose_address(cards);
    call.result = choose_address(cards);
    return call;
}

/* The ranks in a set make the same call, but that the target of a send receives. */
static void make_calls(struct cards *cards)
{
    const uint32_t absent = choose_below(cards, 16);
    const uint32_t manner = choose_below(cards, 8 * CONTROLLER_COUNT);
    const struct call_words call = choose_call(cards);

    for (uint32_t rank = 0; rank < cards->cluster->ranks; rank++) {
        struct call_words own = call;

        if (call.operation == OP_SEND && call.root == rank && rank > 0) {
            own.operation = OP_RECV;
            own.root = 0;
        }
        if (!(absent >> rank & 1)) {
            access_start_call(cards->cluster, rank, manner / 8, &own, manner % 8 == 7);
        }
    }
}

static void configure(struct cards *cards, enum config_function function, uint32_t value)
{
    const struct call_words call = {.operation = OP_CONFIG, .function = function, .count = value};

    for (uint32_t rank = 0; rank < cards->cluster->ranks; rank++) {
        access_start_call(cards->cluster, rank, 0, &call, false);
    }
    cards_run(cards, UINT64_MAX);
}

static void check_replay(const char *path)
{
    struct error error;
    struct replay_plan plan;
    struct replay_outcome outcome = {0};
    struct trace_reader *const reader = trace_reader_open(path, &error);
    const bool is_replayed =
        reader && replay_plan(&plan, reader, path, &error) && replay(&plan, &outcome, &error);

    assert(is_replayed && !outcome.difference.what);
    replay_outcome_destroy(&outcome);
    replay_plan_destroy(&plan);
    trace_reader_close(reader);
}

/* A mutated trace soon stops replaying. These are true to their nonsense, and so get further. */
static void use_trace(const struct cards *cards)
{
    check_replay(cards->trace_path);
    if (cards->largest_count <= MOST_JUDGED_COUNT) {
        fuzz_command(explain_command, "%s", cards->trace_path);
        fuzz_command(replay_command, "%s --enact none --until 30000", cards->trace_path);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct cards cards;
    const struct cluster_config config = cards_begin(&cards, bytes, length);

    cards.trace_path = length % ONE_RECORDED_IN == 0 ? fuzz_file(bytes, 0) : NULL;
    cards_open(&cards, &config);
    configure(&cards, CONFIG_EAGER_LIMIT, choose_word(&cards, KIB));
    configure(&cards, CONFIG_RENDEZVOUS_LIMIT, choose_word(&cards, 16 * KIB));
    while (cards_go_on(&cards)) {
        (choose_below(&cards, 3) == 0 ? make_calls : cards_make_request)(&cards);
    }
    cards_close(&cards);
    if (cards.trace_path) {
        use_trace(&cards);
    }
    return 0;
}
