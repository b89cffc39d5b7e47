#include "sim/calibrate/sheet.h"

#include <string.h>

/* As "(us)" and "[GB/s]" are. */
static bool is_bracketed_word(struct span field)
{
    return field.length > 2 && strchr("([", field.start[0]) &&
           strchr(")]", field.start[field.length - 1]) && number_part(field).length == 0;
}

/* Where spaces separate, "time (us)" is still one field. */
static void add_field(struct fields *fields, struct span field, char separator)
{
    if (separator == ' ' && is_bracketed_word(field) && fields->filled > 0 &&
        fields->width <= MOST_COLUMNS) {
        struct span *const name = &fields->at[fields->width - 1];

        name->length = (size_t)(field.start - name->start) + field.length;
        return;
    }
    if (fields->width < MOST_COLUMNS) {
        fields->at[fields->width] = field;
        fields->filled += field.length > 0;
    }
    fields->width++;
}

/* From just after a row's last field that is not empty. */
static size_t count_empty_fields(struct rows rest)
{
    size_t count = 0;

    while (rest.separator != ' ' && rest.next[-1] == rest.separator) {
        count++;
        if (*rest.next == '\n' || *rest.next == '\0') {
            break;
        }
        rows_field(&rest);
    }
    return count;
}

bool fields_next(struct rows *rows, struct fields *fields)
{
    struct row row;

    if (!rows_next(rows, &row)) {
        return false;
    }
    *fields = (struct fields){.width = row.margin, .margin = row.margin, .line = row.fields.line};
    for (size_t column = 0; column < MOST_COLUMNS; column++) {
        fields->at[column] = span_of("");
    }
    for (size_t index = 0; index < row.width; index++) {
        add_field(fields, rows_field(&row.fields), rows->separator);
    }
    fields->cells = fields->width + count_empty_fields(row.fields);
    return true;
}

bool sheet_next(const struct sheet *sheet, struct rows *rows, struct fields *fields)
{
    struct rows after = *rows;

    if (!fields_next(&after, fields) || fields->line >= sheet->end_line) {
        return false;
    }
    *rows = after;
    return true;
}

bool fields_may_be_comment(const struct fields *fields)
{
    const struct span first = fields->at[0];

    return first.length > 0 && (first.start[0] == '#' || strncmp(first.start, "//", 2) == 0);
}

bool sheet_refuse_comment(const struct sheet *sheet, const struct fields *fields,
                          struct error *error)
{
    return FAIL(error,
                "%s:%zu: '%.*s' may start a comment or a measurement; a comment starts with # and "
                "a space",
                sheet->path, fields->line, SHOWN(fields->at[0]));
}

void sheet_apply_options(const struct sheet *sheet, struct record *record)
{
    for (enum column column = 0; column < OPTION_COLUMN_COUNT; column++) {
        if (sheet->options->columns[column]) {
            record_set(record, column, sheet->options->columns[column]);
        }
    }
}

bool sheet_note_unknown(const struct sheet *sheet, struct span name)
{
    return name.length == 0 ||
           dataset_note(sheet->data,
                        "the column '%.*s' is not understood, so rows that differ only in it count "
                        "as repeats",
                        SHOWN(name));
}

/* A title, a rule or a call that never ended has nothing to misplace. */
static bool may_hold_time(const struct sheet *sheet, const struct fields *fields, size_t time)
{
    bool has_number = false;

    for (size_t column = 0; column < min64(fields->width, MOST_COLUMNS); column++) {
        has_number |= is_number(number_part(fields->at[column]));
    }
    return has_number &&
           (fields->at[time].length > 0 || (sheet->rows.separator == ' ' && fields->filled > 1));
}

/* All rows may end in more separators than the header does, but not only some. */
static void survey(const struct sheet *sheet, const struct fields *names, struct layout *layout)
{
    struct rows rows = sheet->rows;
    struct fields fields;
    size_t fewest_cells = SIZE_MAX;

    while (sheet_next(sheet, &rows, &fields)) {
        for (size_t column = 0; column < min64(fields.width, MOST_COLUMNS); column++) {
            layout->is_filled[column] |= has_words(fields.at[column]);
        }
        if (may_hold_time(sheet, &fields, layout->time)) {
            fewest_cells = min64(fewest_cells, fields.cells);
            layout->has_plain_row |= !fields_may_be_comment(&fields);
        }
    }
    layout->most_cells = max64(names->cells, fewest_cells);
}

/* As in #2. */
static bool is_numbered(struct span label)
{
    return label.start[0] == '#' && is_number((struct span){label.start + 1, label.length - 1});
}

bool sheet_check_layout(const struct sheet *sheet, const struct fields *names, size_t time,
                        bool has_labels, struct layout *layout, struct error *error)
{
    struct rows rows = sheet->rows;
    struct fields fields;

    *layout = (struct layout){.time = time};
    survey(sheet, names, layout);
    while (sheet_next(sheet, &rows, &fields)) {
        const bool is_wide = fields.width > names->width;
        const bool is_odd = fields.cells < names->width || fields.cells > layout->most_cells;

        if (layout->has_plain_row && fields_may_be_comment(&fields) &&
            !(has_labels && is_numbered(fields.at[0])) && may_hold_time(sheet, &fields, time)) {
            return sheet_refuse_comment(sheet, &fields, error);
        }
        if (is_wide || (is_odd && may_hold_time(sheet, &fields, time))) {
            return FAIL(error, "%s:%zu: it has %zu fields, and the header %zu; %s", sheet->path,
                        fields.line, is_wide ? fields.width : fields.cells, names->width,
                        rows.separator == ' '
                            ? "spaces separate them, so fill every cell and write names and cells "
                              "as in time_us and 8KiB, or separate them with commas"
                            : "give it one for each name, even if that is empty, and quote any "
                              "that holds the separator");
        }
    }
    return true;
}
