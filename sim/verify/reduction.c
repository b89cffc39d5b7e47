#include "sim/verify/reduction.h"

#include <float.h>
#include <math.h>

#include "sim/element.h"

const struct format *format_of(enum cclo_type type)
{
    static const struct format formats[] = {
        [CCLO_FLOAT16] = {"float16", 11, 15, false},
        [CCLO_FLOAT32] = {"float32", 24, 127, false},
        [CCLO_FLOAT64] = {"float64", 53, 1023, false},
    };

    return type_is_integer(type) ? NULL : &formats[type];
}

double format_round(const struct format *format, double value)
{
    if (format->digits == DBL_MANT_DIG || value == 0 || !isfinite(value)) {
        return value;
    }
    if (format->digits == FLT_MANT_DIG) {
        return (float)value;
    }
    const int exponent = (int)fmax(ilogb(value), 1 - format->most_exponent);
    const double last_place = ldexp(1, exponent + 1 - format->digits);
    const double units = value / last_place;
    const double rounded = (format->truncates ? trunc(units) : rint(units)) * last_place;

    return fabs(rounded) < ldexp(2, format->most_exponent) ? rounded : copysign(INFINITY, value);
}

bool observation_covers(const struct observation *observation, double real)
{
    return isnan(real) ? isnan(observation->value.real)
                       : real >= observation->range.low && real <= observation->range.high;
}

struct interval term_range(const struct reduction *reduction, const struct term *term)
{
    const double low = type_round(reduction->type, term->value.real - term->slack);
    const double high = type_round(reduction->type, term->value.real + term->slack);

    return (struct interval){format_round(reduction->format, low),
                             format_round(reduction->format, high)};
}

static int64_t reduce_integers(const struct reduction *reduction)
{
    int64_t result = reduction->terms[0].value.integer;

    for (uint32_t index = 1; index < reduction->count; index++) {
        const int64_t term = reduction->terms[index].value.integer;

        if (reduction->function == CCLO_SUM) {
            result = type_wrap(reduction->type, (uint64_t)result + (uint64_t)term);
        } else if (term > result) {
            result = term;
        }
    }
    return result;
}

static double largest_real(const struct reduction *reduction)
{
    double largest = -INFINITY;

    for (uint32_t index = 0; index < reduction->count; index++) {
        const double term = reduction->terms[index].value.real;

        largest = term > largest || isnan(term) ? term : largest;
    }
    return format_round(reduction->format, largest);
}

static bool is_sum(const struct reduction *reduction)
{
    return reduction->function == CCLO_SUM && reduction->count > 1;
}

struct value reduction_result(const struct reduction *reduction)
{
    if (type_is_integer(reduction->type)) {
        return (struct value){.integer = reduce_integers(reduction)};
    }
    return (struct value){.real = is_sum(reduction) ? sum_rounded_once(reduction)
                                                    : largest_real(reduction)};
}

static bool overlaps(struct interval a, struct interval b)
{
    return a.low <= b.high && b.low <= a.high;
}

/* A card's max is `a > b ? a : b`, so where one term is a NaN, some order gives any of them. */
static bool max_fits(const struct reduction *reduction, const struct observation *observation)
{
    struct interval largest = {-INFINITY, -INFINITY};
    bool has_nan = false;
    bool is_a_term = isnan(observation->value.real);

    for (uint32_t index = 0; index < reduction->count; index++) {
        const struct interval range = term_range(reduction, &reduction->terms[index]);

        has_nan |= isnan(range.low);
        is_a_term |= overlaps(range, observation->range);
        largest = (struct interval){fmax(largest.low, range.low), fmax(largest.high, range.high)};
    }
    return has_nan ? is_a_term : overlaps(largest, observation->range);
}

enum fit reduction_fit(const struct reduction *reduction, const struct observation *observation)
{
    if (type_is_integer(reduction->type)) {
        return reduce_integers(reduction) == observation->value.integer ? FIT_ORDER : FIT_NONE;
    }
    if (is_sum(reduction)) {
        return sum_fit(reduction, observation);
    }
    return max_fits(reduction, observation) ? FIT_ORDER : FIT_NONE;
}
