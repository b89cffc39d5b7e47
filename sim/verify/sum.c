/* The values that a sum of floats may take, in any order and any shape of tree. */
#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/util.h"
#include "sim/verify/reduction.h"

enum {
    QUICKLY_COMPARED = 32,
    MOST_RING_STARTS = 16,
};

static double term_at(const struct reduction *reduction, uint32_t index)
{
    return format_round(reduction->format, reduction->terms[index].value.real);
}

double sum_rounded_once(const struct reduction *reduction)
{
    long double sum = 0;

    for (uint32_t index = 0; index < reduction->count; index++) {
        sum += term_at(reduction, index);
    }
    return format_round(reduction->format, (double)sum);
}

/* A double has over twice the digits of the narrower formats, so rounding twice does no harm. */
static inline double add(const struct reduction *reduction, double a, double b)
{
    /* The search of orders spends most of its time here, so the usual type is spared a call. */
    return reduction->format->digits == FLT_MANT_DIG ? (float)(a + b)
                                                     : format_round(reduction->format, a + b);
}

static double sum_round_ring(const struct reduction *reduction, uint32_t first)
{
    double sum = 0;

    for (uint32_t step = 0; step < reduction->count; step++) {
        sum = add(reduction, sum, term_at(reduction, (first + step) % reduction->count));
    }
    return sum;
}

/* Any order will do that brings equal values together, and NaNs too. */
static int compare_bytes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(double));
}

static size_t keep_distinct(double *values, size_t count)
{
    size_t kept = 1;

    qsort(values, count, sizeof *values, compare_bytes);
    for (size_t index = 1; index < count; index++) {
        if (compare_bytes(&values[index], &values[kept - 1]) != 0) {
            values[kept++] = values[index];
        }
    }
    return kept;
}

struct sums {
    double *values;
    size_t count;
};

/* Most sums are repeats, and this spares the sort nearly all of them. */
static bool is_among_first(const struct sums *sums, double value)
{
    for (size_t index = 0; index < min64(sums->count, QUICKLY_COMPARED); index++) {
        if (sums->values[index] == value) {
            return true;
        }
    }
    return false;
}

static void add_each_pair(const struct reduction *reduction, struct sums a, struct sums b,
                          struct sums *sums)
{
    assert(sums->values + sums->count + a.count * b.count <=
           reduction->partial_sums + MOST_PARTIAL_SUMS);
    for (size_t left = 0; left < a.count; left++) {
        for (size_t right = 0; right < b.count; right++) {
            const double sum = add(reduction, a.values[left], b.values[right]);

            if (!is_among_first(sums, sum)) {
                sums->values[sums->count++] = sum;
            }
        }
    }
}

/* The sums of a subset of the terms are those of each way to cut it in two. */
static struct sums all_sums(const struct reduction *reduction)
{
    struct sums of[1 << MOST_ORDERED_TERMS] = {{reduction->partial_sums, 0}};
    const uint32_t all = (1U << reduction->count) - 1;

    for (uint32_t set = 1; set <= all; set++) {
        const uint32_t rest = set & (set - 1); /* without its first, so that each cut comes once */
        struct sums *const sums = &of[set];

        sums->values = of[set - 1].values + of[set - 1].count;
        if (rest == 0) {
            sums->values[sums->count++] = term_at(reduction, (uint32_t)__builtin_ctz(set));
        }
        for (uint32_t part = rest; part != 0; part = (part - 1) & rest) {
            add_each_pair(reduction, of[part], of[set ^ part], sums);
        }
        sums->count = keep_distinct(sums->values, sums->count);
    }
    return of[all];
}

/* Of each way to cut a set in two. NaNs are passed over, unless there is nothing else. */
static struct interval extremes_of_cuts(const struct reduction *reduction,
                                        const struct interval *of, uint32_t set)
{
    const uint32_t rest = set & (set - 1);
    struct interval sums = {INFINITY, -INFINITY};

    for (uint32_t part = rest; part != 0; part = (part - 1) & rest) {
        const double low = add(reduction, of[part].low, of[set ^ part].low);
        const double high = add(reduction, of[part].high, of[set ^ part].high);

        sums.low = low < sums.low ? low : sums.low;
        sums.high = high > sums.high ? high : sums.high;
    }
    return sums.low <= sums.high ? sums : (struct interval){NAN, NAN};
}

/* Rounding keeps order, so the extremes of a subset come from the extremes of its parts. Those of
 * each subset are left in `of`. */
static struct interval extreme_sums(const struct reduction *reduction, struct interval *of)
{
    const uint32_t all = (1U << reduction->count) - 1;

    for (uint32_t index = 0; index < reduction->count; index++) {
        const double term = term_at(reduction, index);

        of[1U << index] = (struct interval){term, term};
    }
    for (uint32_t set = 1; set <= all; set++) {
        if ((set & (set - 1)) != 0) {
            of[set] = extremes_of_cuts(reduction, of, set);
        }
    }
    return of[all];
}

/* No order strays further than `error` from `rising` + `falling`, unless it overflows. */
struct bound {
    long double rising; /* the sum of the positive terms */
    long double falling;
    long double error;
    bool has_slack;
};

/* So it is if all terms are multiples of the last place of the largest partial sum. */
static bool adds_exactly(const struct reduction *reduction, double largest)
{
    int exponent = 0;

    frexp(largest, &exponent);
    const double last_place = ldexp(1, exponent - reduction->format->digits);

    for (uint32_t index = 0; index < reduction->count; index++) {
        if (fmod(term_at(reduction, index), last_place) != 0) {
            return false;
        }
    }
    return true;
}

/*
 * N terms are off by at most (N - 1) u times the sum of their magnitudes, where u is the unit of
 * rounding (Jeannerod and Rump, 2013). And no addition is off by more than u times the leading bit
 * of the largest partial sum. One u more covers the rounding of this very function.
 */
static long double rounding_error(const struct reduction *reduction, const struct bound *bound)
{
    const double unit = ldexp(reduction->format->truncates ? 2 : 1, -reduction->format->digits);
    const long double growth = reduction->count * unit;
    const long double by_terms = growth * (bound->rising - bound->falling + bound->error);
    const long double largest = fmaxl(bound->rising, -bound->falling) + bound->error + by_terms;
    int exponent = 0;

    frexpl(largest, &exponent);
    return isfinite(largest) ? fminl(by_terms, ldexpl(growth, exponent - 1)) : by_terms;
}

static struct bound bound_of(const struct reduction *reduction)
{
    struct bound bound = {0};

    for (uint32_t index = 0; index < reduction->count; index++) {
        const double term = term_at(reduction, index);
        const struct interval range = term_range(reduction, &reduction->terms[index]);

        *(term > 0 ? &bound.rising : &bound.falling) += term;
        bound.error += isfinite(term) ? fmax(range.high - term, term - range.low) : 0;
    }
    bound.has_slack = bound.error > 0;
    if (bound.has_slack || !adds_exactly(reduction, (double)fmaxl(bound.rising, -bound.falling))) {
        bound.error += rounding_error(reduction, &bound);
    }
    return bound;
}

/* Whether the terms of one sign, whose sum has this magnitude, may reach infinity. */
static bool may_overflow(const struct reduction *reduction, long double magnitude)
{
    const long double growth = reduction->count * ldexp(1, -reduction->format->digits);

    return isinf(format_round(reduction->format, (double)(magnitude * (1 + growth))));
}

/* The last addition rounds to the format too, whatever the order. */
static bool may_be_of_format(const struct format *format, const struct observation *observation)
{
    const struct interval range = observation->range;
    struct format to_nearest = *format;

    to_nearest.truncates = false;
    return observation_covers(observation,
                              format_round(&to_nearest, range.low + (range.high - range.low) / 2));
}

static bool is_within(const struct reduction *reduction, const struct bound *bound,
                      const struct observation *observation)
{
    const double observed = observation->value.real;
    const long double sum = bound->rising + bound->falling;

    if (isfinite(observed)) {
        return isfinite(sum) && observation->range.low <= sum + bound->error &&
               observation->range.high >= sum - bound->error &&
               may_be_of_format(reduction->format, observation);
    }
    const bool may_rise = may_overflow(reduction, bound->rising);
    const bool may_fall = may_overflow(reduction, -bound->falling);

    if (isnan(observed)) {
        return isnan(sum) || (may_rise && may_fall);
    }
    return observed > 0 ? may_rise && sum > -INFINITY : may_fall && sum < INFINITY;
}

static bool some_ring_gives(const struct reduction *reduction,
                            const struct observation *observation)
{
    for (uint32_t first = 1; first < min32(reduction->count, MOST_RING_STARTS); first++) {
        if (observation_covers(observation, sum_round_ring(reduction, first))) {
            return true;
        }
    }
    return false;
}

bool sum_usually_gives(const struct reduction *reduction, const struct observation *observation)
{
    return observation_covers(observation, sum_rounded_once(reduction)) ||
           some_ring_gives(reduction, observation);
}

/* Some order gives each extreme of a part, so the sum of two is that of an order too. */
static bool extreme_parts_give(const struct reduction *reduction, const struct interval *of,
                               const struct observation *observation)
{
    const uint32_t all = (1U << reduction->count) - 1;

    for (uint32_t part = 1; part < all; part++) {
        const struct interval a = of[part];
        const struct interval b = of[all ^ part];

        if (observation_covers(observation, add(reduction, a.low, b.low)) ||
            observation_covers(observation, add(reduction, a.low, b.high)) ||
            observation_covers(observation, add(reduction, a.high, b.high))) {
            return true;
        }
    }
    return false;
}

static bool some_order_gives(const struct reduction *reduction,
                             const struct observation *observation)
{
    /* The likely orders first, which spares most elements the search. */
    if (some_ring_gives(reduction, observation)) {
        return true;
    }
    struct interval of[1 << MOST_ORDERED_TERMS] = {{0}};
    const struct interval extremes = extreme_sums(reduction, of);

    if (isfinite(observation->value.real) &&
        (observation->range.high < extremes.low || observation->range.low > extremes.high)) {
        return false;
    }
    if (extreme_parts_give(reduction, of, observation)) {
        return true;
    }
    const struct sums sums = all_sums(reduction);

    for (size_t index = 0; index < sums.count; index++) {
        if (observation_covers(observation, sums.values[index])) {
            return true;
        }
    }
    return false;
}

static bool needs_bound(const struct reduction *reduction, const struct bound *bound)
{
    return reduction->count > MOST_ORDERED_TERMS || bound->has_slack;
}

enum fit sum_fit(const struct reduction *reduction, const struct observation *observation)
{
    if (observation_covers(observation, sum_round_ring(reduction, 0))) {
        return FIT_ORDER;
    }
    const struct bound bound = bound_of(reduction);

    if (!is_within(reduction, &bound, observation)) {
        return FIT_NONE;
    }
    if (needs_bound(reduction, &bound)) {
        return FIT_BOUND;
    }
    if (some_order_gives(reduction, observation)) {
        return FIT_ORDER;
    }
    return observation_covers(observation, sum_rounded_once(reduction)) ? FIT_ONE_STEP : FIT_NONE;
}

struct interval sum_range(const struct reduction *reduction)
{
    const struct bound bound = bound_of(reduction);
    const long double sum = bound.rising + bound.falling;
    const long double error = isfinite(sum) ? bound.error : 0;

    if (needs_bound(reduction, &bound)) {
        return (struct interval){(double)(sum - error), (double)(sum + error)};
    }
    struct interval of[1 << MOST_ORDERED_TERMS] = {{0}};

    return extreme_sums(reduction, of);
}
