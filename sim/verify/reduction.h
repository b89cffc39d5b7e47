/* One element of a result: the terms that make it, and the values that they may give. */
#ifndef SIM_VERIFY_REDUCTION_H
#define SIM_VERIFY_REDUCTION_H

#include "host/cclo.h"

enum {
    /* Every order of so many floats is tried. More get a bound. */
    MOST_ORDERED_TERMS = 8,

    /* k terms add in (2k - 3)!! ways. This is the sum of that over all subsets of eight. */
    MOST_PARTIAL_SUMS = 251889,
};

/* An integer type uses `integer` alone, and a floating type `real`. */
struct value {
    double real;
    int64_t integer;
};

struct term {
    struct value value;
    double slack; /* how far the true value may be from it */
};

/* A binary floating-point format, and how it rounds: to the nearest even, or towards zero. */
struct format {
    const char *name;
    int digits;
    int most_exponent;
    bool truncates;
};

/* Data that is only moved has one term. */
struct reduction {
    enum cclo_type type;
    enum cclo_function function;
    const struct format *format; /* of floats: the terms and each sum are rounded to it */
    struct term *terms;
    uint32_t count;
    double *partial_sums; /* room for MOST_PARTIAL_SUMS */
};

struct interval {
    double low;
    double high;
};

/* A float that was rounded in print stands for a range. */
struct observation {
    struct value value;
    struct interval range;
};

/* From the worst to the best. */
enum fit {
    FIT_NONE,
    FIT_BOUND,    /* it is within the bound on all orders, which may be more than any gives */
    FIT_ONE_STEP, /* it is the true sum, rounded once, but no order was found that gives it */
    FIT_ORDER,    /* some order gives it */
};

/* NULL for an integer type. */
const struct format *format_of(enum cclo_type type);
double format_round(const struct format *format, double value);

bool observation_covers(const struct observation *observation, double real);

/* For a float sum, it is the true one, rounded once. */
struct value reduction_result(const struct reduction *reduction);

enum fit reduction_fit(const struct reduction *reduction, const struct observation *observation);

/* These are for float sums alone. */
enum fit sum_fit(const struct reduction *reduction, const struct observation *observation);
double sum_rounded_once(const struct reduction *reduction);
struct interval sum_range(const struct reduction *reduction);

/* Whether a ring or a wider accumulator gives it: a quick test that may settle a FIT_BOUND. */
bool sum_usually_gives(const struct reduction *reduction, const struct observation *observation);

/* The least and the most that a float term may be, once it is rounded to the format. */
struct interval term_range(const struct reduction *reduction, const struct term *term);

#endif
