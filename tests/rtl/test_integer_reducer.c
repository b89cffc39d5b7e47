/* The example of a user's reduction unit, between senders and a receiver that pause at random. */
#include <string.h>

#include "core/random.h"
#include "model/alu/alu.h"
#include "rtl/handshake.h"
#include "tests/support/reducer_bench.h"
#include "tests/support/test.h"

enum {
    BEATS = 2000,
    MOST_CYCLES = 10 * BEATS,
};

/* A function of its place alone, so that each stream can go at its own pace. */
static struct axis operand_beat(uint32_t operand, uint32_t index)
{
    struct random random = random_from(2 * index + operand);
    struct axis beat = {.dest = (uint8_t)(index % (ALU_ID_COUNT + 1)), .valid = 1};

    beat.keep = random_next(&random);
    beat.last = (uint8_t)random_below(&random, 2);
    for (size_t at = 0; at < AXIS_BYTES; at++) {
        beat.data[at] = (uint8_t)random_next(&random);
    }
    return beat;
}

static bool is_for_integers(uint32_t id)
{
    return id == ALU_ADD_INT32 || id == ALU_ADD_INT64 || id == ALU_MAX_INT32 || id == ALU_MAX_INT64;
}

static void assert_result(const struct axis *found, uint32_t index)
{
    struct axis expected = operand_beat(0, index);
    const struct axis other = operand_beat(1, index);

    if (is_for_integers(expected.dest)) {
        alu_portable()->reduce[expected.dest](expected.data, other.data, AXIS_BYTES);
    } else {
        memset(expected.data, 0, AXIS_BYTES);
    }
    assert_memory_equal(found->data, expected.data, AXIS_BYTES);
    assert_int_equal(found->keep, expected.keep);
    assert_int_equal(found->last, expected.last);
}

struct traffic {
    struct random random;
    struct handshake handshake;
    uint32_t offered[2];
    uint32_t received;
    uint32_t stalls;
};

static void drive(struct traffic *traffic, struct reducer_pins *pins)
{
    for (uint32_t operand = 0; operand < 2; operand++) {
        if (!pins->operands[operand].valid && random_below(&traffic->random, 4) > 0) {
            pins->operands[operand] = operand_beat(operand, traffic->offered[operand]++);
        }
    }
    pins->result.ready = random_below(&traffic->random, 4) > 0;
}

static void run_cycle(struct traffic *traffic, struct reducer_bench *bench)
{
    struct reducer_pins *const pins = &bench->pins;

    drive(traffic, pins);
    instance_settle(bench->instance);
    assert_null(handshake_check(&traffic->handshake, &pins->result));
    if (axis_fires(&pins->result)) {
        assert_result(&pins->result, traffic->received++);
    }

    const bool could_take =
        pins->operands[0].valid && pins->operands[1].valid && pins->result.ready;
    const bool is_taken[] = {axis_fires(&pins->operands[0]), axis_fires(&pins->operands[1])};

    traffic->stalls += could_take && !is_taken[0];
    reducer_bench_tick(bench);
    for (uint32_t operand = 0; operand < 2; operand++) {
        if (is_taken[operand]) {
            pins->operands[operand].valid = 0;
        }
    }
}

static void reduces_integers_and_stalls_now_and_then(void **state)
{
    struct reducer_bench bench;
    struct traffic traffic = {.random = random_from(1)};

    (void)state;
    reducer_bench_open(&bench, "integer_reducer");
    while (traffic.received < BEATS && bench.now < MOST_CYCLES) {
        run_cycle(&traffic, &bench);
    }
    assert_int_equal(traffic.received, BEATS);
    assert_in_range(traffic.stalls, BEATS / 10, BEATS / 2);
    reducer_bench_close(&bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reduces_integers_and_stalls_now_and_then),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
