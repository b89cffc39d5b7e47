#include "sim/explain/record/line.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "sim/explain/record/tree.h"
#include "traces/log/notes.h"

enum {
    MOST_LINE_MIB = 4 /* libcclo writes at most 0.2, and a line's tree is many times its size */
};

void line_describe(const struct record_line *line, const char *format, ...)
{
    struct error what;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&what, format, arguments);
    va_end(arguments);
    for (char *at = what.text; *at; at++) {
        *at = iscntrl((unsigned char)*at) ? '?' : *at;
    }
    error_set(line->error, "%s:%u: %s", line->path, line->number, what.text);
}

bool line_parse(struct record_line *line, const char *text)
{
    struct error cause;

    if (strlen(text) > MOST_LINE_MIB * MIB) {
        return FAIL_LINE(line, "the line is longer than %d MiB", MOST_LINE_MIB);
    }
    if (!record_tree_parse(text, &line->object, &cause)) {
        return FAIL_LINE(line, "%s", cause.text);
    }
    return YAJL_IS_OBJECT(line->object) ||
           FAIL_LINE(line, "each line of a record is one JSON object, and this is not");
}

/* Gives how often the key is there. */
static size_t look_up(const struct record_line *line, const char *key, yajl_val *value)
{
    size_t count = 0;

    for (size_t index = 0; index < line->object->u.object.len; index++) {
        if (strcmp(line->object->u.object.keys[index], key) == 0) {
            *value = line->object->u.object.values[index];
            count++;
        }
    }
    return count;
}

bool line_has(const struct record_line *line, const char *key)
{
    yajl_val value = NULL;

    return look_up(line, key, &value) > 0;
}

static bool find(const struct record_line *line, const char *key, yajl_val *value)
{
    const size_t count = look_up(line, key, value);

    return count == 1 ||
           FAIL_LINE(line, "the key \"%s\" is %s", key, count == 0 ? "missing" : "there twice");
}

static bool take_number(const struct record_line *line, const char *key, yajl_val value,
                        uint64_t least, uint64_t most, uint64_t *number)
{
    if (!YAJL_IS_INTEGER(value) || value->u.number.i < 0 || (uint64_t)value->u.number.i < least ||
        (uint64_t)value->u.number.i > most) {
        return FAIL_LINE(line,
                         "\"%s\" has %.40s, and needs a whole number from %" PRIu64 " to %" PRIu64,
                         key, YAJL_IS_NUMBER(value) ? value->u.number.r : "no number", least, most);
    }
    *number = (uint64_t)value->u.number.i;
    return true;
}

bool line_number(const struct record_line *line, const char *key, uint64_t least, uint64_t most,
                 uint64_t *number)
{
    yajl_val value = NULL;

    return find(line, key, &value) && take_number(line, key, value, least, most, number);
}

bool line_word(const struct record_line *line, const char *key, uint32_t least, uint32_t most,
               uint32_t *word)
{
    uint64_t number = 0;
    const bool ok = line_number(line, key, least, most, &number);

    *word = (uint32_t)number;
    return ok;
}

bool line_list(const struct record_line *line, const char *key, size_t least, size_t most,
               yajl_val *list)
{
    if (!find(line, key, list)) {
        return false;
    }
    if (YAJL_IS_ARRAY(*list) && (*list)->u.array.len >= least && (*list)->u.array.len <= most) {
        return true;
    }
    return least == most ? FAIL_LINE(line, "\"%s\" must be a list of %zu", key, least)
                         : FAIL_LINE(line, "\"%s\" must be a list of %zu to %zu", key, least, most);
}

bool line_choice(const struct record_line *line, const char *key, const char *const *names,
                 uint32_t *choice)
{
    yajl_val value = NULL;
    struct error known = {0};

    if (!find(line, key, &value)) {
        return false;
    }
    for (*choice = 0; YAJL_IS_STRING(value) && names[*choice]; ++*choice) {
        if (strcmp(value->u.string, names[*choice]) == 0) {
            return true;
        }
    }
    for (const char *const *name = names; *name; name++) {
        text_extend(&known, ", ", "%s", *name);
    }
    return FAIL_LINE(line, "\"%s\" has %.40s, and needs one of %s", key,
                     YAJL_IS_STRING(value) ? value->u.string : "no text", known.text);
}

bool line_item(const struct record_line *line, const char *key, yajl_val list, size_t index,
               uint32_t most, uint32_t *word)
{
    uint64_t number = 0;
    const bool ok = take_number(line, key, list->u.array.values[index], 0, most, &number);

    *word = (uint32_t)number;
    return ok;
}
