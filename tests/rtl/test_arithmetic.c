/* The arithmetic of rtl/hdl/arith, bit for bit against the C ALU. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/random.h"
#include "core/util.h"
#include "model/alu/alu.h"
#include "tests/support/reducer_bench.h"
#include "tests/support/test.h"

enum {
    SEED = 1,
    LATENCY = 8,
    ID_LIMIT = 16,
    DEST_TO_FLOAT16 = 16, /* see designs/arithmetic.sv */
    DEST_TO_FLOAT32 = 17,
    CONVERTER_LANES = 16,
    RANDOM_BEATS = 10000,
    MOST_EDGES = 256,
};

/* Integers get the bit patterns of the float of their size, which include their own extremes. */
struct format {
    uint32_t bytes;
    uint32_t fraction_bits;
};

static const struct format FLOAT16 = {2, 10};
static const struct format FLOAT32 = {4, 23};
static const struct format FLOAT64 = {8, 52};

static struct format format_of(uint32_t id)
{
    switch (id) {
    case ALU_ADD_FLOAT16:
    case ALU_MAX_FLOAT16:
        return FLOAT16;
    case ALU_ADD_FLOAT64:
    case ALU_MAX_FLOAT64:
    case ALU_ADD_INT64:
    case ALU_MAX_INT64:
        return FLOAT64;
    default:
        return FLOAT32;
    }
}

static uint64_t sign_of(struct format format)
{
    return UINT64_C(1) << (8 * format.bytes - 1);
}

static uint64_t fraction_mask(struct format format)
{
    return (UINT64_C(1) << format.fraction_bits) - 1;
}

static uint64_t lane_of(const uint8_t *beat, uint32_t bytes, uint32_t lane)
{
    uint64_t value = 0;

    memcpy(&value, beat + (size_t)lane * bytes, bytes);
    return value;
}

static void set_lane(uint8_t *beat, uint32_t bytes, uint32_t lane, uint64_t value)
{
    memcpy(beat + (size_t)lane * bytes, &value, bytes);
}

struct beat {
    bool is_valid;
    uint8_t id;
    uint8_t op0[AXIS_BYTES];
    uint8_t op1[AXIS_BYTES];
};

/* The design, and the beats that it holds, each at its cycle modulo the latency. */
struct pipeline {
    struct reducer_bench bench;
    struct beat beats[LATENCY];
};

static int create_pipeline(void **state)
{
    *state = calloc(1, sizeof(struct pipeline));
    return *state ? 0 : -1;
}

static int destroy_pipeline(void **state)
{
    struct pipeline *const pipeline = *state;

    reducer_bench_close(&pipeline->bench);
    free(pipeline);
    return 0;
}

static struct pipeline *open_pipeline(void **state)
{
    struct pipeline *const pipeline = *state;

    reducer_bench_open(&pipeline->bench, "arithmetic");
    pipeline->bench.pins.result.ready = 1;
    return pipeline;
}

static void offer(struct reducer_bench *bench, const struct beat *beat)
{
    struct axis *const operands = bench->pins.operands;

    memcpy(operands[0].data, beat->op0, AXIS_BYTES);
    memcpy(operands[1].data, beat->op1, AXIS_BYTES);
    operands[0].dest = beat->id;
    operands[0].valid = beat->is_valid;
    operands[1].valid = beat->is_valid;
    instance_settle(bench->instance);
}

static void assert_reduced(const struct beat *beat, const uint8_t *found)
{
    const uint32_t bytes = format_of(beat->id).bytes;
    uint8_t expected[AXIS_BYTES] = {0};

    if (beat->id < ALU_ID_COUNT) {
        memcpy(expected, beat->op0, AXIS_BYTES);
        alu_portable()->reduce[beat->id](expected, beat->op1, AXIS_BYTES);
    }
    for (uint32_t lane = 0; lane < AXIS_BYTES / bytes; lane++) {
        if (lane_of(found, bytes, lane) != lane_of(expected, bytes, lane)) {
            fail_msg(
                "id %u, lane %u: %#" PRIx64 " and %#" PRIx64 " give %#" PRIx64 ", not %#" PRIx64,
                beat->id, lane, lane_of(beat->op0, bytes, lane), lane_of(beat->op1, bytes, lane),
                lane_of(found, bytes, lane), lane_of(expected, bytes, lane));
        }
    }
}

/* One cycle: gives a beat, and checks the result of the one that was given LATENCY cycles ago. */
static void step(struct pipeline *pipeline, const struct beat *beat)
{
    struct reducer_bench *const bench = &pipeline->bench;
    struct beat *const due = &pipeline->beats[bench->now % LATENCY];

    offer(bench, beat);
    assert_int_equal(bench->pins.result.valid, due->is_valid);
    if (due->is_valid) {
        assert_reduced(due, bench->pins.result.data);
    }
    *due = *beat;
    reducer_bench_tick(bench);
}

static void drain(struct pipeline *pipeline)
{
    for (uint32_t count = 0; count <= LATENCY; count++) {
        step(pipeline, &(struct beat){0});
    }
}

/* Long runs of zeros and ones make ties, carries, subnormals and NaNs common. */
static uint64_t random_value(struct random *random)
{
    const uint64_t bits = random_next(random);
    const uint32_t run_bits = random_below(random, 64);
    const uint32_t run_start = random_below(random, 64);
    const uint64_t run = ((UINT64_C(1) << run_bits) - 1) << run_start;

    switch (random_below(random, 4)) {
    case 0:
        return bits & ~run;
    case 1:
        return bits | run;
    default:
        return bits;
    }
}

/* Most unrelated floats are too far apart to affect each other. */
static uint64_t random_partner(struct random *random, struct format format, uint64_t value)
{
    const uint64_t other = random_value(random);
    const uint64_t sign = sign_of(format);
    const uint64_t fraction = fraction_mask(format);
    const uint64_t distance = random_below(random, format.fraction_bits + 5);
    const uint64_t near_exponent = value - (distance << format.fraction_bits);

    switch (random_below(random, 3)) {
    case 0: /* cancels, or doubles, in all but its last bits */
        return value ^ (other & (sign | ((UINT64_C(1) << distance) - 1)));
    case 1:
        return (near_exponent & ~(sign | fraction)) | (other & (sign | fraction));
    default:
        return other;
    }
}

static struct beat random_beat(struct random *random, uint32_t id)
{
    const struct format format = format_of(id);
    struct beat beat = {.is_valid = true, .id = (uint8_t)id};

    for (uint32_t lane = 0; lane < AXIS_BYTES / format.bytes; lane++) {
        const uint64_t value = random_value(random);
        const bool is_first = random_below(random, 2);

        set_lane(is_first ? beat.op0 : beat.op1, format.bytes, lane, value);
        set_lane(is_first ? beat.op1 : beat.op0, format.bytes, lane,
                 random_partner(random, format, value));
    }
    return beat;
}

static void random_values_reduce_to_the_same_bits(void **state)
{
    struct pipeline *const pipeline = open_pipeline(state);
    struct random random = random_from(SEED);

    for (uint32_t count = 0; count < RANDOM_BEATS * ALU_ID_COUNT; count++) {
        const struct beat beat = random_beat(&random, count % ALU_ID_COUNT);

        step(pipeline, &beat);
    }
    drain(pipeline);
}

/*
 * Every sign with every listed exponent and fraction. That makes zeros, subnormals, infinities,
 * quiet and signalling NaNs, and pairs that tie, just miss a tie, cancel or overflow.
 */
static uint32_t list_edges(struct format format, uint64_t edges[MOST_EDGES])
{
    const uint64_t bits = format.fraction_bits;
    const uint64_t special = (sign_of(format) - 1) >> bits;
    const uint64_t one = special / 2;
    const uint64_t greatest = special - 1;
    const uint64_t full = fraction_mask(format);
    const uint64_t quiet = (full + 1) / 2;
    const uint64_t exponents[] = {
        0,          1,       2,   one - bits - 3,      one - bits - 2, one - bits - 1,
        one - bits, one - 1, one, greatest - bits - 1, greatest - 1,   greatest,
        special,
    };
    const uint64_t fractions[] = {0, 1, 2, quiet - 1, quiet, quiet + 1, full - 1, full};
    uint32_t count = 0;

    for (size_t exponent = 0; exponent < ARRAY_LENGTH(exponents); exponent++) {
        for (size_t fraction = 0; fraction < ARRAY_LENGTH(fractions); fraction++) {
            const uint64_t magnitude = (exponents[exponent] << bits) | fractions[fraction];

            edges[count++] = magnitude;
            edges[count++] = magnitude | sign_of(format);
        }
    }
    return count;
}

static void reduce_all_pairs_of_edges(struct pipeline *pipeline, uint32_t id)
{
    const struct format format = format_of(id);
    const uint32_t lanes = AXIS_BYTES / format.bytes;
    uint64_t edges[MOST_EDGES];
    const uint32_t count = list_edges(format, edges);
    struct beat beat = {.is_valid = true, .id = (uint8_t)id};
    uint32_t lane = 0;

    for (uint32_t first = 0; first < count; first++) {
        for (uint32_t second = 0; second < count; second++) {
            set_lane(beat.op0, format.bytes, lane, edges[first]);
            set_lane(beat.op1, format.bytes, lane, edges[second]);
            if (++lane == lanes) {
                step(pipeline, &beat);
                lane = 0;
            }
        }
    }
    step(pipeline, &beat);
}

static void all_pairs_of_edge_values_reduce_to_the_same_bits(void **state)
{
    struct pipeline *const pipeline = open_pipeline(state);

    for (uint32_t id = 0; id < ALU_ID_COUNT; id++) {
        reduce_all_pairs_of_edges(pipeline, id);
    }
    drain(pipeline);
}

static void gaps_and_unknown_ids_leave_other_beats_alone(void **state)
{
    struct pipeline *const pipeline = open_pipeline(state);
    struct random random = random_from(SEED);

    for (uint32_t count = 0; count < RANDOM_BEATS; count++) {
        struct beat beat = random_beat(&random, random_below(&random, ID_LIMIT));

        beat.is_valid = random_below(&random, 2);
        step(pipeline, &beat);
    }
    drain(pipeline);
}

static void clearing_drops_every_beat(void **state)
{
    struct pipeline *const pipeline = open_pipeline(state);
    struct random random = random_from(SEED);
    const struct beat beat = random_beat(&random, ALU_ADD_FLOAT32);

    for (uint32_t count = 0; count < LATENCY; count++) {
        step(pipeline, &beat);
    }
    pipeline->bench.pins.reset_n = 0;
    step(pipeline, &beat);
    pipeline->bench.pins.reset_n = 1;
    memset(pipeline->beats, 0, sizeof pipeline->beats);
    step(pipeline, &beat);
    drain(pipeline);
}

static void assert_converts(struct reducer_bench *bench, uint8_t dest,
                            const uint32_t values[CONVERTER_LANES])
{
    const bool narrows = dest == DEST_TO_FLOAT16;
    const uint32_t from_bytes = narrows ? FLOAT32.bytes : FLOAT16.bytes;
    const uint32_t to_bytes = narrows ? FLOAT16.bytes : FLOAT32.bytes;
    alu_conversion *const convert =
        narrows ? alu_portable()->to_float16 : alu_portable()->to_float32;
    const uint8_t *const found = bench->pins.result.data;
    struct beat beat = {.is_valid = true, .id = dest};
    uint8_t expected[2 * AXIS_BYTES] = {0};

    for (uint32_t lane = 0; lane < CONVERTER_LANES; lane++) {
        set_lane(beat.op0, from_bytes, lane, values[lane]);
    }
    convert(expected, beat.op0, AXIS_BYTES);
    offer(bench, &beat);
    for (uint32_t lane = 0; lane < CONVERTER_LANES; lane++) {
        if (lane_of(found, to_bytes, lane) != lane_of(expected, to_bytes, lane)) {
            fail_msg("lane %u: %#x converts to %#" PRIx64 ", not %#" PRIx64, lane, values[lane],
                     lane_of(found, to_bytes, lane), lane_of(expected, to_bytes, lane));
        }
    }
}

static void every_float16_widens_to_the_same_bits(void **state)
{
    struct reducer_bench *const bench = &open_pipeline(state)->bench;
    uint32_t values[CONVERTER_LANES];

    for (uint32_t first = 0; first <= UINT16_MAX; first += CONVERTER_LANES) {
        for (uint32_t lane = 0; lane < CONVERTER_LANES; lane++) {
            values[lane] = first + lane;
        }
        assert_converts(bench, DEST_TO_FLOAT32, values);
    }
}

static void random_float32_narrow_to_the_same_bits(void **state)
{
    struct reducer_bench *const bench = &open_pipeline(state)->bench;
    struct random random = random_from(SEED);
    uint32_t values[CONVERTER_LANES];

    for (uint32_t count = 0; count < RANDOM_BEATS; count++) {
        for (uint32_t lane = 0; lane < CONVERTER_LANES; lane++) {
            values[lane] = (uint32_t)random_value(&random);
        }
        assert_converts(bench, DEST_TO_FLOAT16, values);
    }
}

/*
 * Every float16, and every tie between two, is a float32 whose last 12 bits are zero. So are the
 * bounds of overflow and underflow, and the infinities. This tries each such float32, and both of
 * its neighbours.
 */
static void every_tie_and_boundary_narrows_to_the_same_bits(void **state)
{
    const uint32_t spacing = 1 << 12;
    struct reducer_bench *const bench = &open_pipeline(state)->bench;
    uint32_t values[CONVERTER_LANES];

    for (uint64_t first = 0; first <= UINT32_MAX; first += (uint64_t)CONVERTER_LANES * spacing) {
        for (uint32_t neighbour = 0; neighbour < 3; neighbour++) {
            for (uint32_t lane = 0; lane < CONVERTER_LANES; lane++) {
                values[lane] = (uint32_t)first + lane * spacing + neighbour - 1;
            }
            assert_converts(bench, DEST_TO_FLOAT16, values);
        }
    }
}

static void converters_give_zeros_unless_enabled(void **state)
{
    struct reducer_bench *const bench = &open_pipeline(state)->bench;
    const uint8_t zeros[AXIS_BYTES] = {0};
    struct beat beat = {0};

    memset(beat.op0, 0x3C, AXIS_BYTES);
    for (beat.id = DEST_TO_FLOAT16; beat.id <= DEST_TO_FLOAT32; beat.id++) {
        beat.is_valid = true;
        offer(bench, &beat);
        assert_memory_not_equal(bench->pins.result.data, zeros, AXIS_BYTES);
        beat.is_valid = false;
        offer(bench, &beat);
        assert_memory_equal(bench->pins.result.data, zeros, AXIS_BYTES);
    }
}

#define PIPELINE_TEST(test) cmocka_unit_test_setup_teardown(test, create_pipeline, destroy_pipeline)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PIPELINE_TEST(random_values_reduce_to_the_same_bits),
        PIPELINE_TEST(all_pairs_of_edge_values_reduce_to_the_same_bits),
        PIPELINE_TEST(gaps_and_unknown_ids_leave_other_beats_alone),
        PIPELINE_TEST(clearing_drops_every_beat),
        PIPELINE_TEST(every_float16_widens_to_the_same_bits),
        PIPELINE_TEST(random_float32_narrow_to_the_same_bits),
        PIPELINE_TEST(every_tie_and_boundary_narrows_to_the_same_bits),
        PIPELINE_TEST(converters_give_zeros_unless_enabled),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
