/* Compares the elements that a call has left with those that its reference expects. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/vectors.h"
#include "sim/run/precision.h"

#define HALF_LARGEST 65504.0

bool reference_is_input_kept(const struct job_call *call, const void *before, const void *after)
{
    const bool may_come_back =
        call->operation == OP_BCAST && call->compress && call->has_own_algorithm;

    return memcmp(before, after, cclo_type_bytes(call->type)) == 0 ||
           (may_come_back && element_real(call->type, after, 0) ==
                                 type_round(CCLO_FLOAT16, element_real(call->type, before, 0)));
}

/* The cases that a difference within the bound does not cover. */
static bool is_right_beyond_numbers(const struct reference *reference, double found,
                                    double expected, double bound)
{
    static const double largest[] = {
        [CCLO_FLOAT16] = HALF_LARGEST, [CCLO_FLOAT32] = FLT_MAX, [CCLO_FLOAT64] = DBL_MAX};
    const double relative = relative_bound(reference);
    const bool may_overflow = bound / relative * (1 + relative) > largest[wire_type(reference)];

    if (isfinite(found) || bound == INFINITY) {
        return bound == INFINITY;
    }
    /* An overflow can cancel an infinite term, but not turn its sign. */
    return found == expected || (isnan(found) && isnan(expected)) ||
           (may_overflow && (isfinite(expected) || isnan(found)));
}

static bool is_right_real(const struct reference *reference, double found, double expected,
                          double bound)
{
    return fabs(found - expected) <= bound ||
           is_right_beyond_numbers(reference, found, expected, bound);
}

static void count_doubts_loop(enum cclo_type type, const struct numbers *expected,
                              const void *elements, uint64_t *doubts)
{
    const uint64_t *const integers = expected->integers;
    const double *const reals = expected->reals;
    const double *const bounds = expected->bounds;
    uint64_t count = 0;

    /* One loop for each type, since the compiler vectorises none that asks for it. */
    for (size_t at = 0; type == CCLO_FLOAT32 && at < expected->count; at++) {
        count += !(fabs(((const float *)elements)[at] - reals[at]) <= bounds[at]);
    }
    for (size_t at = 0; type == CCLO_FLOAT64 && at < expected->count; at++) {
        count += !(fabs(((const double *)elements)[at] - reals[at]) <= bounds[at]);
    }
    for (size_t at = 0; type == CCLO_INT32 && at < expected->count; at++) {
        count += ((const uint32_t *)elements)[at] != (uint32_t)integers[at];
    }
    for (size_t at = 0; type == CCLO_INT64 && at < expected->count; at++) {
        count += ((const uint64_t *)elements)[at] != integers[at];
    }
    *doubts = type == CCLO_FLOAT16 ? expected->count : count;
}

/* Counts the elements that are not plainly right. Mostly there are none, and that is all. */
VECTORISED(count_doubts,
           (enum cclo_type type, const struct numbers *expected, const void *elements,
            uint64_t *doubts),
           (type, expected, elements, doubts))

uint32_t reference_compare(const struct reference *reference, const struct numbers *expected,
                           const void *elements, uint32_t *first_wrong)
{
    const enum cclo_type type = reference->call.type;
    const bool is_exact = type_is_integer(type);
    uint64_t doubts = 0;
    uint32_t wrong = 0;

    count_doubts(type, expected, elements, &doubts);
    for (uint32_t index = 0; doubts > 0 && index < expected->count; index++) {
        const bool is_right = is_exact
                                  ? element_integer(type, elements, index) ==
                                        type_wrap(type, expected->integers[index])
                                  : is_right_real(reference, element_real(type, elements, index),
                                                  expected->reals[index], expected->bounds[index]);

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

    if (type_is_integer(type)) {
        snprintf(text, text_bytes, "is %" PRId64 ", and should be %" PRId64,
                 element_integer(type, elements, position),
                 type_wrap(type, expected->integers[position]));
    } else {
        snprintf(text, text_bytes, "is %.17g, and should be %.17g within %g",
                 element_real(type, elements, position), expected->reals[position],
                 isfinite(expected->reals[position]) ? expected->bounds[position] : 0);
    }
}
