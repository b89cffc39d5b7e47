/*
 * A JSON document as a tree whose values know their lines. yajl's own tree does not; it also
 * recurses without a limit, and checks no allocation. Its CMake target is `json`.
 */
#ifndef CORE_JSON_TREE_H
#define CORE_JSON_TREE_H

#include "core/array.h"
#include "core/error.h"

enum {
    JSON_MOST_DEPTH = 32
};

enum json_type {
    JSON_NULL,
    JSON_WHOLE, /* from 0 to UINT32_MAX, in digits alone */
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT, /* holds keys and values in turn */
    JSON_BOOLEAN,
    JSON_NUMBER, /* any other, which is kept as its text */
};

/* What a value holds follows it directly. */
struct json_value {
    enum json_type type;
    uint32_t line;
    uint32_t span;   /* how many values it takes up, with all that it holds */
    uint32_t number; /* its value, how many it holds, or where its text starts */
};

struct json_tree {
    ARRAY_OF(struct json_value) values; /* the first is the root */
    ARRAY_OF(char) texts;
};

struct json_rules {
    uint32_t most_depth; /* up to JSON_MOST_DEPTH */
    uint32_t most_values;
    bool takes_any_bytes; /* in strings, which otherwise must be UTF-8 */
};

struct json_refusal {
    uint32_t line;
    bool is_broken; /* as JSON; otherwise it is past a limit, or memory has run out */
    struct error cause;
};

/* The text must be shorter than 2 GiB. Destroy the tree also after a failure. */
bool json_tree_parse(struct json_tree *tree, const char *text, size_t length,
                     struct json_rules rules, struct json_refusal *refusal);
void json_tree_destroy(struct json_tree *tree);

static inline const struct json_value *json_root(const struct json_tree *tree)
{
    return tree->values.items;
}

static inline const struct json_value *json_next(const struct json_value *value)
{
    return value + value->span;
}

#define FOR_EACH_ELEMENT(element, array)                                                           \
    for (const struct json_value *(element) = (array) + 1; (element) < json_next(array);           \
         (element) = json_next(element))

/* Of a JSON_STRING or a JSON_NUMBER. */
static inline const char *json_text(const struct json_tree *tree, const struct json_value *value)
{
    return tree->texts.items + value->number;
}

/* How often the object has the key. If at all, `member` is then its last value. */
uint32_t json_look_up(const struct json_tree *tree, const struct json_value *object,
                      const char *key, const struct json_value **member);

#endif
