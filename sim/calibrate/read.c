#include "sim/calibrate/read.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "sim/calibrate/sheet.h"

enum {
    MOST_BYTES = 256 * MIB,
    MOST_LINES = 10000000,
};

/* The separator is the one with which a header appears. Cells may hold any of the others. */
static const char SEPARATORS[] = ",;\t| ";

struct form {
    bool (*starts)(const struct fields *fields, const struct reading_options *options);
    bool (*read)(struct sheet *sheet, struct error *error);
};

static const struct form forms[] = {
    {sheet_starts_bench, sheet_read_bench},
    {sheet_starts_coyote, sheet_read_coyote},
    {sheet_starts_table, sheet_read_table},
};

static const struct form *form_of(const struct fields *fields, const struct sheet *sheet)
{
    for (size_t index = 0; index < ARRAY_LENGTH(forms); index++) {
        if (forms[index].starts(fields, sheet->options)) {
            return &forms[index];
        }
    }
    return NULL;
}

/* Moves past any title, to the first row that starts a form. */
static const struct form *find_form(const char *text, struct sheet *sheet)
{
    for (const char *separator = SEPARATORS; *separator; separator++) {
        struct rows rows = {text, 1, *separator};
        struct fields fields;

        for (sheet->rows = rows; fields_next(&rows, &fields); sheet->rows = rows) {
            const struct form *const form = form_of(&fields, sheet);

            if (form) {
                return form;
            }
        }
    }
    return NULL;
}

/* What follows the "# " in the last line of the first comment, or NULL. */
static const char *end_of_first_comment(const char *text)
{
    const char *found = NULL;

    for (const char *line = text; *line; line += strspn(line, "\n")) {
        if (strncmp(line, "# ", 2) == 0) {
            found = line + 2;
        } else if (found) {
            break;
        }
        line = strchrnul(line, '\n');
    }
    return found;
}

/* There numpy.savetxt puts the header, and so do those who write for gnuplot. */
static const struct form *find_commented_form(const char *text, struct sheet *sheet)
{
    const char *const header = end_of_first_comment(text);
    const struct form *form = NULL;

    for (const char *separator = SEPARATORS; header && !form && *separator; separator++) {
        struct rows rows = {header, line_at(text, header), *separator};
        struct fields fields;

        sheet->rows = rows;
        form = fields_next(&rows, &fields) ? form_of(&fields, sheet) : NULL;
    }
    return form;
}

/* Sorting a file moves its header among the rows. Returns false when out of memory. */
static bool note_rows_above(const char *text, const struct sheet *sheet)
{
    struct rows rows = sheet->rows;
    struct row header;
    struct row row;

    rows_next(&rows, &header);
    rows = (struct rows){text, 1, rows.separator};
    while (rows_next(&rows, &row) && row.fields.line < header.fields.line) {
        if (row.width == header.width && row.numbers > 1) {
            return dataset_note(sheet->data,
                                "%s:%zu looks like a measurement, but nothing above the header in "
                                "line %zu is read",
                                sheet->path, row.fields.line, header.fields.line);
        }
    }
    return true;
}

static bool read_text(const char *text, struct sheet *sheet, struct error *error)
{
    const size_t before = sheet->data->readings.count;

    if (line_at(text, text + strlen(text)) > MOST_LINES + 1) {
        return FAIL(error, "%s has more than the limit of %s lines", sheet->path,
                    grouped(MOST_LINES).text);
    }
    const struct form *form = find_form(text, sheet);

    form = form ? form : find_commented_form(text, sheet);
    if (!form) {
        return FAIL(error,
                    "%s has no header with a time and a size, as in op,ranks,bytes,time_us (see "
                    "--time-column), no header Test,Param,Cycles, and no line of 13 fields as "
                    "ACCL's Coyote test logs them",
                    sheet->path);
    }
    return (note_rows_above(text, sheet) || FAIL(error, "out of memory")) &&
           form->read(sheet, error) &&
           (sheet->data->readings.count > before ||
            dataset_note(sheet->data, "%s has no usable row", sheet->path) ||
            FAIL(error, "out of memory"));
}

/* Spreadsheets put spaces that do not break between thousands, and before units. */
static void make_spaces_plain(char *text)
{
    static const char *const spaces[] = {"\u00A0", "\u202F"};
    const char *next = text;

    while (*next) {
        size_t length = 0;

        for (size_t index = 0; !isascii(*next) && index < ARRAY_LENGTH(spaces); index++) {
            if (strncmp(next, spaces[index], strlen(spaces[index])) == 0) {
                length = strlen(spaces[index]);
            }
        }
        *text++ = (char)(length > 0 ? ' ' : *next);
        next += max64(length, 1);
    }
    *text = '\0';
}

bool measurements_read(const char *path, const struct reading_options *options,
                       struct dataset *data, struct error *error)
{
    struct sheet sheet = {.path = path, .options = options, .data = data, .end_line = SIZE_MAX};
    struct contents contents;
    bool ok = text_read(path, MOST_BYTES, &contents, error);

    if (ok) {
        make_spaces_plain(contents.bytes);
        ok = read_text(contents.bytes, &sheet, error);
    }
    free(contents.bytes);
    return ok;
}
