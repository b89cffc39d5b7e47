/* Cuts separated text into rows of fields. */
#ifndef SIM_TABLE_ROWS_H
#define SIM_TABLE_ROWS_H

#include "sim/table/forms.h"

/* A place in the text. Copy it to come back. */
struct rows {
    const char *next;
    size_t line;
    char separator; /* ' ' stands for any run of spaces and tabs */
};

/* From its first field that is not empty to its last. */
struct row {
    struct rows fields;
    size_t margin; /* empty fields before them */
    size_t width;
    size_t numbers;
};

/* Takes the separator from a "sep=" line, or else from the lines of numbers. */
struct rows rows_open(const char *text);

/* Skips blank rows and comments. Gives false at the end. */
bool rows_next(struct rows *rows, struct row *row);

/* Moves past one line, and gives how many of its fields are filled, but for the first `skipped`. */
size_t rows_count_fields(struct rows *rows, size_t skipped);

/* Takes the next field, without its quotes and the spaces round it. */
struct span rows_field(struct rows *rows);

/* With either decimal mark. */
bool is_number(struct span field);

#endif
