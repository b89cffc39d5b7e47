/* The check of `cclosim run` must be able to fail. These tests give it faulty cards. */
#include <math.h>
#include <string.h>

#include "sim/element.h"
#include "sim/run/reference.h"
#include "tests/support/jobs.h"
#include "tests/support/test.h"

static void add_nothing(uint8_t *op0, const uint8_t *op1, size_t bytes)
{
    memmove(op0, op1, bytes);
}

static void add_and_flip(uint8_t *op0, const uint8_t *op1, size_t bytes)
{
    alu_portable()->reduce[ALU_ADD_INT64](op0, op1, bytes);
    op0[0] ^= 1;
}

static void truncate_to_float16(uint8_t *output, const uint8_t *input, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += BEAT_BYTES) {
        uint32_t beat[BEAT_BYTES / 4];

        memcpy(beat, input + at, sizeof beat);
        for (size_t index = 0; index < ARRAY_LENGTH(beat); index++) {
            beat[index] &= ~UINT32_C(0x1FFF);
        }
        alu_portable()->to_float16(output + at / 2, (const uint8_t *)beat, sizeof beat);
    }
}

static struct verdict run_with(const struct alu *alu, struct job_call call)
{
    struct test_job job = {.cluster = cluster_default_config(2), .calls = {call}, .call_count = 1};

    assert_job_ok(&job);
    job.cluster.card.alu = alu;
    return run_test_job(&job);
}

static void faulty_arithmetic_is_caught(void **state)
{
    struct alu alu = *alu_portable();

    (void)state;
    alu.reduce[ALU_ADD_FLOAT32] = add_nothing;
    alu.reduce[ALU_MAX_FLOAT16] = add_nothing;
    alu.reduce[ALU_ADD_INT64] = add_and_flip;
    alu.to_float16 = truncate_to_float16;
    const struct job_call calls[] = {
        {.operation = OP_ALLREDUCE, .count = 100, .type = CCLO_FLOAT32},
        {.operation = OP_REDUCE_SCATTER, .count = 100, .type = CCLO_FLOAT16, .function = CCLO_MAX},
        {.operation = OP_BCAST, .count = 100, .type = CCLO_FLOAT32, .compress = true},
        {.operation = OP_REDUCE, .count = 100, .type = CCLO_INT64, .root = 1},
    };

    for (size_t index = 0; index < ARRAY_LENGTH(calls); index++) {
        assert_int_equal(run_with(&alu, calls[index]).status, RUN_WRONG);
    }
    assert_contains(run_with(&alu, calls[3]).cause, "rank 1: element 0 of reduce's result is ");
}

/* Whichever rank is left out of a sum, every element that it gave to must be caught. */
static void assert_missing_rank_shows(uint32_t ranks, bool compress)
{
    enum {
        COUNT = 64
    };
    const struct reference reference = {
        .call = {.operation = OP_ALLREDUCE,
                 .count = COUNT,
                 .type = CCLO_FLOAT32,
                 .compress = compress},
        .ranks = ranks,
        .seed = ranks,
    };
    struct numbers expected;
    float term[COUNT];
    float result[COUNT];
    uint32_t first_wrong = 0;

    reference_result(&reference, 0, 0, COUNT, &expected);
    for (uint32_t missing = 0; missing < ranks; missing++) {
        uint32_t given = 0;

        reference_input(&reference, missing, 0, COUNT, term);
        for (uint32_t index = 0; index < COUNT; index++) {
            /* Even rounding at its worst, which is half the bound, must not hide it. */
            const double rounding = copysign(expected.bounds[index] / 2, term[index]);

            result[index] = (float)(expected.reals[index] - term[index] + rounding);
            given += term[index] != 0;
        }
        assert_true(given >= COUNT / 8);
        assert_int_equal(reference_compare(&reference, &expected, result, &first_wrong), given);
    }
}

static void a_missing_rank_breaks_the_bound_at_any_size(void **state)
{
    static const uint32_t sizes[] = {2, 16, 17, 256, 1448, 1449, MAX_RANKS};

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(sizes); index++) {
        assert_missing_rank_shows(sizes[index], false);
        assert_missing_rank_shows(sizes[index], true);
    }
}

static void the_references_float16_agrees_with_the_cards(void **state)
{
    struct random random = random_from(1);

    (void)state;
    for (int turn = 0; turn < 20000; turn++) {
        float values[16];
        uint16_t halves[32];

        for (size_t index = 0; index < ARRAY_LENGTH(values); index++) {
            /* Few bits of fraction, so that ties are common. */
            values[index] = ldexpf((float)random_below(&random, 1 << 14) - 0x1p13F,
                                   (int)random_below(&random, 48) - 40);
        }
        alu_portable()->to_float16((uint8_t *)halves, (const uint8_t *)values, sizeof values);
        for (size_t index = 0; index < ARRAY_LENGTH(values); index++) {
            assert_int_equal(half_bits(values[index]), halves[index]);
            assert_int_equal(half_bits(half_value(halves[index])), halves[index]);
        }
    }
}

static uint32_t count_wrong_on_wire(bool compress, float a, float b, float sum)
{
    const void *const given[] = {&a, &b};
    const struct reference reference = {
        .call = {.operation = OP_ALLREDUCE,
                 .count = 1,
                 .type = CCLO_FLOAT32,
                 .compress = compress,
                 .input = {.kind = INPUT_GIVEN, .given = given}},
        .ranks = 2,
    };
    struct numbers expected;
    uint32_t first_wrong = 0;

    reference_result(&reference, 0, 0, 1, &expected);
    return reference_compare(&reference, &expected, &sum, &first_wrong);
}

static uint32_t count_wrong_sums(float a, float b, float sum)
{
    return count_wrong_on_wire(false, a, b, sum);
}

static void given_inputs_may_hold_anything(void **state)
{
    (void)state;
    assert_int_equal(count_wrong_sums(1, 2, 3), 0);
    assert_int_equal(count_wrong_sums(1, 2, 3.001F), 1);
    assert_int_equal(count_wrong_sums(1, 2, INFINITY), 1);
    assert_int_equal(count_wrong_sums(1, 2, NAN), 1);
    assert_int_equal(count_wrong_sums(3e38F, 3e38F, INFINITY), 0);
    assert_int_equal(count_wrong_sums(1, INFINITY, INFINITY), 0);
    assert_int_equal(count_wrong_sums(1, INFINITY, 1), 1);
    assert_int_equal(count_wrong_sums(1, NAN, NAN), 0);
    assert_int_equal(count_wrong_sums(1, NAN, 1), 1);
    assert_int_equal(count_wrong_sums(65520, -INFINITY, NAN), 1);
    assert_int_equal(count_wrong_on_wire(true, 65520, -INFINITY, NAN), 0);
    assert_int_equal(count_wrong_on_wire(true, 65520, -INFINITY, INFINITY), 1);
    assert_int_equal(count_wrong_on_wire(true, 65520, INFINITY, NAN), 1);
    assert_int_equal(count_wrong_on_wire(true, 1, -INFINITY, NAN), 1);
}

static void a_sum_is_right_though_some_order_overflows(void **state)
{
    const double terms[] = {1e308, 1e308, -1e308, -1e308};
    const void *const given[] = {&terms[0], &terms[1], &terms[2], &terms[3]};
    const struct reference reference = {
        .call = {.operation = OP_ALLREDUCE,
                 .count = 1,
                 .type = CCLO_FLOAT64,
                 .input = {.kind = INPUT_GIVEN, .given = given}},
        .ranks = ARRAY_LENGTH(terms),
    };
    struct numbers expected;
    uint32_t first_wrong = 0;

    (void)state;
    reference_result(&reference, 0, 0, 1, &expected);
    assert_int_equal(reference_compare(&reference, &expected, &(double){0}, &first_wrong), 0);
    assert_int_equal(reference_compare(&reference, &expected, &(double){INFINITY}, &first_wrong),
                     0);
    assert_int_equal(reference_compare(&reference, &expected, &terms[0], &first_wrong), 1);
}

static void the_heap_reuses_gaps_and_never_overlaps(void **state)
{
    struct random random = random_from(2);
    struct heap heap = {0};
    uint64_t addresses[16] = {0};

    (void)state;
    for (int turn = 0; turn < 2000; turn++) {
        uint64_t *const address = &addresses[random_below(&random, ARRAY_LENGTH(addresses))];

        assert_true(*address == 0 || heap_release(&heap, *address) > 0);
        assert_true(heap_allocate(&heap, 1 + random_below(&random, 12000), address));
        assert_in_range(*address, 1, 2 * ARRAY_LENGTH(addresses) * 12 * KIB);
        for (size_t index = 1; index < heap.allocations.count; index++) {
            const struct allocation *const before = &heap.allocations.items[index - 1];

            assert_true(before->start + before->bytes < heap.allocations.items[index].start);
        }
    }
    heap_destroy(&heap);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_heap_reuses_gaps_and_never_overlaps),
        cmocka_unit_test(the_references_float16_agrees_with_the_cards),
        cmocka_unit_test(given_inputs_may_hold_anything),
        cmocka_unit_test(a_sum_is_right_though_some_order_overflows),
        cmocka_unit_test(faulty_arithmetic_is_caught),
        cmocka_unit_test(a_missing_rank_breaks_the_bound_at_any_size),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
