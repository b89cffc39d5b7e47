/* What the readers of a table's forms share. */
#ifndef SIM_TABLE_FORMS_H
#define SIM_TABLE_FORMS_H

#include "core/text_file.h"
#include "sim/table/table.h"

#define MOST_CELLS (64 * MIB)

/* Part of a text. */
struct span {
    const char *start;
    size_t length;
};

enum {
    EXCERPT_BYTES = 40
};

struct excerpt {
    char text[EXCERPT_BYTES + 1];
};

/* Its start, with spaces for its line breaks, which would pass for the ends of messages. */
struct excerpt span_excerpt(struct span span);

/* The arguments of "%.*s", for a message. */
#define SHOWN(span) EXCERPT_BYTES, span_excerpt(span).text

bool span_is(struct span span, const char *text);

/* The other of '.' and ',' may group thousands, and so may a space or an apostrophe. */
bool cell_parse(struct span text, char decimal_mark, struct cell *cell);

/* Whether rounding to a floating type changes a digit that was written. */
bool cell_loses_digits(const struct cell *cell, enum cclo_type type);

/* A reader that knows the count asks first, so as to refuse at once. */
bool table_check_count(const struct table *table, size_t count, struct error *error);

/* The line is 0 in a form that has none. */
bool table_add(struct table *table, struct cell cell, size_t line, struct error *error);

/* Takes a name as numpy and torch have them, such as "uint8". Gives false if it is unknown. */
bool table_state_type(struct table *table, struct span name);

/* For text that stands where a number should. Always gives false. */
bool table_refuse_text(const struct table *table, size_t line, struct span text,
                       struct error *error);

bool is_npy(const struct contents *contents);
bool npy_read(const struct contents *contents, struct table *table, struct error *error);

/* Where the tensor in a text starts, or NULL if there is none. */
const char *tensor_find(const char *text);
bool tensor_read(const char *text, const char *start, struct table *table, struct error *error);

bool csv_read(const char *text, struct table *table, struct error *error);

#endif
