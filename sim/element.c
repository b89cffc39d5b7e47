#include "sim/element.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "core/vectors.h"

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7C00,
    HALF_NAN = 0x7E00,
    HALF_FRACTION_BITS = 10,
    HALF_LEAST_EXPONENT = -14,
};

double type_epsilon(enum cclo_type type)
{
    if (type == CCLO_FLOAT16) {
        return 0x1p-10;
    }
    return type == CCLO_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
}

/* Without a call of ldexp, which would take most of the time that checking float16 takes. */
static double power_of_two(int exponent)
{
    const uint64_t bits = (uint64_t)(exponent + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1);
    double power = 0;

    memcpy(&power, &bits, sizeof power);
    return power;
}

static int exponent_of(double magnitude)
{
    uint64_t bits = 0;

    memcpy(&bits, &magnitude, sizeof bits);
    return (int)(bits >> (DBL_MANT_DIG - 1)) - (DBL_MAX_EXP - 1);
}

double half_value(uint16_t bits)
{
    const int exponent = bits >> HALF_FRACTION_BITS & 0x1F;
    const int fraction = bits & 0x3FF;
    const double sign = bits & HALF_SIGN ? -1 : 1;

    if (exponent == 0x1F) {
        return fraction ? NAN : sign * INFINITY;
    }
    return sign *
           (exponent ? (0x400 + fraction) * power_of_two(exponent - 25) : fraction * 0x1p-24);
}

uint16_t half_bits(double value)
{
    const unsigned sign = signbit(value) ? HALF_SIGN : 0;
    const double magnitude = fabs(value);

    if (!(magnitude < 0x1p16)) {
        return (uint16_t)(isnan(value) ? HALF_NAN : sign | HALF_INFINITY);
    }
    const int exponent = magnitude < 0x1p-14 ? HALF_LEAST_EXPONENT : exponent_of(magnitude);
    const unsigned units = (unsigned)rint(magnitude * power_of_two(HALF_FRACTION_BITS - exponent));

    /* The leading bit of `units` adds to the exponent, and so does a carry out of the rounding. */
    return (uint16_t)(sign |
                      (((unsigned)(exponent - HALF_LEAST_EXPONENT) << HALF_FRACTION_BITS) + units));
}

double type_round(enum cclo_type type, double value)
{
    if (type == CCLO_FLOAT16) {
        return half_value(half_bits(value));
    }
    return type == CCLO_FLOAT32 ? (float)value : value;
}

void elements_from_integers(enum cclo_type type, const uint64_t *integers, size_t count,
                            void *elements)
{
    if (type == CCLO_INT64) {
        memcpy(elements, integers, count * sizeof *integers);
        return;
    }
    for (size_t index = 0; index < count; index++) {
        ((uint32_t *)elements)[index] = (uint32_t)integers[index];
    }
}

static void narrow_reals_loop(const double *reals, size_t count, float *floats)
{
    for (size_t index = 0; index < count; index++) {
        floats[index] = (float)reals[index];
    }
}

VECTORISED(narrow_reals, (const double *reals, size_t count, float *floats), (reals, count, floats))

void elements_from_reals(enum cclo_type type, const double *reals, size_t count, void *elements)
{
    if (type == CCLO_FLOAT16) {
        for (size_t index = 0; index < count; index++) {
            ((uint16_t *)elements)[index] = half_bits(reals[index]);
        }
    } else if (type == CCLO_FLOAT32) {
        narrow_reals(reals, count, elements);
    } else {
        memcpy(elements, reals, count * sizeof *reals);
    }
}
