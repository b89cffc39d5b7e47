#include "sim/algorithm/solver/json_tree.h"

#include <stdlib.h>
#include <string.h>

#include "core/json_parse.h"
#include "core/text.h"
#include "sim/algorithm/limits.h"

enum {
    MOST_DEPTH = 16
};

struct builder {
    struct json_tree *tree;
    struct json_parse parse;
    size_t counted_bytes;
    uint32_t line;
    uint32_t open[MOST_DEPTH];
    uint32_t depth;
};

static uint32_t line_at(struct builder *builder, size_t offset)
{
    for (; builder->counted_bytes < offset; builder->counted_bytes++) {
        builder->line += builder->tree->source->text[builder->counted_bytes] == '\n';
    }
    return builder->line;
}

static bool add_value(struct builder *builder, enum json_type type, uint32_t number)
{
    struct json_tree *const tree = builder->tree;
    const uint32_t line = line_at(builder, yajl_get_bytes_consumed(builder->parse.parser));

    if (tree->values.count == MOST_JSON_VALUES) {
        return REFUSE(tree->source, line, "the file has more than the limit of %s values",
                      grouped(MOST_JSON_VALUES).text);
    }
    if (builder->depth > 0) {
        tree->values.items[builder->open[builder->depth - 1]].number++;
    }
    return ARRAY_ADD(&tree->values, (struct json_value){type, line, 1, number}) ||
           REFUSE(tree->source, line, "out of memory");
}

static int on_null(void *context)
{
    return add_value(context, JSON_NULL, 0);
}

static int on_boolean(void *context, int value)
{
    return add_value(context, JSON_OTHER, (uint32_t)value);
}

static int on_number(void *context, const char *digits, size_t length)
{
    uint64_t number = 0;

    for (size_t index = 0; index < length; index++) {
        number = 10 * number + (uint64_t)(digits[index] - '0');
        if (digits[index] < '0' || digits[index] > '9' || number > UINT32_MAX) {
            return add_value(context, JSON_OTHER, 0);
        }
    }
    return add_value(context, JSON_WHOLE, (uint32_t)number);
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    struct builder *const builder = context;
    struct json_tree *const tree = builder->tree;
    const size_t start = tree->texts.count;

    if (!array_reserve(&tree->texts.items, &tree->texts.capacity, start + length + 1, 1)) {
        return REFUSE(tree->source, builder->line, "out of memory");
    }
    memcpy(tree->texts.items + start, text, length);
    tree->texts.items[start + length] = '\0';
    tree->texts.count += length + 1;
    return add_value(builder, JSON_STRING, (uint32_t)start);
}

static bool open_value(struct builder *builder, enum json_type type)
{
    if (!add_value(builder, type, 0)) {
        return false;
    }
    if (builder->depth == MOST_DEPTH) {
        return REFUSE(builder->tree->source, builder->line, "values are nested more than %d deep",
                      MOST_DEPTH);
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

bool json_tree_parse(struct json_tree *tree, const struct algorithm_source *source)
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
    struct builder builder = {tree, .line = 1};

    *tree = (struct json_tree){.source = source};
    builder.parse = (struct json_parse){&callbacks, &builder, .takes_any_bytes = true};
    const enum json_ending ending = json_parse(&builder.parse, source->text, source->length);

    if (ending == JSON_BROKEN) {
        return REFUSE(source, line_at(&builder, builder.parse.offset), "broken JSON: %s",
                      builder.parse.cause.text);
    }
    return ending == JSON_OUT_OF_MEMORY ? REFUSE(source, builder.line, "out of memory")
                                        : ending == JSON_PARSED;
}

void json_tree_destroy(struct json_tree *tree)
{
    free(tree->values.items);
    free(tree->texts.items);
}

/* Of several with one key the last counts, as for the solver's own reader. */
const struct json_value *json_find(const struct json_tree *tree, const struct json_value *object,
                                   const char *key)
{
    const struct json_value *found = NULL;

    if (object->type != JSON_OBJECT) {
        return NULL;
    }
    for (const struct json_value *name = object + 1; name < json_next(object);
         name = json_next(name + 1)) {
        if (strcmp(json_text(tree, name), key) == 0) {
            found = name + 1;
        }
    }
    return found;
}

const struct json_value *json_require(const struct json_tree *tree, const struct json_value *object,
                                      const char *key, enum json_type type)
{
    static const char *const type_words[JSON_OTHER] = {
        [JSON_NULL] = "null",
        [JSON_WHOLE] = "a whole number from 0 to 4294967295, in digits alone",
        [JSON_STRING] = "a string",
        [JSON_ARRAY] = "a list",
        [JSON_OBJECT] = "an object",
    };
    const struct json_value *const member = object ? json_find(tree, object, key) : NULL;

    if (member && member->type == type) {
        return member;
    }
    if (member) {
        source_complain(tree->source, member->line, "\"%s\" must be %s", key, type_words[type]);
    } else if (object) {
        source_complain(tree->source, object->line,
                        "expected an object with \"%s\", as MSCCL's solver writes it", key);
    }
    return NULL;
}
