#include "sim/run/reference.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/random.h"
#include "core/util.h"

#define HALF_EPSILON 0x1p-10

/* Float16 holds every integer up to 2048, so this many terms of at most 2 add exactly. */
enum {
    MOST_EXACT_TERMS = 1024
};

static bool is_integer(const struct reference *reference)
{
    return reference->call.type == CCLO_INT32 || reference->call.type == CCLO_INT64;
}

static uint32_t count_terms(const struct reference *reference)
{
    switch (reference->call.operation) {
    case OP_COMBINE:
        return 2;
    case OP_REDUCE:
    case OP_ALLREDUCE:
    case OP_REDUCE_SCATTER:
        return reference->ranks;
    default:
        return 1;
    }
}

static bool is_sum(const struct reference *reference)
{
    return count_terms(reference) > 1 && reference->call.function == CCLO_SUM;
}

static bool compresses(const struct reference *reference)
{
    const enum operation operation = reference->call.operation;

    return reference->call.compress && operation != OP_COPY && operation != OP_COMBINE;
}

static double epsilon_of(enum cclo_type type)
{
    if (type == CCLO_FLOAT16) {
        return HALF_EPSILON;
    }
    return type == CCLO_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
}

/* What a sum's bound is, times the sum of its terms' magnitudes. */
static double relative_bound(const struct reference *reference)
{
    return count_terms(reference) *
           epsilon_of(compresses(reference) ? CCLO_FLOAT16 : reference->call.type);
}

static bool needs_exact_inputs(const struct reference *reference)
{
    return is_sum(reference) && relative_bound(reference) * 2 * count_terms(reference) > 0.5;
}

static void make_integers(const struct reference *reference, uint64_t seed, uint64_t first,
                          uint32_t count, uint64_t *integers)
{
    const bool is_narrow = reference->call.type == CCLO_INT32;

    for (uint32_t index = 0; index < count; index++) {
        const uint64_t bits = random_at(seed, first + index);

        integers[index] = is_narrow ? (uint64_t)(int64_t)(int32_t)bits : bits;
    }
}

static void make_fractions(const struct reference *reference, uint64_t seed, uint64_t first,
                           uint32_t count, double *reals)
{
    const uint64_t one = UINT64_C(0x3FF) << 52;
    const uint64_t last_place = (uint64_t)(epsilon_of(reference->call.type) * 0x1p52);
    const uint64_t sign_and_fraction = UINT64_C(1) << 63 | ((UINT64_C(1) << 52) - last_place);

    for (uint32_t index = 0; index < count; index++) {
        const uint64_t bits = one | (random_at(seed, first + index) & sign_and_fraction);

        memcpy(&reals[index], &bits, sizeof bits);
    }
}

/* With more ranks than can add exactly, they take turns, and give 0 in between. */
static void make_small_integers(const struct reference *reference, uint32_t input, uint64_t seed,
                                uint64_t first, uint32_t count, double *reals)
{
    static const double values[] = {-2, -1, 1, 2};
    const uint64_t turns = divide_up(count_terms(reference), MOST_EXACT_TERMS);

    for (uint32_t index = 0; index < count; index++) {
        const bool has_turn = turns == 1 || (input + first + index) % turns == 0;

        reals[index] = has_turn ? values[random_at(seed, first + index) % 4] : 0;
    }
}

/* Fills `count` of the numbers, from `position` on. */
static void make_input(const struct reference *reference, uint32_t input, uint64_t first,
                       uint32_t count, struct numbers *numbers, uint32_t position)
{
    const uint64_t seed = random_at(reference->seed, input);

    if (is_integer(reference)) {
        make_integers(reference, seed, first, count, &numbers->integers[position]);
    } else if (needs_exact_inputs(reference)) {
        make_small_integers(reference, input, seed, first, count, &numbers->reals[position]);
    } else {
        make_fractions(reference, seed, first, count, &numbers->reals[position]);
    }
}

/* These two hold for the inputs' values: 0, and magnitudes from 1 to 2. */

static uint16_t input_as_half(double value)
{
    const unsigned magnitude =
        value == 0 ? 0 : 0x3C00 + (unsigned)((fabs(value) - 1) / HALF_EPSILON);

    return (uint16_t)(magnitude | (value < 0 ? 0x8000 : 0));
}

static void round_to_half(double *reals, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++) {
        reals[index] = rint(reals[index] / HALF_EPSILON) * HALF_EPSILON;
    }
}

static double half_value(uint16_t bits)
{
    const int exponent = bits >> 10 & 0x1F;
    const int fraction = bits & 0x3FF;
    const double sign = bits & 0x8000 ? -1 : 1;

    if (exponent == 0x1F) {
        return fraction ? NAN : sign * INFINITY;
    }
    return sign * (exponent ? ldexp(0x400 + fraction, exponent - 25) : ldexp(fraction, -24));
}

void reference_input(const struct reference *reference, uint32_t input, uint64_t first,
                     uint32_t count, void *elements)
{
    struct numbers numbers;

    make_input(reference, input, first, count, &numbers, 0);
    switch (reference->call.type) {
    case CCLO_FLOAT16:
        for (uint32_t index = 0; index < count; index++) {
            ((uint16_t *)elements)[index] = input_as_half(numbers.reals[index]);
        }
        break;
    case CCLO_FLOAT32:
        for (uint32_t index = 0; index < count; index++) {
            ((float *)elements)[index] = (float)numbers.reals[index];
        }
        break;
    case CCLO_FLOAT64:
        memcpy(elements, numbers.reals, count * sizeof(double));
        break;
    case CCLO_INT32:
        for (uint32_t index = 0; index < count; index++) {
            ((uint32_t *)elements)[index] = (uint32_t)numbers.integers[index];
        }
        break;
    case CCLO_INT64:
        memcpy(elements, numbers.integers, count * sizeof(uint64_t));
        break;
    }
}

/* Where a block of a result comes from, when nothing is reduced. */
struct origin {
    uint32_t rank;
    uint32_t block;
};

static struct origin origin_of(const struct job_call *call, uint32_t rank, uint32_t block)
{
    switch (call->operation) {
    case OP_SENDRECV:
        return (struct origin){0, 0};
    case OP_BCAST:
        return (struct origin){call->root, 0};
    case OP_SCATTER:
        return (struct origin){call->root, rank};
    case OP_GATHER:
    case OP_ALLGATHER:
        return (struct origin){block, 0};
    case OP_ALLTOALL:
        return (struct origin){block, rank};
    default:
        return (struct origin){rank, 0};
    }
}

static void expect_moved(const struct reference *reference, uint32_t rank, uint64_t first,
                         struct numbers *expected)
{
    const struct job_call *const call = &reference->call;

    for (uint32_t done = 0; done < expected->count;) {
        const uint64_t offset = (first + done) % call->count;
        const uint32_t count = clip(call->count - offset, expected->count - done);
        const struct origin origin =
            origin_of(call, rank, (uint32_t)((first + done) / call->count));

        make_input(reference, origin.rank, (uint64_t)origin.block * call->count + offset, count,
                   expected, done);

        /* A rank's own block never meets the wire, unless it is sent. */
        if (compresses(reference) && (origin.rank != rank || call->operation == OP_SENDRECV)) {
            round_to_half(&expected->reals[done], count);
        }
        done += count;
    }
}

static void add_integers(bool sums, struct numbers *total, const struct numbers *term)
{
    for (uint32_t index = 0; index < total->count; index++) {
        const uint64_t value = term->integers[index];

        if (sums) {
            total->integers[index] += value;
        } else if ((int64_t)value > (int64_t)total->integers[index]) {
            total->integers[index] = value;
        }
    }
}

static void sum_reals(double relative, struct numbers *total, const struct numbers *term)
{
    for (uint32_t index = 0; index < total->count; index++) {
        total->reals[index] += term->reals[index];
        total->bounds[index] += relative * fabs(term->reals[index]);
    }
}

static void max_reals(struct numbers *total, const struct numbers *term)
{
    for (uint32_t index = 0; index < total->count; index++) {
        const double value = term->reals[index];

        total->reals[index] = value > total->reals[index] ? value : total->reals[index];
    }
}

static void expect_reduced(const struct reference *reference, uint32_t rank, uint64_t first,
                           struct numbers *expected)
{
    const struct job_call *const call = &reference->call;
    const uint64_t block = call->operation == OP_REDUCE_SCATTER ? rank : 0;
    const double relative = needs_exact_inputs(reference) ? 0 : relative_bound(reference);
    const bool sums = is_sum(reference);
    struct numbers term;

    for (uint32_t index = 0; index < expected->count; index++) {
        expected->integers[index] = sums ? 0 : (uint64_t)INT64_MIN;
        expected->reals[index] = sums ? 0 : -INFINITY;
    }
    for (uint32_t each = 0; each < count_terms(reference); each++) {
        const uint32_t input =
            call->operation == OP_COMBINE ? each * reference->ranks + rank : each;

        make_input(reference, input, block * call->count + first, expected->count, &term, 0);
        if (is_integer(reference)) {
            add_integers(sums, expected, &term);
        } else if (sums) {
            sum_reals(relative, expected, &term);
        } else {
            max_reals(expected, &term);
        }
    }
    if (!sums && compresses(reference)) {
        round_to_half(expected->reals, expected->count);
    }
}

void reference_result(const struct reference *reference, uint32_t rank, uint64_t first,
                      uint32_t count, struct numbers *expected)
{
    expected->count = count;
    memset(expected->bounds, 0, count * sizeof expected->bounds[0]);
    if (count_terms(reference) > 1) {
        expect_reduced(reference, rank, first, expected);
    } else {
        expect_moved(reference, rank, first, expected);
    }
}

bool reference_is_same_everywhere(const struct reference *reference)
{
    return reference->call.operation == OP_ALLREDUCE || reference->call.operation == OP_BCAST;
}

static double real_at(enum cclo_type type, const void *elements, uint32_t index)
{
    if (type == CCLO_FLOAT32) {
        return ((const float *)elements)[index];
    }
    if (type == CCLO_FLOAT64) {
        return ((const double *)elements)[index];
    }
    return half_value(((const uint16_t *)elements)[index]);
}

static int64_t integer_at(enum cclo_type type, const void *elements, uint32_t index)
{
    return type == CCLO_INT32 ? ((const int32_t *)elements)[index]
                              : ((const int64_t *)elements)[index];
}

static int64_t wrapped(enum cclo_type type, uint64_t integer)
{
    return type == CCLO_INT32 ? (int32_t)integer : (int64_t)integer;
}

uint32_t reference_compare(const struct reference *reference, const struct numbers *expected,
                           const void *elements, uint32_t *first_wrong)
{
    const enum cclo_type type = reference->call.type;
    const bool is_exact = is_integer(reference);
    uint32_t wrong = 0;

    for (uint32_t index = 0; index < expected->count; index++) {
        const bool is_right =
            is_exact ? integer_at(type, elements, index) == wrapped(type, expected->integers[index])
                     : fabs(real_at(type, elements, index) - expected->reals[index]) <=
                           expected->bounds[index];

        if (!is_right && wrong++ == 0) {
            *first_wrong = index;
        }
    }
    return wrong;
}

void reference_describe(const struct reference *reference, const struct numbers *expected,
                        const void *elements, uint32_t position, char *text, size_t text_bytes)
{
    const enum cclo_type type = reference->call.type;

    if (is_integer(reference)) {
        snprintf(text, text_bytes, "is %" PRId64 ", and should be %" PRId64,
                 integer_at(type, elements, position), wrapped(type, expected->integers[position]));
    } else {
        snprintf(text, text_bytes, "is %.17g, and should be %.17g within %g",
                 real_at(type, elements, position), expected->reals[position],
                 expected->bounds[position]);
    }
}
