/* Separated text: finds the numbers below the titles and the header, and their decimal mark. */
#include <ctype.h>
#include <string.h>

#include "sim/table/rows.h"

struct sheet {
    struct table *table;
    struct error *error;
    struct rows body;  /* the rows of numbers */
    struct row first;  /* of those */
    struct row header; /* the row above them; its width is 0 if there is none */
    bool has_index;    /* the first field of each row is its label */
    char decimal_mark;
};

static struct span first_field(struct row row)
{
    return rows_field(&row.fields);
}

/* Whether the fields are `from`, `from` + 1 and so on. */
static bool counts_up(struct row row, size_t from)
{
    for (size_t column = 0; column < row.width; column++) {
        char number[24];

        snprintf(number, sizeof number, "%zu", from + column);
        if (!span_is(rows_field(&row.fields), number)) {
            return false;
        }
    }
    return true;
}

/* pandas and R leave the header of the index empty, and pandas numbers columns that lack names. */
static bool heads_index(const struct row *header, const struct row *below)
{
    const bool has_label_below = below->margin == header->margin && below->width > 1;

    if (header->width > 1 && has_label_below && span_is(first_field(*header), "Unnamed: 0")) {
        return true;
    }
    return header->margin == below->margin + 1 && header->width + 1 == below->width &&
           below->numbers >= header->width &&
           (header->numbers < header->width || counts_up(*header, 0) || counts_up(*header, 1));
}

static bool refuse_first_text(const struct sheet *sheet, struct row row)
{
    struct span field = rows_field(&row.fields);

    while (is_number(field)) {
        field = rows_field(&row.fields);
    }
    return table_refuse_text(sheet->table, row.fields.line, field, sheet->error);
}

/* As a mistyped number does, or what a spreadsheet puts for one that it lacks. */
static bool stands_for_number(struct span field)
{
    return field.length == 0 || isdigit((unsigned char)field.start[strspn(field.start, "+-.(")]) ||
           span_is(field, "n/a") || span_is(field, "na") || span_is(field, "#n/a") ||
           (field.start[0] == '#' && strchr("!?", field.start[field.length - 1]));
}

/* A row of numbers with a slip in it must not pass for a title. */
static bool is_title(const struct sheet *sheet, const struct row *row)
{
    const struct span first = first_field(*row);

    if (row->width == sheet->first.width) {
        return row->numbers == 0 && !stands_for_number(first);
    }
    return !is_number(first) && row->numbers < sheet->first.width;
}

static bool check_titles(const struct sheet *sheet, struct rows rows)
{
    const struct row *const end = sheet->has_index ? &sheet->header : &sheet->first;
    struct row row;

    while (rows_next(&rows, &row) && row.fields.next != end->fields.next) {
        if (!is_title(sheet, &row)) {
            return row.numbers == row.width
                       ? FAIL(sheet->error, "%s, line %zu: numbers stand above the header",
                              sheet->table->name, row.fields.line)
                       : refuse_first_text(sheet, row);
        }
    }
    return true;
}

/* Gives false if no row is all numbers. */
static bool find_body(struct sheet *sheet)
{
    struct rows rows = sheet->body;
    bool has_row = rows_next(&rows, &sheet->first);

    while (has_row) {
        const struct rows after_first = rows;
        struct row below;

        has_row = rows_next(&rows, &below);
        sheet->has_index = has_row && heads_index(&sheet->first, &below);
        if (!sheet->has_index && sheet->first.numbers == sheet->first.width) {
            return true;
        }
        sheet->header = sheet->first;
        sheet->first = below;
        sheet->body = after_first;
        if (sheet->has_index) {
            return true;
        }
    }
    return false;
}

static bool refuse_all(const struct sheet *sheet, struct rows rows)
{
    struct row row;

    while (rows_next(&rows, &row)) {
        if (row.numbers > 0 || row.fields.next == sheet->header.fields.next) {
            return refuse_first_text(sheet, row);
        }
    }
    return FAIL(sheet->error, "%s has no numbers", sheet->table->name);
}

/* The first number that reads only one way decides. "1,234" reads both ways. */
static bool find_decimal_mark(struct sheet *sheet)
{
    struct rows rows = sheet->body;
    struct span doubtful = {0};
    size_t doubtful_line = 0;

    for (struct row row; rows_next(&rows, &row);) {
        for (size_t column = 0; column < row.width; column++) {
            const struct span field = rows_field(&row.fields);
            struct cell by_point;
            struct cell by_comma;
            const bool reads_by_point = cell_parse(field, '.', &by_point);

            if (reads_by_point != cell_parse(field, ',', &by_comma)) {
                sheet->decimal_mark = reads_by_point ? '.' : ',';
                return true;
            }

            /* Those who group thousands with points separate with semicolons. */
            if (reads_by_point && by_point.decimals != by_comma.decimals && !doubtful.start &&
                (by_comma.decimals > 0 || rows.separator == ';')) {
                doubtful = field;
                doubtful_line = row.fields.line;
            }
        }
    }
    sheet->decimal_mark = '.';
    return !doubtful.start ||
           FAIL(sheet->error,
                "%s, line %zu: '%.*s' may have decimals or a mark for thousands. Save it without "
                "marks for thousands, or if these are decimals, write it as '%.*s0'",
                sheet->table->name, doubtful_line, SHOWN(doubtful), SHOWN(doubtful));
}

/* One column with decimal commas looks like two columns of whole numbers. */
static bool check_split_decimals(const struct sheet *sheet)
{
    struct rows rows = sheet->body;
    struct row suspect = sheet->header.width == 1 ? sheet->first : (struct row){0};

    if (rows.separator != ',' || sheet->first.width != 2 || sheet->has_index) {
        return true;
    }
    for (struct row row; rows_next(&rows, &row);) {
        const char *const line = row.fields.next;
        const char *const comma = line + strspn(line, "-0123456789");
        const size_t decimals = *comma == ',' ? strspn(comma + 1, "0123456789") : 0;

        if (decimals == 0 || !strchr("\n", comma[1 + decimals])) {
            return true;
        }
        if (suspect.width == 0 && decimals > 1 && comma[1] == '0') {
            suspect = row;
        }
    }
    if (suspect.width == 0) {
        return true;
    }
    const struct span line = {suspect.fields.next, strcspn(suspect.fields.next, "\n")};

    return FAIL(sheet->error,
                "%s, line %zu: '%.*s' may be one number or two. Add a first line 'sep=;' if it is "
                "one, or 'sep=,' if it is two",
                sheet->table->name, suspect.fields.line, SHOWN(line));
}

static bool check_shape(const struct sheet *sheet, const struct row *row)
{
    const struct row *const first = &sheet->first;

    if (row->margin != first->margin) {
        const struct row *const indented = row->margin > first->margin ? row : first;

        return table_refuse_text(sheet->table, indented->fields.line, (struct span){"", 0},
                                 sheet->error);
    }
    const bool may_be_decimals = row->fields.separator == ',' && row->width + first->width == 3;
    const struct span line = {row->fields.next, strcspn(row->fields.next, "\n")};

    return row->width == first->width ||
           FAIL(sheet->error, "%s, line %zu has %zu value%s, from '%.*s', but line %zu has %zu%s",
                sheet->table->name, row->fields.line, row->width, plural(row->width), SHOWN(line),
                first->fields.line, first->width,
                may_be_decimals ? ". If the commas mark decimals, add a first line 'sep=;'" : "");
}

static bool read_numbers(const struct sheet *sheet, struct row row)
{
    for (size_t column = 0; column < row.width; column++) {
        const struct span field = rows_field(&row.fields);
        struct cell cell;

        if (column == 0 && sheet->has_index && row.width > 1) {
            continue;
        }
        if (!cell_parse(field, sheet->decimal_mark, &cell)) {
            return is_number(field)
                       ? FAIL(sheet->error,
                              "%s, line %zu: '%.*s' does not fit the decimal mark '%c' of the "
                              "numbers before it; use one mark throughout",
                              sheet->table->name, row.fields.line, SHOWN(field),
                              sheet->decimal_mark)
                       : table_refuse_text(sheet->table, row.fields.line, field, sheet->error);
        }
        if (!table_add(sheet->table, cell, row.fields.line, sheet->error)) {
            return false;
        }
    }
    return true;
}

static bool first_column_counts_rows(const struct table *table)
{
    const struct cell *const cells = table->cells.items;
    const size_t rows = table->cells.count / table->columns;

    for (size_t row = 0; row < rows; row++) {
        if (cells[row * table->columns].real != cells[0].real + (double)row) {
            return false;
        }
    }
    return rows > 2 && (cells[0].real == 0 || cells[0].real == 1);
}

/* Labels that are numbers cannot be told from data, so they are read, with a word of warning. */
static void warn_of_labels(const struct sheet *sheet)
{
    struct table *const table = sheet->table;

    if (sheet->has_index || table->columns < 2 || table->cells.count == table->columns) {
        return;
    }
    if (sheet->header.width != table->columns && counts_up(sheet->first, 0) &&
        table->cells.items[table->columns].real != (double)table->columns) {
        error_set(&table->warning,
                  "%s, line %zu counts up from 0, and is read as data; delete it if it is a header",
                  table->name, sheet->first.fields.line);
    } else if (sheet->header.width == table->columns && first_column_counts_rows(table)) {
        error_set(&table->warning,
                  "%s: the column '%.*s' counts the rows, and is read as data; empty its header "
                  "if it is an index",
                  table->name, SHOWN(first_field(sheet->header)));
    }
}

/* Only a text this long can pass the limit. Counting its fields is quick, and takes no memory. */
static bool check_size(const struct sheet *sheet)
{
    struct rows rows = sheet->body;
    size_t count = 0;

    if (strlen(rows.next) <= 2 * MOST_CELLS) {
        return true;
    }
    while (count <= MOST_CELLS && *rows.next) {
        count += rows_count_fields(&rows, sheet->has_index);
    }
    return table_check_count(sheet->table, count, sheet->error);
}

bool csv_read(const char *text, struct table *table, struct error *error)
{
    const struct rows top = rows_open(text);
    const bool states_separator = top.next != text;
    struct sheet sheet = {.table = table, .error = error, .body = top};

    if (!find_body(&sheet)) {
        return refuse_all(&sheet, top);
    }
    if (!check_size(&sheet) || !check_titles(&sheet, top) || !find_decimal_mark(&sheet) ||
        (!states_separator && !check_split_decimals(&sheet))) {
        return false;
    }
    for (struct row row; rows_next(&sheet.body, &row);) {
        if (!read_numbers(&sheet, row) || !check_shape(&sheet, &row)) {
            return false;
        }
    }
    table->columns = sheet.first.width - sheet.has_index;
    warn_of_labels(&sheet);
    return true;
}
