/* Numbers in brackets, as torch, numpy and Python print them. */
#include <ctype.h>
#include <string.h>

#include "sim/table/forms.h"

#define SPACE     " \t\n"
#define WORD_ENDS SPACE ",[]()"

enum {
    MOST_DEPTH = 64
};

struct reader {
    const char *text;
    const char *next;
    const char *counted; /* the line ends before this are in `line_ends` */
    size_t line_ends;
    struct table *table;
    struct error *error;

    /* By depth. Depth 0 is outside all brackets. */
    size_t items[MOST_DEPTH + 1];
    size_t lengths[MOST_DEPTH + 1]; /* of the first list to close there */
    size_t depth;
    size_t number_depth;

    bool follows_item;
    bool has_commas;
    bool has_spaces; /* between numbers with no comma, as numpy's print has them */
};

static const char *skip_space(const char *text)
{
    return text + strspn(text, SPACE);
}

static struct span word_at(const char *text)
{
    return (struct span){text, strcspn(text, WORD_ENDS)};
}

static size_t line_of(const struct reader *reader)
{
    return line_at(reader->text, reader->next);
}

/* The length of a "tensor(" or "array(" that leads to a bracket, or 0. */
static size_t name_length(const char *text)
{
    static const char *const names[] = {"tensor(", "array("};

    for (size_t index = 0; index < ARRAY_LENGTH(names); index++) {
        const size_t length = strlen(names[index]);

        if (strncasecmp(text, names[index], length) == 0 && *skip_space(text + length) == '[') {
            return length;
        }
    }
    return 0;
}

static const char *find_name(const char *text)
{
    while (*text && name_length(text) == 0) {
        text++;
    }
    return *text ? text : NULL;
}

static bool starts_with_number(const char *text)
{
    struct cell cell;

    return cell_parse(word_at(text), '.', &cell);
}

static const char *find_list(const char *text)
{
    for (const char *bracket = strchr(text, '['); bracket;) {
        const char *const inside = bracket + strspn(bracket, "[" SPACE);

        if (starts_with_number(inside)) {
            return bracket;
        }
        bracket = strchr(inside, '[');
    }
    return NULL;
}

/* The first line that starts with a number. `text` counts as the start of one. */
static const char *find_line_of_numbers(const char *text)
{
    for (text = skip_space(text); *text; text = skip_space(strchrnul(text, '\n'))) {
        if (isdigit((unsigned char)text[strspn(text, "\"|,;+-.")])) {
            return text;
        }
    }
    return NULL;
}

const char *tensor_find(const char *text)
{
    const char *const name = find_name(text);

    if (name) {
        return name > text && name[-1] == '[' ? name - 1 : name;
    }
    const char *const list = find_list(text);

    if (!list || *skip_space(text) == '[') {
        return list;
    }
    const char *const last_bracket = strrchr(list, ']');
    const char *const numbers = find_line_of_numbers(text);
    const bool has_rows_above = numbers && numbers + strcspn(numbers, "\n") < list;
    const bool has_rows_below = last_bracket && find_line_of_numbers(last_bracket);

    /* Beside rows of numbers, brackets are part of a header or a note, such as "x[0],x[1]". */
    return has_rows_above || has_rows_below ? NULL : list;
}

static bool refuse_depth(const struct reader *reader)
{
    return FAIL(reader->error, "%s, line %zu: the brackets do not nest as those of a table do",
                reader->table->name, line_of(reader));
}

static bool open_list(struct reader *reader)
{
    if (reader->depth == MOST_DEPTH) {
        return FAIL(reader->error,
                    "%s, line %zu: the brackets do not nest as those of a table do: over %d deep",
                    reader->table->name, line_of(reader), MOST_DEPTH);
    }
    if (reader->number_depth > 0 && reader->depth == reader->number_depth) {
        return refuse_depth(reader);
    }
    reader->items[reader->depth++]++;
    reader->items[reader->depth] = 0;
    reader->follows_item = false;
    reader->next++;
    return true;
}

/* What follows a tensor's numbers, as in ", device='cuda:0', dtype=torch.float16)". */
static bool read_keywords(struct reader *reader)
{
    const char *next = skip_space(reader->next);
    const char *const keyword = *next == ',' ? skip_space(next + 1) : next;

    if (*next != ')' && keyword[strspn(keyword, "abcdefghijklmnopqrstuvwxyz_")] != '=') {
        return true;
    }
    for (size_t open = 1; open > 0 && *next && *next != '['; next++) {
        open += *next == '(';
        open -= *next == ')';
        if (strncmp(next, "dtype=", 6) == 0) {
            const struct span whole = word_at(next + 6);
            const char *const dot = memrchr(whole.start, '.', whole.length);

            if (!table_state_type(reader->table, dot ? word_at(dot + 1) : whole)) {
                return FAIL(reader->error,
                            "%s, line %zu: dtype=%.*s is not known; delete it, and give --dtype",
                            reader->table->name, line_at(reader->text, next), SHOWN(whole));
            }
            next = whole.start + whole.length - 1;
        }
    }
    reader->next = next;
    return true;
}

static bool close_list(struct reader *reader)
{
    const size_t items = reader->items[reader->depth];
    size_t *const length = &reader->lengths[reader->depth];

    if (items == 0) {
        return FAIL(reader->error, "%s, line %zu: a list has no numbers", reader->table->name,
                    line_of(reader));
    }
    if (*length > 0 && items != *length) {
        return FAIL(reader->error, "%s, line %zu: a list of %zu ends, but those before it have %zu",
                    reader->table->name, line_of(reader), items, *length);
    }
    *length = items;
    reader->depth--;
    reader->follows_item = true;
    reader->next++;
    return read_keywords(reader);
}

static bool read_number(struct reader *reader)
{
    struct span word = word_at(reader->next);
    struct cell cell;

    word.length += word.length == 0 && *word.start != ',';
    if (!cell_parse(word, '.', &cell)) {
        return table_refuse_text(reader->table, line_of(reader), word, reader->error);
    }
    if (reader->number_depth > 0 && reader->depth != reader->number_depth) {
        return refuse_depth(reader);
    }
    if (reader->items[reader->depth]++ > 0) {
        reader->has_spaces |= reader->follows_item;
        reader->has_commas |= !reader->follows_item;
    }
    if (reader->has_spaces && reader->has_commas) {
        return FAIL(reader->error,
                    "%s, line %zu, at '%.*s': commas part some numbers and spaces others; use one "
                    "of them, and points for decimals",
                    reader->table->name, line_of(reader), SHOWN(word));
    }
    reader->number_depth = reader->depth;
    reader->follows_item = true;
    reader->next += word.length;
    reader->line_ends += line_at(reader->counted, reader->next) - 1;
    reader->counted = reader->next;
    return table_add(reader->table, cell, reader->line_ends + 1, reader->error);
}

static bool read_token(struct reader *reader)
{
    reader->next = skip_space(reader->next);
    if (name_length(reader->next) > 0) {
        reader->table->is_print = true;
        reader->next = skip_space(reader->next + name_length(reader->next));
    }
    if (*reader->next == ',' && reader->follows_item) {
        reader->follows_item = false;
        reader->next++;
        return true;
    }
    switch (*reader->next) {
    case '[':
        return open_list(reader);
    case ']':
        return close_list(reader);
    case '\0':
        return FAIL(reader->error, "%s ends before its brackets close: it is cut off",
                    reader->table->name);
    default:
        return read_number(reader);
    }
}

/* Rows may come with no brackets round them all. */
static bool has_another_row(struct reader *reader)
{
    const char *const next = reader->next + strspn(reader->next, "," SPACE);

    if (*next != '[' || reader->table->is_print || reader->number_depth != 1) {
        return false;
    }
    reader->next = next;
    return true;
}

/* Words may follow the tensor, but no more numbers. */
static bool check_rest(const struct reader *reader)
{
    const char *const next = reader->next + strspn(reader->next, "," SPACE);
    const char *more = *next == ']' ? next : find_list(next);

    more = more ? more : find_line_of_numbers(reader->next);
    return !more || FAIL(reader->error,
                         "%s, line %zu: more follows the end of the tensor; keep one in a file",
                         reader->table->name, line_at(reader->text, more));
}

bool tensor_read(const char *text, const char *start, struct table *table, struct error *error)
{
    struct reader reader = {
        .text = text, .counted = text, .next = start, .table = table, .error = error};

    do {
        if (!read_token(&reader)) {
            return false;
        }
    } while (reader.depth > 0 || has_another_row(&reader));
    table->columns = reader.lengths[reader.number_depth];
    table->is_print |= reader.has_spaces;
    return check_rest(&reader);
}
