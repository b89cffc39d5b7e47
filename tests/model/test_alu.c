#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/random.h"
#include "core/util.h"
#include "core/vectors.h"
#include "model/alu/alu.h"
#include "model/card.h"
#include "tests/support/test.h"

enum {
    BEAT = 64,
    BLOCK_BYTES = 4096,
};

static const size_t element_bytes[] = {4, 8, 4, 8, 2, 4, 8, 4, 8, 2};

/* The versions that this processor can run, the portable one first. */
static size_t list_versions(const struct alu *versions[3])
{
    const struct alu *const all[] = {alu_portable(), alu_avx2(), alu_avx512()};
    size_t count = 0;

    for (size_t index = 0; index < ARRAY_LENGTH(all); index++) {
        if (all[index]) {
            versions[count++] = all[index];
        }
    }
    return count;
}

static uint64_t reduce_one(const struct alu *alu, enum alu_id id, uint64_t a, uint64_t b)
{
    uint8_t op0[BEAT] = {0};
    uint8_t op1[BEAT] = {0};
    uint64_t result = 0;

    memcpy(op0, &a, element_bytes[id]);
    memcpy(op1, &b, element_bytes[id]);
    alu->reduce[id](op0, op1, BEAT);
    memcpy(&result, op0, element_bytes[id]);
    return result;
}

static void corner_cases_have_their_stated_results(void **state)
{
    static const struct {
        enum alu_id id;
        uint64_t a, b, result;
    } cases[] = {
        {ALU_ADD_FLOAT32, 0x3F800000, 0x33800000, 0x3F800000}, /* a tie goes to even */
        {ALU_ADD_FLOAT32, 0x3F800001, 0x33800000, 0x3F800002},
        {ALU_ADD_FLOAT32, 1, 1, 2},                             /* subnormals are kept */
        {ALU_ADD_FLOAT32, 0x7F800000, 0xFF800000, FLOAT32_NAN}, /* infinities cancel */
        {ALU_ADD_FLOAT32, 0xFFA00001, 0x3F800000, FLOAT32_NAN},
        {ALU_ADD_FLOAT64, 0xFFF4000000000001, 0, FLOAT64_NAN},
        {ALU_ADD_FLOAT16, 0x3C00, 0x1000, 0x3C00},
        {ALU_ADD_FLOAT16, 0x3C01, 0x1000, 0x3C02},
        {ALU_ADD_FLOAT16, 0x7BFF, 0x4C00, 0x7C00}, /* 65504 + 16 overflows */
        {ALU_ADD_FLOAT16, 0xFD01, 0x3C00, FLOAT16_NAN},
        {ALU_ADD_INT32, 0x7FFFFFFF, 1, 0x80000000},
        {ALU_ADD_INT64, UINT64_MAX, 2, 1},
        {ALU_MAX_FLOAT32, 0, 0x80000000, 0x80000000}, /* op1 unless op0 is greater */
        {ALU_MAX_FLOAT32, FLOAT32_NAN, 0x3F800000, 0x3F800000},
        {ALU_MAX_FLOAT32, 0x3F800000, 0x7FA00000, 0x7FA00000},
        {ALU_MAX_FLOAT16, 0x3C00, 0x7D01, 0x7D01},
        {ALU_MAX_FLOAT16, 0xBC00, 0xC000, 0xBC00},
        {ALU_MAX_INT32, 0xFFFFFFFF, 1, 1},
        {ALU_MAX_INT64, UINT64_MAX, 1, 1},
    };
    const struct alu *versions[3];

    (void)state;
    for (size_t version = list_versions(versions); version-- > 0;) {
        for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
            assert_int_equal(
                reduce_one(versions[version], cases[index].id, cases[index].a, cases[index].b),
                cases[index].result);
        }
    }
}

/* Bytes from a short list make zeros, subnormals, infinities, NaNs and ties in every width. */
static void fill_awkwardly(struct random *random, uint8_t *bytes)
{
    static const uint8_t awkward[] = {0,    0,    0,    1,    0x10, 0x33, 0x38,
                                      0x47, 0x7C, 0x7F, 0x80, 0xF0, 0xFF};
    const bool is_plain = random_below(random, 3) == 0;

    for (size_t index = 0; index <= BLOCK_BYTES; index++) {
        bytes[index] = is_plain ? (uint8_t)random_next(random)
                                : awkward[random_below(random, ARRAY_LENGTH(awkward))];
    }
}

static void assert_matches_portable(const struct alu *alu, const uint8_t *op0, const uint8_t *op1)
{
    uint8_t expected[BLOCK_BYTES];
    uint8_t found[BLOCK_BYTES + 1];

    for (enum alu_id id = 0; id < ALU_ID_COUNT; id++) {
        memcpy(expected, op0, BLOCK_BYTES);
        memcpy(found + 1, op0, BLOCK_BYTES);
        alu_portable()->reduce[id](expected, op1, BLOCK_BYTES);
        alu->reduce[id](found + 1, op1, BLOCK_BYTES);
        assert_memory_equal(found + 1, expected, BLOCK_BYTES);
    }
    alu_portable()->to_float16(expected, op0, BLOCK_BYTES);
    alu->to_float16(found + 1, op0, BLOCK_BYTES);
    assert_memory_equal(found + 1, expected, BLOCK_BYTES / 2);
    alu_portable()->to_float32(expected, op0, BLOCK_BYTES / 2);
    alu->to_float32(found + 1, op0, BLOCK_BYTES / 2);
    assert_memory_equal(found + 1, expected, BLOCK_BYTES);
}

static void vector_versions_give_the_same_bits(void **state)
{
    const struct alu *versions[3];
    const size_t count = list_versions(versions);
    struct random random = random_from(1);
    uint8_t op0[BLOCK_BYTES + 1];
    uint8_t op1[BLOCK_BYTES + 1];

    (void)state;
    if (count == 1) {
        skip();
    }
    for (uint32_t round = 0; round < 500; round++) {
        fill_awkwardly(&random, op0);
        fill_awkwardly(&random, op1);
        for (size_t version = 1; version < count; version++) {
            assert_matches_portable(versions[version], op0 + 1, op1 + 1);
        }
    }
}

static float value_of(uint32_t half)
{
    const int exponent = (int)(half >> 10);
    const float fraction = (float)(half & 0x3FF);

    return exponent ? ldexpf(1024 + fraction, exponent - 25) : ldexpf(fraction, -24);
}

/* A half, and the floats at and around the midpoint between it and the next, in both signs. */
static void assert_converts_around(const struct alu *alu, uint32_t half)
{
    const float middle = (value_of(half) + value_of(half + 1)) / 2;
    const float floats[] = {value_of(half), nextafterf(middle, 0), middle,
                            nextafterf(middle, INFINITY)};
    const uint32_t rounded[] = {half, half, half + half % 2, half + 1};
    float wide[2 * BEAT / sizeof(float)] = {0};
    uint16_t narrow[BEAT / sizeof(uint16_t)] = {0};

    for (size_t index = 0; index < 4; index++) {
        wide[index] = floats[index];
        wide[4 + index] = -floats[index];
    }
    alu->to_float16((uint8_t *)narrow, (const uint8_t *)wide, BEAT);
    for (size_t index = 0; index < 4; index++) {
        assert_int_equal(narrow[index], rounded[index]);
        assert_int_equal(narrow[4 + index], rounded[index] | 0x8000);
    }
    alu->to_float32((uint8_t *)wide, (const uint8_t *)narrow, BEAT);
    assert_true(wide[0] == value_of(half) && wide[4] == -value_of(half) && signbit(wide[4]));
}

static void every_finite_half_converts_and_rounds_to_nearest_even(void **state)
{
    const struct alu *versions[3];

    (void)state;
    for (size_t version = list_versions(versions); version-- > 0;) {
        for (uint32_t half = 0; half < 0x7C00; half++) {
            assert_converts_around(versions[version], half);
        }
    }
}

static void a_variable_chooses_what_cards_use(void **state)
{
    const struct alu *versions[3] = {0};
    const size_t count = list_versions(versions);
    struct error error;

    (void)state;
    assert(count > 0);
    for (size_t version = 0; version < count; version++) {
        setenv("CCLOSIM_VECTORS", versions[version]->name, 1);
        assert_true(vectors_check_choice(&error));
        assert_ptr_equal(card_default_config().alu, versions[version]);
    }
    unsetenv("CCLOSIM_VECTORS");
    assert_true(vectors_check_choice(&error));
    assert_ptr_equal(card_default_config().alu, versions[count - 1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(corner_cases_have_their_stated_results),
        cmocka_unit_test(vector_versions_give_the_same_bits),
        cmocka_unit_test(every_finite_half_converts_and_rounds_to_nearest_even),
        cmocka_unit_test(a_variable_chooses_what_cards_use),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
