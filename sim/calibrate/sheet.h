/* What the readers of the three forms share. */
#ifndef SIM_CALIBRATE_SHEET_H
#define SIM_CALIBRATE_SHEET_H

#include "sim/calibrate/read.h"
#include "sim/calibrate/record.h"
#include "sim/table/rows.h"

enum {
    MOST_COLUMNS = 128
};

/* A row, with its fields in their places. Those past `width` are empty. */
struct fields {
    struct span at[MOST_COLUMNS];
    size_t width; /* it may be above MOST_COLUMNS */
    size_t cells; /* the width, and the empty ones that are written after it */
    size_t margin;
    size_t filled;
    size_t line;
};

struct sheet {
    const char *path;
    const struct reading_options *options;
    struct dataset *data;
    struct rows rows; /* at the header, or at the first row of a form that has none */
    size_t end_line;  /* of the next header, or SIZE_MAX */
};

/* What the rows under one header have in common. */
struct layout {
    size_t most_cells;
    size_t time;
    bool has_plain_row;           /* one with a time, that does not start as a comment might */
    bool is_filled[MOST_COLUMNS]; /* by any row */
};

/* Skips blank rows and comments. Gives false at the end. */
bool fields_next(struct rows *rows, struct fields *fields);

/* The same, but it ends before the next header. */
bool sheet_next(const struct sheet *sheet, struct rows *rows, struct fields *fields);

/* Whether it starts with # or //, as a row does that has been commented out. */
bool fields_may_be_comment(const struct fields *fields);

/* Always gives false. */
bool sheet_refuse_comment(const struct sheet *sheet, const struct fields *fields,
                          struct error *error);

/* Fails at the first row whose fields may stand under the wrong names. Labels are a first column
 * that is not read. */
bool sheet_check_layout(const struct sheet *sheet, const struct fields *names, size_t time,
                        bool has_labels, struct layout *layout, struct error *error);

/* Gives the record what the options say, in the place of what it has. */
void sheet_apply_options(const struct sheet *sheet, struct record *record);

/*
 * From the numbers of the sheet. Fails if those in column `time` may be read in two ways, which
 * they may not if they `are_whole`.
 */
bool sheet_decimal_mark(const struct sheet *sheet, size_t time, bool are_whole, char *mark,
                        struct error *error);

/* Returns false when out of memory. */
bool sheet_note_unknown(const struct sheet *sheet, struct span name);

/* Each form has a test for its first row, and a reader. */
bool sheet_starts_bench(const struct fields *fields, const struct reading_options *options);
bool sheet_read_bench(struct sheet *sheet, struct error *error);
bool sheet_starts_coyote(const struct fields *fields, const struct reading_options *options);
bool sheet_read_coyote(struct sheet *sheet, struct error *error);
bool sheet_starts_table(const struct fields *fields, const struct reading_options *options);
bool sheet_read_table(struct sheet *sheet, struct error *error);

#endif
