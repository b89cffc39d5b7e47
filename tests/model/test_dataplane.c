/* The data plane alone, with the test in the firmware's place. Its one card sends to itself. */
#include <stdlib.h>

#include "model/move.h"
#include "sim/local/testbed.h"
#include "tests/support/test.h"

enum {
    RX_COUNT = 2,
    RX_BYTES = 128,
    RX_AT = 0x10000,
    COMM = 0x100,
    ARITH = 0x200,
    SOURCE = 0x1000, /* word i holds i, and in host memory 1000 + i */
    RESULT = 0x8000,
    MOST_MOVES = 16,
};

struct listener {
    struct firmware interface;
    struct ports *ports;
    struct unit unit;
    uint32_t count;
    uint32_t statuses[MOST_MOVES];
    cycle last_status_at;
};

struct rig {
    struct testbed *testbed;
    struct card *card;
    struct listener *listener;
};

static void take_status(struct unit *unit, cycle now)
{
    struct listener *const listener = CONTAINER_OF(unit, struct listener, unit);
    const uint32_t *const status = fifo_front(&listener->ports->statuses, unit, now);

    if (status) {
        listener->statuses[listener->count++] = *status;
        listener->last_status_at = now;
        fifo_pop(&listener->ports->statuses, now);
        unit_wake(unit, now + 1);
    }
}

static void destroy_listener(struct firmware *firmware)
{
    free(firmware);
}

static struct firmware *create_listener(struct ports *ports, const struct firmware_timing *timing,
                                        const void *options)
{
    struct listener *const listener = calloc(1, sizeof *listener);

    (void)timing;
    (void)options;
    listener->interface.destroy = destroy_listener;
    listener->ports = ports;
    clock_add(&ports->clock, &listener->unit, take_status);
    fifo_await(&ports->statuses, &listener->unit, 0);
    return &listener->interface;
}

static void run(const struct rig *rig)
{
    runtime_run(&rig->testbed->cluster->runtime, UINT64_MAX);
}

static void set_segment(const struct rig *rig, uint32_t bytes)
{
    card_write_word(rig->card, rank_entry(COMM, 0) + RANK_SEGMENT_BYTES, bytes);
}

static int set_up(void **state)
{
    struct cluster_config config = cluster_default_config(1);
    struct rig *const rig = calloc(1, sizeof *rig);

    config.card.create_firmware = create_listener;
    rig->testbed = testbed_create(&config, false);
    rig->card = rig->testbed->cluster->cards[0];
    rig->listener = CONTAINER_OF(rig->card->firmware, struct listener, interface);
    for (uint32_t host = 0; host < 2; host++) {
        memory_allocate(card_memory(rig->card, host), 0, 2 * RX_AT);
        for (uint32_t index = 0; index < 4096; index++) {
            const uint32_t value = 1000 * host + index;

            memory_write(card_memory(rig->card, host), SOURCE + 4 * index, (const void *)&value, 4);
        }
    }
    for (uint32_t index = 0; index < RX_COUNT; index++) {
        card_write_word(rig->card, rx_entry(index) + RX_ADDRESS, RX_AT + 4096 * index);
    }
    card_write_word(rig->card, REG_RX_BUFFER_BYTES, RX_BYTES);
    card_write_word(rig->card, REG_RX_BUFFER_COUNT, RX_COUNT);
    card_write_word(rig->card, COMM + COMM_SIZE, 1);
    card_write_word(rig->card, ARITH + ARITH_ELEMENT_BYTES, 4);
    card_write_word(rig->card, ARITH + ARITH_FUNCTION_COUNT, 1);
    card_write_word(rig->card, ARITH + ARITH_ALU_IDS, ALU_ADD_INT32);
    set_segment(rig, RX_BYTES);
    run(rig);
    *state = rig;
    return 0;
}

static int tear_down(void **state)
{
    struct rig *const rig = *state;

    testbed_destroy(rig->testbed);
    free(rig);
    return 0;
}

static void issue(const struct rig *rig, struct move move)
{
    struct ports *const ports = &rig->card->ports;

    move.arith = ARITH;
    move.comm = COMM;
    FIFO_PUSH(&ports->moves, struct move, clock_now(&ports->clock) + 1) = move;
}

static struct operand immediate(uint64_t address)
{
    return (struct operand){.mode = MODE_IMMEDIATE, .address = address};
}

static struct operand stride(int32_t elements)
{
    return (struct operand){.mode = MODE_STRIDE, .stride = elements};
}

static void send(const struct rig *rig, uint32_t count, uint32_t tag)
{
    issue(rig, (struct move){.op0 = immediate(SOURCE),
                             .result = immediate(0),
                             .count = count,
                             .remote = true,
                             .target_tag = tag});
}

static void receive(const struct rig *rig, uint32_t count, uint32_t tag)
{
    issue(rig, (struct move){.op1 = {.mode = MODE_RECEIVE},
                             .result = immediate(RESULT),
                             .count = count,
                             .source_tag = tag});
}

static uint32_t word(const struct rig *rig, uint64_t offset)
{
    return exchange_read(&rig->card->ports.exchange, offset);
}

static uint32_t element(const struct rig *rig, bool host, uint64_t address)
{
    uint32_t value = 0;

    memory_read(card_memory(rig->card, host), address, (uint8_t *)&value, sizeof value);
    return value;
}

static struct wait wait_of(const struct rig *rig)
{
    const struct dataplane *const dataplane = rig->card->ports.dataplane;
    struct wait wait;

    assert_true(dataplane->find_wait(dataplane, &wait));
    return wait;
}

static void each_operand_steps_from_its_own_last_address(void **state)
{
    const struct rig *const rig = *state;
    const struct operand increment = {.mode = MODE_INCREMENT};
    const struct operand repeat = {.mode = MODE_REPEAT};
    const uint32_t expected[] = {10, 11, 12, 12, 100, 107 + 12, 7};

    issue(rig, (struct move){.op0 = immediate(SOURCE),
                             .op1 = immediate(SOURCE + 400),
                             .result = immediate(RESULT)});
    issue(rig, (struct move){.op0 = stride(10), .result = increment, .count = 2});
    issue(rig, (struct move){.op0 = increment, .result = increment, .count = 1});
    issue(rig, (struct move){.op0 = repeat, .result = stride(1), .count = 1});
    issue(rig, (struct move){.op1 = repeat, .result = increment, .count = 1});
    issue(rig, (struct move){.op0 = repeat, .op1 = stride(7), .result = increment, .count = 1});
    issue(rig, (struct move){.op0 = stride(-5), .result = increment, .count = 1});
    run(rig);
    assert_int_equal(rig->listener->count, 7);
    for (uint32_t index = 0; index < ARRAY_LENGTH(expected); index++) {
        assert_int_equal(rig->listener->statuses[index], 0);
        assert_int_equal(element(rig, false, RESULT + 4 * index), expected[index]);
    }
}

static void each_operand_picks_its_memory(void **state)
{
    const struct rig *const rig = *state;
    struct move move = {.op0 = immediate(SOURCE + 4),
                        .op1 = immediate(SOURCE + 8),
                        .result = immediate(RESULT),
                        .count = 1};

    move.op1.host = true;
    move.result.host = true;
    issue(rig, move);
    run(rig);
    assert_int_equal(element(rig, true, RESULT), 1 + 1002);
    assert_int_equal(element(rig, false, RESULT), 0);
}

static cycle cycles_to_copy(const struct rig *rig, uint32_t bytes)
{
    const cycle start = clock_now(&rig->card->ports.clock);

    issue(rig,
          (struct move){.op0 = immediate(SOURCE), .result = immediate(RESULT), .count = bytes / 4});
    run(rig);
    return rig->listener->last_status_at - start;
}

static void a_copy_takes_the_cycles_of_its_stages(void **state)
{
    enum {
        FETCH_AND_DECODE = 1 + 12 + 1,
        READ = 50 + 64,
        LANE = 64 + 1,
        WRITE = 64 + 32 + 50,
        RETIRE = 1,
        ONE_BURST = FETCH_AND_DECODE + READ + LANE + WRITE + RETIRE,
    };

    assert_int_equal(cycles_to_copy(*state, 4096), ONE_BURST);
    assert_int_equal(cycles_to_copy(*state, 4 * 4096), ONE_BURST + 3 * 64);
}

static void messages_pass_through_rx_buffers(void **state)
{
    const struct rig *const rig = *state;

    assert_int_equal(word(rig, rx_entry(1) + RX_STATUS), RX_ENQUEUED);
    send(rig, 40, 7);
    run(rig);
    assert_int_equal(word(rig, rank_entry(COMM, 0) + RANK_OUTBOUND), 2);
    assert_int_equal(word(rig, rx_entry(0) + RX_LENGTH), 128);
    assert_int_equal(word(rig, rx_entry(1) + RX_STATUS), RX_RESERVED);

    receive(rig, 40, 7);
    run(rig);
    assert_int_equal(rig->listener->count, 2);
    assert_int_equal(element(rig, false, RESULT + 4 * 39), 39);
    assert_int_equal(word(rig, rank_entry(COMM, 0) + RANK_INBOUND), 2);
    assert_int_equal(word(rig, rx_entry(1) + RX_STATUS), RX_ENQUEUED);
    assert_int_equal(word(rig, rx_entry(1) + RX_TAG), 7);
    assert_int_equal(word(rig, rx_entry(1) + RX_LENGTH), 32);
    assert_int_equal(word(rig, rx_entry(1) + RX_SEQUENCE), 1);
}

static void only_the_senders_tag_may_be_wild(void **state)
{
    const struct rig *const rig = *state;

    send(rig, 1, TAG_ANY);
    receive(rig, 1, 5);
    send(rig, 1, 5);
    receive(rig, 1, TAG_ANY);
    run(rig);
    assert_int_equal(rig->listener->count, 3);
    assert_int_equal(wait_of(rig).kind, WAIT_MESSAGE);
    assert_int_equal(wait_of(rig).sequence, 1);
}

static cycle burst_ended_at;

static void check_burst(struct card_observer *observer, uint32_t card, uint8_t stream,
                        const struct payload *data, bool last)
{
    const cycle now = cluster_cycle(CONTAINER_OF(observer, struct testbed, observer)->cluster);

    (void)card;
    (void)stream;
    (void)last;
    assert_true(now - beats_in((uint32_t)data->bytes) >= burst_ended_at);
    burst_ended_at = now;
}

static void the_kernel_gets_one_beat_a_cycle_from_two_sources(void **state)
{
    const struct rig *const rig = *state;
    struct move move = {
        .op0 = immediate(0), .result = {.mode = MODE_STREAM}, .count = 16 * KIB, .remote = true};

    rig->testbed->observer.streamed = check_burst;
    rig->card->ports.kernel.loopback = true;
    set_segment(rig, MIB);
    issue(rig, move);
    move.remote = false;
    issue(rig, move);
    run(rig);
    assert_int_equal(rig->card->ports.kernel.input.data.bytes, 2 * 64 * KIB);
}

/* The rest are the limits of ACCL's design, which the firmware has to work round. */

static void a_move_frees_its_buffers_only_at_its_end(void **state)
{
    const struct rig *const rig = *state;
    const struct dataplane *const dataplane = rig->card->ports.dataplane;

    send(rig, 3 * RX_BYTES / 4, 0);
    receive(rig, 3 * RX_BYTES / 4, 0);
    run(rig);
    assert_int_equal(rig->listener->count, 1);
    assert_int_equal(wait_of(rig).sequence, 2);
    assert_true(dataplane->lacks_rx_buffer(dataplane));
}

static void a_long_message_overruns_its_buffer(void **state)
{
    const struct rig *const rig = *state;

    set_segment(rig, 1024);
    send(rig, 50, 0);
    run(rig);
    assert_int_equal(element(rig, false, RX_AT + 4 * 49), 49);
    assert_contains(rig->testbed->findings.kept.items[0].what.text,
                    "200 bytes from rank 0 overruns an rx buffer of 128");
}

static void a_cut_within_a_beat_loses_the_rest_of_it(void **state)
{
    const struct rig *const rig = *state;

    set_segment(rig, 100);
    send(rig, 40, 0);
    run(rig);
    assert_int_equal(element(rig, false, RX_AT + 4096), 32); /* and not 25 */
    send(rig, 26, 0);
    run(rig);
    assert_int_equal(rig->listener->count, 1);
    assert_contains(wait_of(rig).why, "cut within a beat");
}

static void a_receive_of_nothing_never_returns(void **state)
{
    const struct rig *const rig = *state;

    receive(rig, 0, 0);
    run(rig);
    assert_int_equal(rig->listener->count, 0);
    assert_contains(wait_of(rig).why, "count of 0");
}

static void bad_moves_get_a_status_and_harm_no_later_one(void **state)
{
    const struct rig *const rig = *state;
    const struct move good = {
        .op0 = immediate(SOURCE + 12), .result = immediate(RESULT), .count = 1};
    const uint32_t expected[] = {
        RETURN_BAD_ADDRESS,       RETURN_BAD_ADDRESS,       RETURN_BAD_ARITHMETIC,  RETURN_BAD_SIZE,
        RETURN_BAD_CONFIGURATION, RETURN_BAD_CONFIGURATION, RETURN_BAD_COMPRESSION, 0,
    };
    struct move moves[] = {good, good, good, good, good, good, good, good};

    moves[0].op0.address = UINT64_MAX - 1;
    moves[1].result.address = GIB;
    moves[2].op1 = good.op0;
    moves[2].function = 1;
    moves[3].count = UINT32_MAX;
    moves[4].op0.mode = MODE_NONE;
    moves[5].remote = true;
    moves[5].target_rank = UINT32_MAX;
    moves[6].result.compressed = true;
    for (uint32_t index = 0; index < ARRAY_LENGTH(moves); index++) {
        issue(rig, moves[index]);
    }
    run(rig);
    assert_memory_equal(rig->listener->statuses, expected, sizeof expected);
    assert_int_equal(rig->listener->count, ARRAY_LENGTH(expected));
    assert_int_equal(rig->testbed->findings.total, 7);
    assert_int_equal(element(rig, false, RESULT), 3);
}

static void a_target_that_is_no_member_is_named_as_such(void **state)
{
    const struct rig *const rig = *state;
    const struct findings *const findings = &rig->testbed->findings;
    struct move move = {
        .op0 = immediate(SOURCE), .result = immediate(0), .count = 1, .remote = true};

    set_segment(rig, 0);
    issue(rig, move);
    move.target_rank = 1;
    issue(rig, move);
    run(rig);
    assert_int_equal(findings->total, 2);
    assert_contains(findings->kept.items[0].what.text, "has a largest segment of 0");
    assert_contains(findings->kept.items[1].what.text,
                    "sends to rank 1, and the communicator at 0x100 has a size of 1");
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_operand_steps_from_its_own_last_address),
        TEST(each_operand_picks_its_memory),
        TEST(a_copy_takes_the_cycles_of_its_stages),
        TEST(messages_pass_through_rx_buffers),
        TEST(only_the_senders_tag_may_be_wild),
        TEST(the_kernel_gets_one_beat_a_cycle_from_two_sources),
        TEST(a_move_frees_its_buffers_only_at_its_end),
        TEST(a_long_message_overruns_its_buffer),
        TEST(a_cut_within_a_beat_loses_the_rest_of_it),
        TEST(a_receive_of_nothing_never_returns),
        TEST(bad_moves_get_a_status_and_harm_no_later_one),
        TEST(a_target_that_is_no_member_is_named_as_such),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
