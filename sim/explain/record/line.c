#include "sim/explain/record/line.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "traces/log/notes.h"

#define NO_OBJECT "each line of a record is one JSON object, and this is not"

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
    const struct json_rules rules = {.most_depth = JSON_MOST_DEPTH, .most_values = UINT32_MAX};
    const size_t length = strlen(text);
    struct json_refusal refusal;

    if (length > MOST_LINE_MIB * MIB) {
        return FAIL_LINE(line, "the line is longer than %d MiB", MOST_LINE_MIB);
    }
    if (!json_tree_parse(&line->tree, text, length, rules, &refusal)) {
        json_tree_destroy(&line->tree);
        line->tree = (struct json_tree){0};
        return refusal.is_broken ? FAIL_LINE(line, NO_OBJECT " (%s)", refusal.cause.text)
                                 : FAIL_LINE(line, "%s", refusal.cause.text);
    }
    return json_root(&line->tree)->type == JSON_OBJECT || FAIL_LINE(line, NO_OBJECT);
}

bool line_has(const struct record_line *line, const char *key)
{
    const struct json_value *value = NULL;

    return json_look_up(&line->tree, json_root(&line->tree), key, &value) > 0;
}

static bool find(const struct record_line *line, const char *key, const struct json_value **value)
{
    const uint32_t count = json_look_up(&line->tree, json_root(&line->tree), key, value);

    return count == 1 ||
           FAIL_LINE(line, "the key \"%s\" is %s", key, count == 0 ? "missing" : "there twice");
}

/* Negative if it is none, or too large. */
static int64_t whole_number_of(const struct record_line *line, const struct json_value *value)
{
    char *end = NULL;

    if (value->type != JSON_NUMBER) {
        return value->type == JSON_WHOLE ? (int64_t)value->number : -1;
    }
    errno = 0;
    const int64_t number = strtoll(json_text(&line->tree, value), &end, 10);

    return errno == 0 && !*end ? number : -1;
}

static bool take_number(const struct record_line *line, const char *key,
                        const struct json_value *value, uint64_t least, uint64_t most,
                        uint64_t *number)
{
    const int64_t whole = whole_number_of(line, value);

    if (whole >= 0 && (uint64_t)whole >= least && (uint64_t)whole <= most) {
        *number = (uint64_t)whole;
        return true;
    }
    struct error found = {"no number"};

    if (value->type == JSON_WHOLE) {
        error_set(&found, "%u", value->number);
    } else if (value->type == JSON_NUMBER) {
        error_set(&found, "%.40s", json_text(&line->tree, value));
    }
    return FAIL_LINE(line, "\"%s\" has %s, and needs a whole number from %" PRIu64 " to %" PRIu64,
                     key, found.text, least, most);
}

bool line_number(const struct record_line *line, const char *key, uint64_t least, uint64_t most,
                 uint64_t *number)
{
    const struct json_value *value = NULL;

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
               const struct json_value **list)
{
    if (!find(line, key, list)) {
        return false;
    }
    if ((*list)->type == JSON_ARRAY && (*list)->number >= least && (*list)->number <= most) {
        return true;
    }
    return least == most ? FAIL_LINE(line, "\"%s\" must be a list of %zu", key, least)
                         : FAIL_LINE(line, "\"%s\" must be a list of %zu to %zu", key, least, most);
}

bool line_choice(const struct record_line *line, const char *key, const char *const *names,
                 uint32_t *choice)
{
    const struct json_value *value = NULL;
    struct error known = {0};

    if (!find(line, key, &value)) {
        return false;
    }
    const char *const text = value->type == JSON_STRING ? json_text(&line->tree, value) : NULL;

    for (*choice = 0; text && names[*choice]; ++*choice) {
        if (strcmp(text, names[*choice]) == 0) {
            return true;
        }
    }
    for (const char *const *name = names; *name; name++) {
        text_extend(&known, ", ", "%s", *name);
    }
    return FAIL_LINE(line, "\"%s\" has %.40s, and needs one of %s", key, text ? text : "no text",
                     known.text);
}

bool line_item(const struct record_line *line, const char *key, const struct json_value *list,
               size_t index, uint32_t most, uint32_t *word)
{
    uint64_t number = 0;
    const bool ok = take_number(line, key, list + 1 + index, 0, most, &number);

    *word = (uint32_t)number;
    return ok;
}
