/* A JSON document as a tree whose values know their lines, which yajl's own tree does not. */
#ifndef SIM_ALGORITHM_SOLVER_JSON_TREE_H
#define SIM_ALGORITHM_SOLVER_JSON_TREE_H

#include "sim/algorithm/source.h"

enum json_type {
    JSON_NULL,
    JSON_WHOLE, /* from 0 to UINT32_MAX */
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT, /* holds keys and values in turn */
    JSON_OTHER,
};

/* What a value holds follows it directly. */
struct json_value {
    enum json_type type;
    uint32_t line;
    uint32_t span;   /* how many values it takes up, with all that it holds */
    uint32_t number; /* its value, how many it holds, or where its text starts */
};

struct json_tree {
    const struct algorithm_source *source;
    ARRAY_OF(struct json_value) values; /* the first is the root */
    ARRAY_OF(char) texts;
};

/* Destroy it also after a failure. */
bool json_tree_parse(struct json_tree *tree, const struct algorithm_source *source);
void json_tree_destroy(struct json_tree *tree);

static inline const struct json_value *json_next(const struct json_value *value)
{
    return value + value->span;
}

#define FOR_EACH_ELEMENT(element, array)                                                           \
    for (const struct json_value *(element) = (array) + 1; (element) < json_next(array);           \
         (element) = json_next(element))

static inline const char *json_text(const struct json_tree *tree, const struct json_value *string)
{
    return tree->texts.items + string->number;
}

/* NULL if it is absent, or if `object` is none. */
const struct json_value *json_find(const struct json_tree *tree, const struct json_value *object,
                                   const char *key);

/* The same, but refuses the file if the member is absent or of another type. Passes NULL on. */
const struct json_value *json_require(const struct json_tree *tree, const struct json_value *object,
                                      const char *key, enum json_type type);

#endif
