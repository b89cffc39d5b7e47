/* Tables of numbers as people bring them, read row by row. docs/verify.md lists the forms. */
#ifndef SIM_TABLE_TABLE_H
#define SIM_TABLE_TABLE_H

#include <stdio.h>

#include "core/array.h"
#include "core/error.h"
#include "core/text.h"
#include "host/cclo.h"

struct cell {
    double real;
    int64_t integer; /* the exact value, if `is_integer` */
    bool is_integer;

    /* How it was written. All are 0 if it was not written in digits. */
    int16_t digits;     /* from the first that is not 0 */
    int16_t decimals;   /* digits after the decimal mark */
    int16_t last_place; /* the power of ten of the last digit */
};

struct table {
    const char *name; /* for messages */
    ARRAY_OF(struct cell) cells;
    size_t columns;
    bool is_print; /* as torch or numpy print an array, which they round */

    /* The type that the file states, if any, and the nearest of ours that holds it. */
    const char *stated_type;
    enum cclo_type type;

    /* The first whole number that float32 cannot hold, and its line, which is 0 if there is none.
     */
    struct cell too_wide;
    size_t too_wide_line;

    struct error warning; /* empty, or a reading that the user may not have meant */
};

/* "-" is standard input. A table has at least one number. A failure leaves nothing to destroy. */
bool table_read(const char *path, struct table *table, struct error *error);
void table_destroy(struct table *table);

/*
 * Gives elements for the caller to free, or NULL: a fraction in an integer type is an error, and so
 * is a value beyond the range of any type.
 */
void *table_elements(const struct table *table, enum cclo_type type, struct error *error);

/* For when float32 is only assumed: rounding what may be integers would hide their errors. */
bool table_check_whole_numbers(const struct table *table, struct error *error);

/* Sets the warning if rounding to the type changes a digit that was written. */
void table_warn_of_lost_digits(const struct table *table, enum cclo_type type,
                               struct error *warning);

/* With the fewest digits that read back the same in that type. */
struct short_text real_text(enum cclo_type type, double value);
struct short_text element_text(enum cclo_type type, const void *elements, size_t index);

/* If `columns` does not divide `count`, it writes one column, so that the file can be read back. */
void table_write_csv(FILE *out, enum cclo_type type, const void *elements, size_t count,
                     size_t columns);

/* The most that any number of a table shows. */
struct precision {
    int digits;
    int decimals;
    int last_place;
    bool is_uniform; /* all have as many decimals */
    bool is_rounded; /* evidently, by whatever wrote them */
    bool is_print;
};

struct precision table_precision(const struct table *table);

/* How far a value that was written as `value` may be from it. It is 0 unless `is_rounded`. */
double precision_slack(const struct precision *precision, double value);

#endif
