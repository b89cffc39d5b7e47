#include "sim/run/reference.h"

#include <math.h>
#include <string.h>

#include "core/random.h"
#include "core/util.h"
#include "core/vectors.h"
#include "sim/element.h"
#include "sim/run/precision.h"

#define HALF_LEAST 0x1p-24

/* Divided by this, finite terms of all ranks cannot overflow on their way to a sum. */
#define SUM_SCALE (2.0 * MAX_RANKS)

/* Float16 holds every integer up to 2048, so this many terms of at most 2 add exactly. */
enum {
    MOST_EXACT_TERMS = 1024
};

static bool is_integer(const struct reference *reference)
{
    return type_is_integer(reference->call.type);
}

static bool is_sum(const struct reference *reference)
{
    return count_terms(reference) > 1 && reference->call.function == CCLO_SUM;
}

static const struct input *input_of(const struct reference *reference, uint32_t input)
{
    const struct input *const own =
        reference->inputs ? reference->inputs[input % reference->ranks] : NULL;

    return own ? own : &reference->call.input;
}

static bool are_inputs_random(const struct reference *reference)
{
    for (uint32_t rank = 0; rank < reference->ranks; rank++) {
        if (input_of(reference, rank)->kind != INPUT_RANDOM) {
            return false;
        }
    }
    return true;
}

static bool needs_exact_inputs(const struct reference *reference)
{
    return is_sum(reference) && !is_integer(reference) &&
           relative_bound(reference) * 2 * count_terms(reference) > 0.5;
}

const void *reference_given(const struct reference *reference, uint32_t input)
{
    return input_of(reference, input)->given[input % reference->ranks];
}

struct pattern reference_pattern(const struct reference *reference, uint32_t input)
{
    const struct input *const kind = input_of(reference, input);
    struct pattern pattern = {.type = reference->call.type};

    if (kind->kind == INPUT_RAMP) {
        pattern.kind = PATTERN_RAMP;
        pattern.start = kind->start + (int64_t)(input % reference->ranks) * kind->per_rank;
        pattern.step = kind->step;
        return pattern;
    }
    pattern.seed = random_at(reference->seed, input);
    if (needs_exact_inputs(reference)) {
        /* With more ranks than can add exactly, they take turns, and give 0 in between. */
        pattern.kind = PATTERN_SMALL;
        pattern.start = input;
        pattern.step = (int64_t)divide_up(count_terms(reference), MOST_EXACT_TERMS);
    }
    return pattern;
}

static void take_given(const struct reference *reference, uint32_t input, uint64_t first,
                       uint32_t count, uint64_t *integers, double *reals)
{
    const enum cclo_type type = reference->call.type;
    const void *const given = reference_given(reference, input);

    for (uint32_t index = 0; index < count; index++) {
        if (is_integer(reference)) {
            integers[index] = (uint64_t)element_integer(type, given, first + index);
        } else {
            reals[index] = element_real(type, given, first + index);
        }
    }
}

/* Fills `count` of the numbers, from `position` on. */
static void make_input(const struct reference *reference, uint32_t input, uint64_t first,
                       uint32_t count, struct numbers *numbers, uint32_t position)
{
    const struct pattern pattern = reference_pattern(reference, input);

    if (input_of(reference, input)->kind == INPUT_GIVEN) {
        take_given(reference, input, first, count, &numbers->integers[position],
                   &numbers->reals[position]);
    } else if (is_integer(reference)) {
        pattern_integers(&pattern, first, count, &numbers->integers[position]);
    } else {
        pattern_reals(&pattern, first, count, &numbers->reals[position]);
    }
}

static void round_to_half(double *reals, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++) {
        reals[index] = type_round(CCLO_FLOAT16, reals[index]);
    }
}

void reference_input(const struct reference *reference, uint32_t input, uint64_t first,
                     uint32_t count, void *elements)
{
    const struct pattern pattern = reference_pattern(reference, input);
    const size_t each = cclo_type_bytes(reference->call.type);

    if (input_of(reference, input)->kind == INPUT_GIVEN) {
        memcpy(elements, (const uint8_t *)reference_given(reference, input) + first * each,
               count * each);
    } else {
        pattern_elements(&pattern, first, count, elements);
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
    case OP_RECV:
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

static void allow_rounding(struct numbers *expected, uint32_t first, uint32_t count)
{
    for (uint32_t index = first; index < first + count; index++) {
        const double value = expected->reals[index];

        expected->bounds[index] =
            isfinite(value) ? fabs(type_round(CCLO_FLOAT16, value) - value) : 0;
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
        if (compresses(reference) && (origin.rank != rank || !is_collective(call->operation))) {
            round_to_half(&expected->reals[done], count);
        } else if (compresses(reference) && call->has_own_algorithm) {
            allow_rounding(expected, done, count);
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

static void sum_reals_loop(double relative, struct numbers *total, const struct numbers *term)
{
    for (size_t index = 0; index < total->count; index++) {
        total->reals[index] += term->reals[index];
        total->bounds[index] += relative * fabs(term->reals[index]);
    }
}

VECTORISED(sum_reals, (double relative, struct numbers *total, const struct numbers *term),
           (relative, total, term))

/* What is kept beside the sums of terms that may be anything. */
struct sum_notes {
    double positive_bounds[REFERENCE_CHUNK]; /* that the finite terms of each sign give */
    double negative_bounds[REFERENCE_CHUNK];
    double scaled_sums[REFERENCE_CHUNK]; /* divided by SUM_SCALE */
};

static void sum_any_reals(double relative, struct numbers *total, struct sum_notes *notes,
                          const struct numbers *term)
{
    for (size_t index = 0; index < total->count; index++) {
        const double value = term->reals[index];

        total->reals[index] += value;
        notes->scaled_sums[index] += value / SUM_SCALE;
        if (isfinite(value)) {
            (value < 0 ? notes->negative_bounds : notes->positive_bounds)[index] +=
                relative * fabs(value);
        }
    }
}

static void max_reals(struct numbers *total, const struct numbers *term)
{
    for (uint32_t index = 0; index < total->count; index++) {
        const double value = term->reals[index];

        total->reals[index] = value > total->reals[index] ? value : total->reals[index];
        total->bounds[index] = isnan(value) ? INFINITY : total->bounds[index];
    }
}

/*
 * Compression may flush each term to zero. An infinite sum's bound only tells whether the terms of
 * the other sign can overflow, which would make it NaN.
 */
static void finish_any_sums(const struct reference *reference, struct numbers *sums,
                            const struct sum_notes *notes)
{
    const double flushed = compresses(reference) ? count_terms(reference) * HALF_LEAST : 0;

    for (uint32_t index = 0; index < sums->count; index++) {
        if (!isfinite(sums->reals[index])) {
            sums->reals[index] = notes->scaled_sums[index] * SUM_SCALE;
        }
        sums->bounds[index] =
            (sums->reals[index] == INFINITY ? 0 : notes->positive_bounds[index]) +
            (sums->reals[index] == -INFINITY ? 0 : notes->negative_bounds[index]) + flushed;
    }
}

static void expect_reduced(const struct reference *reference, uint32_t rank, uint64_t first,
                           struct numbers *expected)
{
    const struct job_call *const call = &reference->call;
    const uint64_t block = call->operation == OP_REDUCE_SCATTER ? rank : 0;
    const bool is_random = are_inputs_random(reference);
    const double relative =
        is_random && needs_exact_inputs(reference) ? 0 : relative_bound(reference);
    const bool sums = is_sum(reference);
    struct sum_notes notes = {0};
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
        } else if (sums && is_random) {
            sum_reals(relative, expected, &term);
        } else if (sums) {
            sum_any_reals(relative, expected, &notes, &term);
        } else {
            max_reals(expected, &term);
        }
    }
    if (!sums && compresses(reference)) {
        round_to_half(expected->reals, expected->count);
    }
    if (sums && !is_random && !is_integer(reference)) {
        finish_any_sums(reference, expected, &notes);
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
