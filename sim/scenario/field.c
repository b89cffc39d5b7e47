#include "sim/scenario/field.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "model/card.h"
#include "sim/settings.h"

enum {
    LIKELY_TYPO = 2,       /* an edit distance */
    TYPED_CYCLE_PS = 4000, /* part of the format, and so the same under every profile */
};

/* Empty unless it is a scalar. */
static const char *text_of(struct field field)
{
    return field.node->kind == NODE_SCALAR ? field.node->text : "";
}

bool field_refuse(struct field field, const char *wanted)
{
    if (field.node->kind != NODE_SCALAR) {
        return FAIL_FIELD(field, "%s takes %s, not a %s", field.name, wanted,
                          field.node->kind == NODE_LIST ? "list" : "mapping");
    }
    if (*field.node->text == '\0') {
        return FAIL_FIELD(field, "%s takes %s, and is empty", field.name, wanted);
    }
    return FAIL_FIELD(field, "%s takes %s, not '%.60s'", field.name, wanted, field.node->text);
}

size_t field_count(struct field field)
{
    if (!field.node) {
        return 0;
    }
    return field.node->kind == NODE_LIST ? field.node->children.count : 1;
}

struct field field_item(struct field field, size_t index)
{
    return field.node->kind == NODE_LIST ? field_with(field, field.node->children.items[index])
                                         : field;
}

static int plain_letter(char letter)
{
    return letter == '-' ? '_' : tolower((unsigned char)letter);
}

bool field_is(struct field field, const char *word)
{
    if (!field.node) {
        return false;
    }
    const char *text = text_of(field);

    while (*text && plain_letter(*text) == plain_letter(*word)) {
        text++;
        word++;
    }
    return *text == '\0' && *word == '\0';
}

static bool find_name(struct field field, const char *const *names, uint32_t *found)
{
    for (uint32_t index = 0; names[index]; index++) {
        if (field_is(field, names[index])) {
            *found = index;
            return true;
        }
    }
    return false;
}

/* The nearest of the names, and all of them if none is near. */
static struct error suggest(const char *text, const char *const *names)
{
    char typed[64];
    struct error advice;

    snprintf(typed, sizeof typed, "%s", text);
    const char *const nearest = nearest_name(typed, names);

    if (edit_distance(typed, strlen(typed), nearest) <= LIKELY_TYPO) {
        error_set(&advice, "did you mean '%s'?", nearest);
        return advice;
    }
    error_set(&advice, "the nearest is '%s', of", nearest);
    for (size_t index = 0; names[index]; index++) {
        const size_t length = strlen(advice.text);

        snprintf(advice.text + length, sizeof advice.text - length, "%s %s", index ? "," : "",
                 names[index]);
    }
    return advice;
}

/* Fills the fields that are still empty, and finds the mapping that this one merges with <<. */
static bool take_pairs(struct field field, const char *const *keys, struct field *fields,
                       const struct node **merged)
{
    uint64_t seen = 0;

    *merged = NULL;
    if (field.node->kind != NODE_MAPPING) {
        return field_refuse(field, "keys with values");
    }
    for (size_t child = 0; child < field.node->children.count; child += 2) {
        const struct field key = field_with(field, field.node->children.items[child]);
        const struct node *const value = field.node->children.items[child + 1];
        uint32_t index = 0;

        if (key.node->kind != NODE_SCALAR) {
            return field_refuse(key, "words as keys");
        }
        if (field_is(key, "<<") && !*merged) {
            *merged = value;
            continue;
        }
        if (!find_name(key, keys, &index)) {
            return FAIL_FIELD(key, "%s has no key '%.40s'; %s", field.name, key.node->text,
                              suggest(key.node->text, keys).text);
        }
        if (seen >> index & 1) {
            return FAIL_FIELD(key, "%s has the key %s twice", field.name, keys[index]);
        }
        seen |= UINT64_C(1) << index;
        fields[index].node = fields[index].node ? fields[index].node : value;
    }
    return true;
}

bool field_mapping(struct field field, const char *const *keys, struct field *fields)
{
    for (size_t index = 0; keys[index]; index++) {
        fields[index] = (struct field){field.document, keys[index], NULL};
    }
    while (field.node) {
        if (!take_pairs(field, keys, fields, &field.node)) {
            return false;
        }
    }
    return true;
}

bool field_text(struct field field, const char **text)
{
    if (!field.node) {
        return true;
    }
    *text = text_of(field);
    return field.node->kind == NODE_SCALAR || field_refuse(field, "text");
}

bool field_flag(struct field field, bool *flag)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};

    for (size_t index = 0; field.node && index < ARRAY_LENGTH(words); index++) {
        if (strcasecmp(text_of(field), words[index]) == 0) {
            *flag = index % 2 == 1;
            return true;
        }
    }
    return !field.node || field_refuse(field, "true or false");
}

bool field_choice(struct field field, const char *const *names, uint32_t *choice)
{
    if (!field.node || find_name(field, names, choice)) {
        return true;
    }
    if (*text_of(field) == '\0') {
        return field_refuse(field, "a name");
    }
    return FAIL_FIELD(field, "%s cannot be '%.40s'; %s", field.name, field.node->text,
                      suggest(field.node->text, names).text);
}

bool field_number(struct field field, uint64_t least, uint64_t most, uint64_t *number)
{
    struct error wanted;

    if (!field.node ||
        (parse_whole(text_of(field), number) && *number >= least && *number <= most)) {
        return true;
    }
    error_set(&wanted, "a whole number from %" PRIu64 " to %" PRIu64, least, most);
    return field_refuse(field, wanted.text);
}

bool field_word(struct field field, uint32_t least, uint32_t most, uint32_t *word)
{
    uint64_t number = *word;
    const bool ok = field_number(field, least, most, &number);

    *word = (uint32_t)number;
    return ok;
}

bool field_version(struct field top, uint32_t newest, uint32_t *version)
{
    const struct node *const node = top.node;

    for (size_t child = 0; node->kind == NODE_MAPPING && child < node->children.count; child += 2) {
        const struct field field = {top.document, "version", node->children.items[child + 1]};

        if (!field_is(field_with(top, node->children.items[child]), field.name)) {
            continue;
        }
        if (!field_word(field, 1, UINT32_MAX, version)) {
            return false;
        }
        if (*version > newest) {
            return FAIL_FIELD(field,
                              "the %s has version %u, and this cclosim reads up to version %u; it "
                              "needs a newer cclosim",
                              top.document->subject, *version, newest);
        }
    }
    return true;
}

bool field_signed(struct field field, int32_t *number)
{
    if (!field.node) {
        return true;
    }
    const bool is_negative = *text_of(field) == '-';
    uint64_t size = 0;

    if (!parse_whole(text_of(field) + is_negative, &size) ||
        size > (uint64_t)INT32_MAX + is_negative) {
        return field_refuse(field, "a whole number that fits in an int32");
    }
    *number = (int32_t)(is_negative ? -(int64_t)size : (int64_t)size);
    return true;
}

bool field_real(struct field field, double *number)
{
    static const char *const words[] = {".inf", "-.inf", ".nan", NULL};
    static const double meanings[] = {INFINITY, -INFINITY, NAN};
    uint32_t word = 0;
    char *end = NULL;

    if (!field.node) {
        return true;
    }
    if (find_name(field, words, &word)) {
        *number = meanings[word];
        return true;
    }
    const char *const text = text_of(field);

    errno = 0;
    *number = strtod(text, &end);
    return (end != text && *end == '\0' && !(errno == ERANGE && isinf(*number))) ||
           field_refuse(field, "a number");
}

bool field_tag(struct field field, uint32_t *tag)
{
    uint64_t number = TAG_ANY;

    if (!field.node) {
        return true;
    }
    if (!field_is(field, "any") && (!parse_whole(text_of(field), &number) || number > TAG_ANY)) {
        return field_refuse(field, "any, or a whole number up to 0xFFFFFFFF");
    }
    *tag = (uint32_t)number;
    return true;
}

bool field_time(struct field field, picoseconds *time)
{
    struct error wanted;

    if (!field.node || parse_time(text_of(field), TYPED_CYCLE_PS, time)) {
        return true;
    }
    error_set(&wanted, "a time of up to %d s with its unit (ns, us, ms, s or cycles), as in 5us",
              MOST_TYPED_SECONDS);
    return field_refuse(field, wanted.text);
}

bool field_setting(struct field field, const char *name, struct cluster_config *config)
{
    const char *text = NULL;
    struct error cause;

    return field_text(field, &text) && (!text || settings_set(config, name, text, &cause) ||
                                        FAIL_FIELD(field, "%s", cause.text));
}
