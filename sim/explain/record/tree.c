#include "sim/explain/record/tree.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/json_parse.h"

enum {
    MOST_DEPTH = 32
};

struct builder {
    yajl_val *root;
    yajl_val open[MOST_DEPTH];
    size_t depth;
    bool is_too_deep;
};

/* A list of pointers doubles whenever its length is a power of two. */
static bool make_room(void *list, size_t length)
{
    void *items = NULL;

    if (length & (length - 1)) {
        return true;
    }
    memcpy(&items, list, sizeof items);
    items = reallocarray(items, max64(2 * length, 1), sizeof(void *));
    if (items) {
        memcpy(list, &items, sizeof items);
    }
    return items != NULL;
}

/* An object has made the place when it got the key. */
static yajl_val *next_place(struct builder *builder)
{
    if (builder->depth == 0) {
        return builder->root;
    }
    yajl_val holder = builder->open[builder->depth - 1];

    if (holder->type == yajl_t_object) {
        return &holder->u.object.values[holder->u.object.len - 1];
    }
    return make_room(&holder->u.array.values, holder->u.array.len)
               ? &holder->u.array.values[holder->u.array.len++]
               : NULL;
}

static yajl_val add(struct builder *builder, yajl_type type)
{
    yajl_val *const place = next_place(builder);

    if (!place) {
        return NULL;
    }
    *place = calloc(1, sizeof **place);
    if (*place) {
        (*place)->type = type;
    }
    return *place;
}

static int on_null(void *builder)
{
    return add(builder, yajl_t_null) != NULL;
}

static int on_boolean(void *builder, int value)
{
    return add(builder, value ? yajl_t_true : yajl_t_false) != NULL;
}

static int on_number(void *builder, const char *text, size_t length)
{
    yajl_val value = add(builder, yajl_t_number);
    char *const digits = value ? strndup(text, length) : NULL;
    char *end = NULL;

    if (!digits) {
        return false;
    }
    errno = 0;
    value->u.number.r = digits;
    value->u.number.i = strtoll(digits, &end, 10);
    value->u.number.flags = errno == 0 && !*end ? YAJL_NUMBER_INT_VALID : 0;
    return true;
}

static int on_string(void *builder, const unsigned char *text, size_t length)
{
    yajl_val value = add(builder, yajl_t_string);

    if (value) {
        value->u.string = strndup((const char *)text, length);
    }
    return value && value->u.string;
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct builder *const builder = context;
    yajl_val object = builder->open[builder->depth - 1];
    const size_t index = object->u.object.len;

    if (!make_room(&object->u.object.keys, index) || !make_room(&object->u.object.values, index)) {
        return false;
    }
    object->u.object.len++;
    object->u.object.values[index] = NULL;
    object->u.object.keys[index] = strndup((const char *)text, length);
    return object->u.object.keys[index] != NULL;
}

static bool open_value(struct builder *builder, yajl_type type)
{
    builder->is_too_deep = builder->depth == MOST_DEPTH;
    yajl_val value = builder->is_too_deep ? NULL : add(builder, type);

    if (value) {
        builder->open[builder->depth++] = value;
    }
    return value != NULL;
}

static int on_object(void *builder)
{
    return open_value(builder, yajl_t_object);
}

static int on_array(void *builder)
{
    return open_value(builder, yajl_t_array);
}

static int on_close(void *builder)
{
    ((struct builder *)builder)->depth--;
    return true;
}

bool record_tree_parse(const char *text, yajl_val *root, struct error *error)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    struct builder builder = {.root = root};
    struct json_parse parse = {.callbacks = &callbacks, .context = &builder};

    *root = NULL;
    const enum json_ending ending = json_parse(&parse, text, strlen(text));

    if (ending == JSON_PARSED) {
        return true;
    }
    yajl_tree_free(*root);
    *root = NULL;
    if (builder.is_too_deep) {
        return FAIL(error, "the line is nested more than %d deep", MOST_DEPTH);
    }
    if (ending == JSON_BROKEN) {
        return FAIL(error, "each line of a record is one JSON object, and this is not (%s)",
                    parse.cause.text);
    }
    return FAIL(error, "out of memory");
}
