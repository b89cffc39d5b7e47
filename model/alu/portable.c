/* The arithmetic in plain C: the fallback, and the definition that the vector versions match. */
#include "model/alu/alu.h"

#include <math.h>
#include <string.h>

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7C00,
    HALF_FRACTION = 0x03FF,
    FRACTION_SHIFT = 23 - 10,
    BIAS_DIFFERENCE = 127 - 15,
};

#define FLOAT_INFINITY         UINT32_C(0x7F800000)
#define FLOAT_ROUNDS_TO_HALF_0 UINT32_C(0x33000000) /* 2^-25, half the least subnormal */
#define FLOAT_LEAST_HALF       UINT32_C(0x38800000) /* 2^-14, the least normal */
#define FLOAT_OVERFLOWS_HALF   UINT32_C(0x47800000) /* 2^16 */

static float float_from_bits(uint32_t bits)
{
    float value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint32_t float_bits(float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double double_from_bits(uint64_t bits)
{
    double value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint64_t double_bits(double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint32_t shift_to_nearest_even(uint32_t value, uint32_t shift)
{
    const uint32_t just_under_half = (UINT32_C(1) << (shift - 1)) - 1;
    const uint32_t is_odd = (value >> shift) & 1;

    return (value + just_under_half + is_odd) >> shift;
}

static uint32_t narrow_magnitude(uint32_t magnitude)
{
    if (magnitude > FLOAT_INFINITY) {
        return FLOAT16_NAN | ((magnitude >> FRACTION_SHIFT) & HALF_FRACTION);
    }
    if (magnitude >= FLOAT_OVERFLOWS_HALF) {
        return HALF_INFINITY;
    }
    if (magnitude >= FLOAT_LEAST_HALF) {
        /* A carry out of the fraction raises the exponent, up to infinity. */
        return shift_to_nearest_even(magnitude - (BIAS_DIFFERENCE << 23), FRACTION_SHIFT);
    }
    if (magnitude <= FLOAT_ROUNDS_TO_HALF_0) {
        return 0;
    }
    const uint32_t significand = (magnitude & 0x7FFFFF) | 0x800000;

    return shift_to_nearest_even(significand, 126 - (magnitude >> 23));
}

static uint16_t narrow(uint32_t bits)
{
    return (uint16_t)(((bits >> 16) & HALF_SIGN) | narrow_magnitude(bits & 0x7FFFFFFF));
}

static uint32_t widen_magnitude(uint32_t magnitude)
{
    if (magnitude > HALF_INFINITY) {
        return FLOAT32_NAN | ((magnitude & HALF_FRACTION) << FRACTION_SHIFT);
    }
    if (magnitude == HALF_INFINITY) {
        return FLOAT_INFINITY;
    }
    if (magnitude <= HALF_FRACTION) {
        return float_bits((float)magnitude * 0x1p-24F);
    }
    return (magnitude << FRACTION_SHIFT) + (BIAS_DIFFERENCE << 23);
}

static uint32_t widen(uint16_t bits)
{
    return ((uint32_t)(bits & HALF_SIGN) << 16) | widen_magnitude(bits & 0x7FFFU);
}

static uint32_t add_float32(uint32_t a, uint32_t b)
{
    const float sum = float_from_bits(a) + float_from_bits(b);

    return isnan(sum) ? FLOAT32_NAN : float_bits(sum);
}

static uint64_t add_float64(uint64_t a, uint64_t b)
{
    const double sum = double_from_bits(a) + double_from_bits(b);

    return isnan(sum) ? FLOAT64_NAN : double_bits(sum);
}

static uint32_t add_int32(uint32_t a, uint32_t b)
{
    return a + b;
}

static uint64_t add_int64(uint64_t a, uint64_t b)
{
    return a + b;
}

/* Rounding twice is harmless here: a float has more than twice a half's precision. */
static uint16_t add_float16(uint16_t a, uint16_t b)
{
    return narrow(add_float32(widen(a), widen(b)));
}

static uint32_t max_float32(uint32_t a, uint32_t b)
{
    return float_from_bits(a) > float_from_bits(b) ? a : b;
}

static uint64_t max_float64(uint64_t a, uint64_t b)
{
    return double_from_bits(a) > double_from_bits(b) ? a : b;
}

static int32_t max_int32(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static int64_t max_int64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static uint16_t max_float16(uint16_t a, uint16_t b)
{
    return float_from_bits(widen(a)) > float_from_bits(widen(b)) ? a : b;
}

#define DEFINE_REDUCTION(function, type)                                                           \
    static void reduce_##function(uint8_t *op0, const uint8_t *op1, size_t bytes)                  \
    {                                                                                              \
        for (size_t at = 0; at < bytes; at += sizeof(type)) {                                      \
            type a;                                                                                \
            type b;                                                                                \
            memcpy(&a, op0 + at, sizeof a);                                                        \
            memcpy(&b, op1 + at, sizeof b);                                                        \
            a = function(a, b);                                                                    \
            memcpy(op0 + at, &a, sizeof a);                                                        \
        }                                                                                          \
    }

DEFINE_REDUCTION(add_float32, uint32_t)
DEFINE_REDUCTION(add_float64, uint64_t)
DEFINE_REDUCTION(add_int32, uint32_t)
DEFINE_REDUCTION(add_int64, uint64_t)
DEFINE_REDUCTION(add_float16, uint16_t)
DEFINE_REDUCTION(max_float32, uint32_t)
DEFINE_REDUCTION(max_float64, uint64_t)
DEFINE_REDUCTION(max_int32, int32_t)
DEFINE_REDUCTION(max_int64, int64_t)
DEFINE_REDUCTION(max_float16, uint16_t)

static void to_float16(uint8_t *output, const uint8_t *input, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(uint32_t)) {
        uint32_t wide;

        memcpy(&wide, input + at, sizeof wide);
        const uint16_t half = narrow(wide);

        memcpy(output + at / 2, &half, sizeof half);
    }
}

static void to_float32(uint8_t *output, const uint8_t *input, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(uint16_t)) {
        uint16_t half;

        memcpy(&half, input + at, sizeof half);
        const uint32_t wide = widen(half);

        memcpy(output + 2 * at, &wide, sizeof wide);
    }
}

const struct alu *alu_portable(void)
{
    static const struct alu alu = {
        .name = "portable",
        .reduce = ALU_REDUCTIONS,
        .to_float16 = to_float16,
        .to_float32 = to_float32,
    };

    return &alu;
}
