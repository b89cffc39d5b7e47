#include "tests/support/socket_json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#include "tests/support/test.h"

yajl_val tree_parse(const char *text)
{
    char cause[256] = "";
    yajl_val tree = yajl_tree_parse(text, cause, sizeof cause);

    if (!YAJL_IS_OBJECT(tree)) {
        fail_msg("not a JSON object: %s\n%s", cause, text);
    }
    return tree;
}

bool tree_has(yajl_val object, const char *key)
{
    return yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any) != NULL;
}

yajl_val tree_member(yajl_val object, const char *key, yajl_type type)
{
    yajl_val member = yajl_tree_get(object, (const char *[]){key, NULL}, type);

    if (!member) {
        fail_msg("'%s' is missing, or has the wrong type", key);
    }
    return member;
}

int64_t tree_number(yajl_val object, const char *key)
{
    yajl_val number = tree_member(object, key, yajl_t_number);

    assert_true(YAJL_IS_INTEGER(number));
    return YAJL_GET_INTEGER(number);
}

const char *tree_string(yajl_val object, const char *key)
{
    yajl_val string = tree_member(object, key, yajl_t_string);

    return YAJL_GET_STRING(string);
}

char *bytes_to_json(const void *bytes, size_t count)
{
    char *const text = malloc(count * strlen("255,") + sizeof "[]");
    char *next = text;

    assert_non_null(text);
    *next++ = '[';
    for (size_t index = 0; index < count; index++) {
        const unsigned byte = ((const uint8_t *)bytes)[index];

        for (unsigned place = 100; place > 0; place /= 10) {
            if (byte >= place || place == 1) {
                *next++ = (char)('0' + byte / place % 10);
            }
        }
        *next++ = ',';
    }
    memcpy(next - (count > 0), "]", sizeof "]");
    return text;
}

struct byte_reader {
    uint8_t *bytes;
    size_t capacity;
    size_t count;
    bool is_in_array;
};

static int on_bracket(void *context)
{
    struct byte_reader *const reader = context;

    reader->is_in_array = !reader->is_in_array;
    return true;
}

static int on_integer(void *context, long long number)
{
    struct byte_reader *const reader = context;

    if (!reader->is_in_array) {
        return true;
    }
    if (number < 0 || number > UINT8_MAX || reader->count == reader->capacity) {
        return false;
    }
    reader->bytes[reader->count++] = (uint8_t)number;
    return true;
}

size_t bytes_from_json(const char *text, void *bytes, size_t capacity)
{
    static const yajl_callbacks callbacks = {
        .yajl_integer = on_integer, .yajl_start_array = on_bracket, .yajl_end_array = on_bracket};
    struct byte_reader reader = {.bytes = bytes, .capacity = capacity};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &reader);
    const bool is_valid =
        yajl_parse(parser, (const unsigned char *)text, strlen(text)) == yajl_status_ok &&
        yajl_complete_parse(parser) == yajl_status_ok;

    yajl_free(parser);
    if (!is_valid) {
        fail_msg("expected up to %zu bytes in: %.200s", capacity, text);
    }
    return reader.count;
}
