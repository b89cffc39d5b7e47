/* Whether the numbers of a table were rounded when they were written, and to what. */
#include <limits.h>
#include <math.h>

#include "sim/table/table.h"

enum {
    FEWEST_FIXED_DECIMALS = 2, /* "%.2f" */
    TORCH_DECIMALS = 4,
    TORCH_DIGITS = 5,  /* where it prints exponents */
    PRINTF_DIGITS = 6, /* "%g", and C++ streams */
};

static int larger(int a, int b)
{
    return a > b ? a : b;
}

struct precision table_precision(const struct table *table)
{
    struct precision most = {.last_place = INT_MAX, .is_print = table->is_print};
    int fewest_decimals = INT_MAX;

    for (size_t index = 0; index < table->cells.count; index++) {
        const struct cell *const cell = &table->cells.items[index];

        if (!isfinite(cell->real)) {
            continue;
        }
        most.digits = larger(most.digits, cell->digits);
        most.decimals = larger(most.decimals, cell->decimals);
        most.last_place = cell->last_place < most.last_place ? cell->last_place : most.last_place;
        most.is_rounded |= cell->digits >= PRINTF_DIGITS && cell->decimals > 0;
        fewest_decimals = cell->decimals < fewest_decimals ? cell->decimals : fewest_decimals;
    }
    most.is_uniform = fewest_decimals == most.decimals;
    most.is_rounded |= most.decimals >= (most.is_uniform ? FEWEST_FIXED_DECIMALS : TORCH_DECIMALS);

    /* Where zeros at the end were dropped, as in "0.0625, 100", few digits prove nothing. */
    most.digits = most.is_uniform ? most.digits : larger(most.digits, TORCH_DIGITS);
    return most;
}

/* The writer kept a number of decimals or a number of digits, and the coarser covers both. */
double precision_slack(const struct precision *precision, double value)
{
    if (!precision->is_rounded || !isfinite(value)) {
        return 0;
    }
    const double by_digits = floor(log10(fabs(value))) + 1 - precision->digits;

    return pow(10, fmax(precision->last_place, by_digits)) / 2;
}
