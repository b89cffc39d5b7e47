/* Tells the forms of a table apart, and clears away what pasting adds to a text. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "sim/table/forms.h"

#define MOST_FILE_BYTES (512 * MIB)

bool table_check_count(const struct table *table, size_t count, struct error *error)
{
    return count <= MOST_CELLS || FAIL(error, "%s has more than the limit of %s numbers",
                                       table->name, grouped(MOST_CELLS).text);
}

bool table_add(struct table *table, struct cell cell, size_t line, struct error *error)
{
    const bool is_whole = cell.is_integer || cell.last_place >= 0;

    if (line > 0 && table->too_wide_line == 0 && is_whole &&
        cell_loses_digits(&cell, CCLO_FLOAT32)) {
        table->too_wide = cell;
        table->too_wide_line = line;
    }
    return table_check_count(table, table->cells.count + 1, error) &&
           (ARRAY_ADD(&table->cells, cell) || FAIL(error, "out of memory for %s", table->name));
}

bool table_state_type(struct table *table, struct span name)
{
    static const struct {
        const char *name;
        enum cclo_type type;
    } types[] = {
        {"float16", CCLO_FLOAT16}, {"bfloat16", CCLO_FLOAT32}, {"float32", CCLO_FLOAT32},
        {"float64", CCLO_FLOAT64}, {"int8", CCLO_INT32},       {"uint8", CCLO_INT32},
        {"int16", CCLO_INT32},     {"uint16", CCLO_INT32},     {"int32", CCLO_INT32},
        {"uint32", CCLO_INT64},    {"int64", CCLO_INT64},      {"uint64", CCLO_INT64},
    };

    for (size_t index = 0; index < ARRAY_LENGTH(types); index++) {
        if (span_is(name, types[index].name)) {
            table->stated_type = types[index].name;
            table->type = types[index].type;
            return true;
        }
    }
    return false;
}

bool table_refuse_text(const struct table *table, size_t line, struct span text,
                       struct error *error)
{
    if (span_is(text, "...")) {
        return FAIL(error,
                    "%s, line %zu: '...' stands for numbers that were left out. Print it whole, "
                    "after torch.set_printoptions(profile=\"full\") or "
                    "numpy.set_printoptions(threshold=sys.maxsize), or save it with numpy.save",
                    table->name, line);
    }
    if (text.length == 0) {
        return FAIL(error, "%s, line %zu: a number is missing; write nan if that is what it means",
                    table->name, line);
    }
    return FAIL(error, "%s, line %zu: '%.*s' is not a number", table->name, line, SHOWN(text));
}

static bool is_group_of_three(const char *text)
{
    size_t digits = 0;

    while (digits < 4 && isdigit((unsigned char)text[digits])) {
        digits++;
    }
    return digits == 3;
}

/* Gives the bytes of the character at `text` that `plain` replaces, which are never fewer. */
static size_t find_plain(const char *text, const char **plain)
{
    static const char *const replacements[][2] = {
        {"\u2212", "-"}, {"\u2013", "-"}, {"\u2026", "..."}, {"\u221E", "inf"}, {"\u2019", "'"},
        {"\u00A0", " "}, {"\u202F", " "}, {"\u2009", " "},   {"\u200B", ""},
    };

    for (size_t index = 0; index < ARRAY_LENGTH(replacements); index++) {
        const size_t length = strlen(replacements[index][0]);

        if (strncmp(text, replacements[index][0], length) == 0) {
            *plain = replacements[index][1];
            return length;
        }
    }
    return 0;
}

static void make_characters_plain(char *text)
{
    char *to = text;

    for (const char *from = text; *from;) {
        const char *plain = "";
        const size_t length = isascii(*from) ? 0 : find_plain(from, &plain);

        if (length == 0) {
            *to++ = *from++;
            continue;
        }
        from += length;

        /* A space that does not break groups thousands, and must not come to part two numbers. */
        if (*plain == ' ' && to > text && isdigit((unsigned char)to[-1]) &&
            is_group_of_three(from)) {
            plain = "'";
        }
        to = mempcpy(to, plain, strlen(plain));
    }
    *to = '\0';
}

static bool read_any_form(struct contents *contents, struct table *table, struct error *error)
{
    if (is_npy(contents)) {
        return npy_read(contents, table, error);
    }
    if (!text_decode(table->name, contents, error) || !text_unfence(table->name, contents, error)) {
        return false;
    }
    make_characters_plain(contents->bytes);
    const char *const tensor = tensor_find(contents->bytes);

    return tensor ? tensor_read(contents->bytes, tensor, table, error)
                  : csv_read(contents->bytes, table, error);
}

bool table_read(const char *path, struct table *table, struct error *error)
{
    struct contents contents;

    *table = (struct table){.name = strcmp(path, "-") == 0 ? "standard input" : path};
    if (!file_read(path, MOST_FILE_BYTES, &contents, error)) {
        return false;
    }
    const bool ok = read_any_form(&contents, table, error) &&
                    (table->cells.count > 0 || FAIL(error, "%s has no numbers", table->name));

    free(contents.bytes);
    if (!ok) {
        table_destroy(table);
    }
    return ok;
}

void table_destroy(struct table *table)
{
    free(table->cells.items);
    *table = (struct table){0};
}
