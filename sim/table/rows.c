#include "sim/table/rows.h"

#include <string.h>

#define DIGITS "0123456789"

/* Where a line has several, the first of these separates. */
static const char SEPARATORS[] = ";|\t, ";

static size_t line_length(const char *line)
{
    return strcspn(line, "\n");
}

/* Gives its place among SEPARATORS. */
static size_t separator_of(const char *line)
{
    size_t best = strlen(SEPARATORS) - 1;
    bool is_quoted = false;

    for (const char *next = line + strspn(line, " \t"); *next && *next != '\n'; next++) {
        const char *const found = is_quoted ? NULL : strchr(SEPARATORS, *next);

        is_quoted ^= *next == '"';
        if (found) {
            const char *const after = next + 1 + strspn(next + 1, " \t");

            /* Tabs after a comma, or at the end of a line, only pad. */
            if (*found != '\t' || (*after != '\n' && *after != '\0')) {
                best = min64(best, (size_t)(found - SEPARATORS));
            }
            next = after - 1;
        }
    }
    return best;
}

/* Titles and headers have a say only if every line has words, as under an index of names. */
static char guess_separator(const char *text)
{
    size_t best = SIZE_MAX;
    const char *last = text;

    for (const char *line = text; *line; line += strspn(line, "\n")) {
        const size_t length = line_length(line);

        if (strcspn(line, DIGITS "nN\n") < length) {
            last = line;
            if (strspn(line, DIGITS "+-.eE;|\t, \"'naifNAIF") == length) {
                best = min64(best, separator_of(line));
            }
        }
        line += length;
    }
    return SEPARATORS[best == SIZE_MAX ? separator_of(last) : best];
}

struct rows rows_open(const char *text)
{
    const char *const first = text + strspn(text, " \n\"");

    if (strncasecmp(first, "sep=", 4) == 0 && first[4] != '\0' && !strchr("\n\"", first[4])) {
        return (struct rows){first + line_length(first), line_at(text, first), first[4]};
    }
    return (struct rows){text, 1, guess_separator(text)};
}

static const char *skip_padding(const struct rows *rows, const char *text)
{
    return text + strspn(text, rows->separator == '\t' ? " " : " \t");
}

/* Gives the closing quote, or NULL. */
static const char *find_closing_quote(const char *opening)
{
    const char *quote = strchr(opening + 1, '"');

    while (quote && quote[1] == '"') {
        quote = strchr(quote + 2, '"');
    }
    return quote;
}

static struct span trimmed(const char *start, const char *end)
{
    while (start < end && strchr(" \t", *start)) {
        start++;
    }
    while (start < end && strchr(" \t", end[-1])) {
        end--;
    }
    return (struct span){start, (size_t)(end - start)};
}

struct span rows_field(struct rows *rows)
{
    const char ends[] = {'\n', rows->separator, rows->separator == ' ' ? '\t' : '\0', '\0'};
    const char *const start = skip_padding(rows, rows->next);
    const char *const quote = *start == '"' ? find_closing_quote(start) : NULL;

    /* Quotes that do not wrap the whole field are part of its text. */
    const bool is_quoted =
        quote && (strchr(ends, quote[1]) || strchr(ends, *skip_padding(rows, quote + 1)));
    const char *const rest = is_quoted ? quote : start;
    const char *const end = rest + strcspn(rest, ends);

    rows->line += line_at(start, rest) - 1;
    rows->next = *end == '\n' || *end == '\0' ? end : end + 1;
    return is_quoted ? trimmed(start + 1, quote) : trimmed(start, end);
}

bool is_number(struct span field)
{
    struct cell cell;

    return cell_parse(field, '.', &cell) || cell_parse(field, ',', &cell);
}

static void skip_comment(struct rows *rows)
{
    if (strncmp(rows->next, "# ", 2) == 0) {
        rows->next += line_length(rows->next);
    }
}

static void end_line(struct rows *rows)
{
    if (*rows->next == '\n') {
        rows->next++;
        rows->line++;
    }
}

size_t rows_count_fields(struct rows *rows, size_t skipped)
{
    size_t count = 0;

    skip_comment(rows);
    while (*rows->next && *rows->next != '\n') {
        count += rows_field(rows).length > 0;
    }
    end_line(rows);
    return count - min64(count, skipped);
}

static void read_row(struct rows *rows, struct row *row)
{
    *row = (struct row){0};
    skip_comment(rows);

    /* So pandas writes a NaN in a table of one column, and that is no blank row. */
    if (strncmp(rows->next, "\"\"\n", 3) == 0) {
        *row = (struct row){.fields = *rows, .width = 1};
    }
    for (size_t column = 0; *rows->next && *rows->next != '\n'; column++) {
        const struct rows before = *rows;
        const struct span field = rows_field(rows);

        if (field.length == 0) {
            continue;
        }
        if (row->width == 0) {
            row->fields = before;
            row->margin = column;
        }
        row->width = column + 1 - row->margin;
        row->numbers += is_number(field);
    }
    end_line(rows);
}

bool rows_next(struct rows *rows, struct row *row)
{
    do {
        read_row(rows, row);
    } while (row->width == 0 && *rows->next);
    return row->width > 0;
}
