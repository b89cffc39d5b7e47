#include "core/json_tree.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "core/json_parse.h"
#include "core/text.h"

struct builder {
    struct json_tree *tree;
    const char *text;
    struct json_rules rules;
    struct error *cause;
    struct json_parse parse;
    size_t counted_bytes;
    uint32_t line;
    uint32_t open[JSON_MOST_DEPTH];
    uint32_t depth;
};

static uint32_t line_at(struct builder *builder, size_t offset)
{
    for (; builder->counted_bytes < offset; builder->counted_bytes++) {
        builder->line += builder->text[builder->counted_bytes] == '\n';
    }
    return builder->line;
}

static bool add_value(struct builder *builder, enum json_type type, uint32_t number)
{
    struct json_tree *const tree = builder->tree;
    const uint32_t line = line_at(builder, yajl_get_bytes_consumed(builder->parse.parser));

    if (tree->values.count == builder->rules.most_values) {
        return FAIL(builder->cause, "the values pass the limit of %s",
                    grouped(builder->rules.most_values).text);
    }
    if (builder->depth > 0) {
        tree->values.items[builder->open[builder->depth - 1]].number++;
    }
    return ARRAY_ADD(&tree->values, (struct json_value){type, line, 1, number}) ||
           FAIL(builder->cause, "out of memory");
}

static bool add_text(struct builder *builder, enum json_type type, const void *text, size_t length)
{
    struct json_tree *const tree = builder->tree;
    const size_t start = tree->texts.count;

    if (!array_reserve(&tree->texts.items, &tree->texts.capacity, start + length + 1, 1)) {
        return FAIL(builder->cause, "out of memory");
    }
    memcpy(tree->texts.items + start, text, length);
    tree->texts.items[start + length] = '\0';
    tree->texts.count += length + 1;
    return add_value(builder, type, (uint32_t)start);
}

static int on_null(void *context)
{
    return add_value(context, JSON_NULL, 0);
}

static int on_boolean(void *context, int value)
{
    return add_value(context, JSON_BOOLEAN, (uint32_t)value);
}

static int on_number(void *context, const char *digits, size_t length)
{
    uint64_t number = 0;

    for (size_t index = 0; index < length; index++) {
        number = 10 * number + (uint64_t)(digits[index] - '0');
        if (digits[index] < '0' || digits[index] > '9' || number > UINT32_MAX) {
            return add_text(context, JSON_NUMBER, digits, length);
        }
    }
    return add_value(context, JSON_WHOLE, (uint32_t)number);
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return add_text(context, JSON_STRING, text, length);
}

static bool open_value(struct builder *builder, enum json_type type)
{
    if (!add_value(builder, type, 0)) {
        return false;
    }
    if (builder->depth == builder->rules.most_depth) {
        return FAIL(builder->cause, "values are nested more than %u deep", builder->depth);
    }
    builder->open[builder->depth++] = (uint32_t)builder->tree->values.count - 1;
    return true;
}

static int on_object(void *context)
{
    return open_value(context, JSON_OBJECT);
}

static int on_array(void *context)
{
    return open_value(context, JSON_ARRAY);
}

static int on_close(void *context)
{
    struct builder *const builder = context;
    const uint32_t index = builder->open[--builder->depth];

    builder->tree->values.items[index].span = (uint32_t)builder->tree->values.count - index;
    return true;
}

bool json_tree_parse(struct json_tree *tree, const char *text, size_t length,
                     struct json_rules rules, struct json_refusal *refusal)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_string,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    struct builder builder = {tree, text, rules, &refusal->cause, .line = 1};

    assert(rules.most_depth <= JSON_MOST_DEPTH && length < INT32_MAX);
    *tree = (struct json_tree){0};
    builder.parse =
        (struct json_parse){&callbacks, &builder, .takes_any_bytes = rules.takes_any_bytes};
    const enum json_ending ending = json_parse(&builder.parse, text, length);

    refusal->is_broken = ending == JSON_BROKEN;
    refusal->line = refusal->is_broken ? line_at(&builder, builder.parse.offset) : builder.line;
    if (refusal->is_broken) {
        refusal->cause = builder.parse.cause;
    } else if (ending == JSON_OUT_OF_MEMORY) {
        error_set(&refusal->cause, "out of memory");
    }
    return ending == JSON_PARSED;
}

void json_tree_destroy(struct json_tree *tree)
{
    free(tree->values.items);
    free(tree->texts.items);
}

uint32_t json_look_up(const struct json_tree *tree, const struct json_value *object,
                      const char *key, const struct json_value **member)
{
    uint32_t count = 0;

    if (object->type != JSON_OBJECT) {
        return 0;
    }
    for (const struct json_value *name = object + 1; name < json_next(object);
         name = json_next(name + 1)) {
        if (strcmp(json_text(tree, name), key) == 0) {
            *member = name + 1;
            count++;
        }
    }
    return count;
}
