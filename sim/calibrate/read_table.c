/* A table with a header, such as `cclosim sweep --csv` writes. */
#include <limits.h>
#include <string.h>

#include "sim/calibrate/sheet.h"

struct table_header {
    struct fields names;
    struct heading headings[MOST_COLUMNS];
    struct layout layout;
    char decimal_mark;
};

/* With --time-column, that one alone is the time. */
static struct heading heading_under(struct span name, const struct reading_options *options)
{
    struct heading heading = heading_of(name);

    if (options->time_column && span_is(name, options->time_column)) {
        for (size_t cut = 0; cut < name.length && !heading.unit; cut++) {
            if (strchr(" _([", name.start[cut])) {
                heading.unit = unit_named((struct span){name.start + cut, name.length - cut});
            }
        }
        heading.column = COLUMN_TIME;
    } else if (options->time_column && heading.column == COLUMN_TIME) {
        heading.column = COLUMN_DERIVED;
    }
    if (heading.column == COLUMN_TIME && !heading.unit) {
        heading.unit = options->time_unit;
    }
    return heading;
}

bool sheet_starts_table(const struct fields *fields, const struct reading_options *options)
{
    bool has_time = false;
    bool has_subject = false;

    for (size_t index = 0; index < min64(fields->width, MOST_COLUMNS); index++) {
        const enum column column = heading_under(fields->at[index], options).column;

        has_time |= column == COLUMN_TIME;
        has_subject |= column == COLUMN_COUNT || column == COLUMN_BYTES || column == COLUMN_OP ||
                       column == COLUMN_RANKS;
    }
    return has_time && has_subject;
}

static bool refuse_twins(const struct sheet *sheet, const struct table_header *header, size_t index,
                         struct error *error)
{
    const struct heading *const own = &header->headings[index];

    for (size_t earlier = 0; earlier < index && own->column <= COLUMN_SETTING; earlier++) {
        const struct heading *const other = &header->headings[earlier];

        if (other->column == own->column && other->setting == own->setting) {
            return FAIL(error, "%s:%zu: the columns '%.*s' and '%.*s' both give the %s; %s",
                        sheet->path, header->names.line, SHOWN(header->names.at[earlier]),
                        SHOWN(header->names.at[index]),
                        own->setting ? own->setting : column_name(own->column),
                        own->column == COLUMN_TIME ? "choose with --time-column" : "rename one");
        }
    }
    return true;
}

static bool note_if_unknown(const struct sheet *sheet, const struct table_header *header,
                            size_t index)
{
    const struct span name = header->names.at[index];

    /* A first column without a name only numbers the rows. */
    if (name.length == 0 && index > header->names.margin && header->layout.is_filled[index]) {
        return dataset_note(sheet->data, "%s:%zu: column %zu has no name, so it is not read",
                            sheet->path, header->names.line, index + 1);
    }
    return header->headings[index].column != COLUMN_UNKNOWN || sheet_note_unknown(sheet, name);
}

static bool read_header(const struct sheet *sheet, struct table_header *header, struct error *error)
{
    const struct fields *const names = &header->names;
    size_t time = 0;

    if (names->width > MOST_COLUMNS) {
        return FAIL(error, "%s:%zu: there are over %d columns", sheet->path, names->line,
                    MOST_COLUMNS);
    }
    for (size_t index = 0; index < names->width; index++) {
        header->headings[index] = heading_under(names->at[index], sheet->options);
        if (header->headings[index].column == COLUMN_TIME) {
            time = index;
        }
    }
    const bool has_labels = header->headings[0].column == COLUMN_UNKNOWN;

    if (!sheet_check_layout(sheet, names, time, has_labels, &header->layout, error)) {
        return false;
    }
    for (size_t index = 0; index < names->width; index++) {
        if (!refuse_twins(sheet, header, index, error)) {
            return false;
        }
        if (!note_if_unknown(sheet, header, index)) {
            return FAIL(error, "out of memory");
        }
    }
    return sheet_decimal_mark(sheet, time, false, &header->decimal_mark, error);
}

/* Settings take no grouped digits and no decimal comma. */
static void add_setting(const char *name, struct span value, char decimal_mark,
                        struct record *record)
{
    const struct span number = number_part(value);
    struct cell cell;

    line_add(&record->setup, "%s=", name);
    if (cell_parse(number, decimal_mark, &cell)) {
        if (cell.is_integer) {
            line_add(&record->setup, "%lld", (long long)cell.integer);
        } else {
            line_add(&record->setup, "%s", shortest_real(cell.real).text);
        }
        value = (struct span){value.start + number.length, value.length - number.length};
        while (value.length > 0 && value.start[0] == ' ') {
            value = (struct span){value.start + 1, value.length - 1};
        }
    }
    line_add(&record->setup, "%.*s\n", (int)value.length, value.start);
}

/* Such a file is not opened on a table's word: the user names it, and it is the base's. */
static bool is_own_topology(const struct sheet *sheet, struct span text)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%.*s", (int)text.length, text.start);
    return sheet->options->topology && file_is_same(path, sheet->options->topology);
}

static bool take_setting(const struct sheet *sheet, const char *name, struct entry cell,
                         struct record *record, struct error *error)
{
    const struct span text = cell.text;

    if (memchr(text.start, '\n', text.length)) {
        return FAIL(error, "%s:%zu: its %s '%.*s' has a line break", sheet->path, record->line,
                    name, SHOWN(text));
    }
    if (strcmp(name, "topology") == 0) {
        if (is_own_topology(sheet, text)) {
            return true;
        }
        if (memchr(text.start, '.', text.length) || memchr(text.start, '/', text.length)) {
            return FAIL(error,
                        "%s:%zu: this row needs --topology %.*s, and a fit takes one such file",
                        sheet->path, record->line, (int)text.length, text.start);
        }
    }
    add_setting(name, text, cell.decimal_mark, record);
    return true;
}

static bool read_row(const struct sheet *sheet, const struct table_header *header,
                     const struct fields *fields, struct error *error)
{
    struct record record = record_at(sheet->path, fields->line);

    sheet_apply_options(sheet, &record);
    for (size_t index = 0; index < header->names.width; index++) {
        const struct heading *const heading = &header->headings[index];
        const struct entry cell = {fields->at[index], heading->unit, header->decimal_mark};
        const bool others_fill = header->layout.is_filled[index];

        if (heading->column < SINGLE_COLUMN_COUNT) {
            record_take(&record, heading->column, cell, others_fill);
        } else if (heading->setting && cell.text.length > 0) {
            if (!take_setting(sheet, heading->setting, cell, &record, error)) {
                return false;
            }
        } else if (heading->setting && others_fill) {
            record.setting_gap = heading->setting;
        }
    }
    if (strlen(record.setup.text) + 1 >= sizeof record.setup.text) {
        return FAIL(error, "%s:%zu: its settings are too long", sheet->path, fields->line);
    }
    return record_add(&record, sheet->options->base, sheet->data, error);
}

static size_t line_of_next_header(const struct sheet *sheet)
{
    struct rows rows = sheet->rows;
    struct fields fields;

    while (fields_next(&rows, &fields)) {
        if (sheet_starts_table(&fields, sheet->options)) {
            return fields.line;
        }
    }
    return SIZE_MAX;
}

/* Tables that were joined end to end have a header each. */
bool sheet_read_table(struct sheet *sheet, struct error *error)
{
    struct table_header header = {0};
    struct fields fields;
    bool ok = true;

    while (ok && fields_next(&sheet->rows, &header.names)) {
        sheet->end_line = line_of_next_header(sheet);
        ok = read_header(sheet, &header, error);
        while (ok && sheet_next(sheet, &sheet->rows, &fields)) {
            ok = read_row(sheet, &header, &fields, error);
        }
    }
    return ok;
}
