/* A card at the level of its registers. */
#include "core/random.h"
#include "tests/support/jobs.h"
#include "tests/support/ranks.h"
#include "tests/support/test.h"

/* Where libcclo puts the world, and its float32 configuration, with 16 rx buffers and 2 ranks. */
enum {
    WORLD = 456,
    FLOAT32 = 584,
};

static int set_up(void **state)
{
    *state = test_malloc(sizeof(struct ranks));
    ranks_open(*state, 2, (struct cclo_settings){0});
    return 0;
}

static int tear_down(void **state)
{
    ranks_close(*state);
    test_free(*state);
    return 0;
}

static void start(struct card *card, uint32_t controller, const struct call_words *words)
{
    controller_load(&card->controllers, controller, words, false);
    controller_start(&card->controllers, controller, 0);
}

static struct card *card_of(const struct ranks *ranks, uint32_t rank)
{
    return ranks->testbed->cluster->cards[rank];
}

static void run(const struct ranks *ranks)
{
    runtime_run(&ranks->testbed->cluster->runtime, UINT64_MAX);
}

static uint32_t word(const struct card *card, uint64_t offset)
{
    uint32_t value = 0;

    assert_true(card_read_word(card, offset, &value));
    return value;
}

static bool has_ended(struct card *card, uint32_t controller)
{
    return controller_read(&card->controllers, controller, CALL_REG_CONTROL) & CONTROL_DONE;
}

static uint32_t call(const struct ranks *ranks, uint32_t rank, struct call_words words)
{
    start(card_of(ranks, rank), 0, &words);
    run(ranks);
    assert_true(has_ended(card_of(ranks, rank), 0));
    return word(card_of(ranks, rank), REG_RETURN_CODE);
}

static uint32_t configure(const struct ranks *ranks, enum config_function function, uint32_t value)
{
    return call(ranks, 0,
                (struct call_words){.operation = OP_CONFIG, .function = function, .count = value});
}

static struct call_words transfer(enum operation operation, uint32_t peer, uint32_t count)
{
    return (struct call_words){.operation = operation,
                               .count = count,
                               .comm = WORLD,
                               .root = peer,
                               .arith = FLOAT32,
                               .op0 = MIB,
                               .result = MIB};
}

static void registers_keep_their_values_through_a_soft_reset(void **state)
{
    struct controllers *const controllers = &card_of(*state, 0)->controllers;
    const struct call_words limit = {
        .operation = OP_CONFIG, .function = CONFIG_EAGER_LIMIT, .count = 64 * KIB};

    assert_int_equal(configure(*state, CONFIG_SOFT_RESET, 512), 0);
    assert_int_equal(controller_read(controllers, 0, CALL_REG_COUNT), 512);

    /* As ACCL's hardware driver does, leave the count as it was. */
    controller_load(controllers, 0, &limit, true);
    controller_start(controllers, 0, 0);
    assert_int_equal(controller_read(controllers, 0, CALL_REG_CONTROL), CONTROL_START);
    run(*state);
    assert_int_equal(controller_read(controllers, 0, CALL_REG_CONTROL),
                     CONTROL_DONE | CONTROL_IDLE);
    assert_int_equal(controller_read(controllers, 0, CALL_REG_CONTROL), CONTROL_IDLE);
    assert_int_equal(word(card_of(*state, 0), REG_RETURN_CODE), RETURN_EAGER_LIMIT);
}

static void limits_outlive_a_soft_reset_but_not_reprogramming(void **state)
{
    struct card *const card = card_of(*state, 0);
    const uint32_t identity = word(card, REG_IDENTITY);

    assert_int_equal(identity & 0xFF, STACK_RDMA | 0x3C);
    assert_int_equal(configure(*state, CONFIG_EAGER_LIMIT, 1023), RETURN_EAGER_LIMIT);
    assert_int_equal(configure(*state, CONFIG_EAGER_LIMIT, 2000), 0);
    assert_int_equal(word(card, REG_CONFIGURED), 1);

    configure(*state, CONFIG_SOFT_RESET, 0);
    assert_int_equal(word(card, REG_CONFIGURED), 0);
    assert_int_equal(word(card, WORLD + COMM_SIZE), 2);
    assert_int_equal(configure(*state, CONFIG_RENDEZVOUS_LIMIT, 2000), RETURN_RENDEZVOUS_LIMIT);
    assert_int_equal(configure(*state, CONFIG_RENDEZVOUS_LIMIT, 2001), 0);

    card_reprogram(card);
    assert_int_equal(word(card, WORLD + COMM_SIZE), 0);
    assert_int_equal(word(card, REG_IDENTITY), identity);
    assert_int_equal(configure(*state, CONFIG_RENDEZVOUS_LIMIT, 32 * KIB), RETURN_RENDEZVOUS_LIMIT);
}

static void the_cycle_counter_matches_what_hardware_measured(void **state)
{
    const struct card *const card = card_of(*state, 0);

    call(*state, 0, (struct call_words){.operation = OP_NOP});
    assert_in_range(4 * word(card, REG_CYCLES), 100, 1000);
    configure(*state, CONFIG_ENABLE_PACKETS, 0);
    assert_int_equal(word(card, REG_CYCLES), 235);
}

static void a_soft_reset_drops_parked_calls_and_messages(void **state)
{
    struct card *const card = card_of(*state, 0);
    const struct call_words parked = transfer(OP_SEND, 0, 5000);
    const struct call_words offering = transfer(OP_RECV, 0, 5000);
    struct held held;

    assert_int_equal(call(*state, 1, transfer(OP_SEND, 0, 4)), 0);
    start(card_of(*state, 1), 1, &offering);
    start(card, 1, &parked);
    run(*state);
    assert_false(has_ended(card, 1));
    assert_true(card->ports.dataplane->find_held(card->ports.dataplane, 0, &held));
    assert_true(card->firmware->find_held(card->firmware, 0, &held));

    assert_int_equal(configure(*state, CONFIG_SOFT_RESET, 0), 0);
    assert_true(has_ended(card, 1));
    assert_int_equal(card->controllers.each[1].result.return_code, RETURN_NOT_READY);
    assert_false(card->ports.dataplane->find_held(card->ports.dataplane, 0, &held));
    assert_false(card->firmware->find_held(card->firmware, 0, &held));
    card_fail_calls(card_of(*state, 1));
    run(*state);
    assert_true(has_ended(card_of(*state, 1), 1));
}

static void nonsense_calls_get_a_return_code_and_a_finding(void **state)
{
    const struct ranks *const ranks = *state;
    const struct call_words good = transfer(OP_REDUCE, 0, 4);
    const uint32_t expected[] = {
        RETURN_NOT_IMPLEMENTED, RETURN_BAD_CONFIGURATION, RETURN_BAD_CONFIGURATION,
        RETURN_BAD_ARITHMETIC,  RETURN_BAD_ARITHMETIC,    RETURN_BAD_SIZE,
        RETURN_BAD_ADDRESS,
    };
    struct call_words calls[] = {good, good, good, good, good, good, transfer(OP_COPY, 0, 4)};

    calls[0].operation = 14;
    calls[1].comm = 0x1F00;
    calls[2].root = 2;
    calls[3].arith = UINT32_MAX;
    calls[4].function = 2;
    calls[5].count = 1U << 30;
    calls[6].op0 = UINT64_C(1) << 60;
    for (uint32_t index = 0; index < ARRAY_LENGTH(calls); index++) {
        assert_int_equal(call(ranks, 0, calls[index]), expected[index]);
        assert_int_equal(ranks->testbed->findings.total, index + 1);
    }
    assert_contains(ranks->testbed->findings.kept.items[2].what.text,
                    "reduce fails: rank 2 is not in a communicator of 2");
    assert_int_equal(call(ranks, 0, transfer(OP_COPY, 0, 4)), 0);
}

static void a_compressed_operand_needs_a_compressed_size(void **state)
{
    struct call_words put = transfer(OP_SEND, 1, 4);

    put.buffer_flags = STREAM_RESULT;
    put.compression = COMPRESSED_OP0;
    card_write_word(card_of(*state, 0), FLOAT32 + ARITH_COMPRESSED_BYTES, 0);
    assert_int_equal(call(*state, 0, put), RETURN_BAD_ARITHMETIC);
}

/* Mostly a likely value, and now and then anything. */
static uint32_t roughly(struct random *random, uint32_t likely)
{
    return random_below(random, 12) ? likely
                                    : (uint32_t)random_next(random) >> random_below(random, 32);
}

static struct call_words wild_call(struct random *random)
{
    struct call_words words = {0};

    words.operation = roughly(random, random_below(random, OP_ALLTOALL + 1));
    words.count = roughly(random, random_below(random, 4) * random_below(random, 600)) % 100000;
    words.comm = roughly(random, WORLD);
    words.root = roughly(random, random_below(random, 2));
    words.function = roughly(random, random_below(random, 2));
    words.tag = roughly(random, TAG_ANY);
    words.arith = roughly(random, FLOAT32 - 36 * random_below(random, 3));
    words.compression = roughly(random, random_below(random, 3) ? 0 : random_below(random, 16));
    words.buffer_flags = roughly(random, random_below(random, 3) ? 0 : random_below(random, 4));
    words.op0 = roughly(random, MIB);
    words.op1 = roughly(random, MIB);
    words.result = roughly(random, 2 * MIB);
    return words;
}

static void act_wildly(const struct ranks *ranks, struct random *random)
{
    struct card *const card = card_of(ranks, random_below(random, 2));
    const uint32_t controller = random_below(random, CONTROLLER_COUNT);
    const uint32_t choice = random_below(random, 20);

    if (choice <= 1) {
        const uint32_t in_tables = 4 * random_below(random, 170);
        const uint32_t in_fixed_words = REG_FIXED_WORDS + 4 * random_below(random, 15);
        const uint32_t offset = random_below(random, 8) ? in_tables : in_fixed_words;

        card_write_word(card, offset, roughly(random, random_below(random, 4)) % 100000);
    } else if (choice <= 3) {
        card_fail_calls(card);
    } else if (!card->controllers.each[controller].busy) {
        const struct call_words words = wild_call(random);

        start(card, controller, &words);
    }
    runtime_run(&ranks->testbed->cluster->runtime, random_below(random, 200));
}

static void sum(struct rank *rank)
{
    for (uint32_t count = 10; count <= 10000; count *= 10) {
        struct cclo_buffer *const buffer = ramp(rank, count, 1);

        assert_ok(rank, cclo_allreduce(rank->world, buffer, buffer, count, CCLO_SUM, NULL));
        assert_ramp(buffer, count, 2, 2);
    }
}

static void end_all_calls(const struct ranks *ranks)
{
    while (controllers_are_busy(&card_of(ranks, 0)->controllers) ||
           controllers_are_busy(&card_of(ranks, 1)->controllers)) {
        card_fail_calls(card_of(ranks, 0));
        card_fail_calls(card_of(ranks, 1));
        runtime_run(&ranks->testbed->cluster->runtime, 1000);
    }
    run(ranks);
    card_reprogram(card_of(ranks, 0));
    card_reprogram(card_of(ranks, 1));
}

static void no_program_can_hurt_the_simulator(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(300); seed++) {
        struct random random = random_from(seed);
        struct ranks ranks;

        ranks_open(&ranks, 2, (struct cclo_settings){0});
        for (uint32_t step = 0; step < 200; step++) {
            act_wildly(&ranks, &random);
        }
        end_all_calls(&ranks);
        assert_int_equal(ranks_run(&ranks, reopen), CCLO_OK);
        assert_int_equal(ranks_run(&ranks, sum), CCLO_OK);
        assert_int_equal(ranks.testbed->cluster->runtime.payloads.slices.in_use, 0);
        ranks_close(&ranks);
    }
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(registers_keep_their_values_through_a_soft_reset),
        TEST(limits_outlive_a_soft_reset_but_not_reprogramming),
        TEST(the_cycle_counter_matches_what_hardware_measured),
        TEST(a_soft_reset_drops_parked_calls_and_messages),
        TEST(nonsense_calls_get_a_return_code_and_a_finding),
        TEST(a_compressed_operand_needs_a_compressed_size),
        cmocka_unit_test(no_program_can_hurt_the_simulator),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
