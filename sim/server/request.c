#include "sim/server/request.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/json_parse.h"

static const char *const key_names[KEY_UNKNOWN] = {
    [KEY_TYPE] = "type",
    [KEY_ADDR] = "addr",
    [KEY_LEN] = "len",
    [KEY_HOST] = "host",
    [KEY_WDATA] = "wdata",
    [KEY_CTRL_ID] = "ctrl_id",
    [KEY_SCENARIO] = "scenario",
    [KEY_COUNT] = "count",
    [KEY_COMM] = "comm",
    [KEY_ROOT_SRC_DST] = "root_src_dst",
    [KEY_FUNCTION] = "function",
    [KEY_TAG] = "tag",
    [KEY_ARITHCFG] = "arithcfg",
    [KEY_COMPRESSION_FLAGS] = "compression_flags",
    [KEY_STREAM_FLAGS] = "stream_flags",
    [KEY_ADDR_0] = "addr_0",
    [KEY_ADDR_1] = "addr_1",
    [KEY_ADDR_2] = "addr_2",
    [KEY_DATA] = "data",
};

struct parser {
    struct request *request;
    struct error *error;
    const char *json;
    size_t json_length;
    struct json_parse parse;
    enum request_key bytes_key;
    uint32_t depth;
    enum request_key key;
    bool in_bytes;
};

static bool refuse_for_memory(const struct parser *parser)
{
    return FAIL(parser->error, "the server has no memory for this request");
}

static bool refuse_byte_count(const struct parser *parser)
{
    return FAIL(parser->error, "the request has over %" PRIu64 " bytes", REQUEST_MAX_BYTES);
}

/* Whatever is not a number or bytes spoils the key that it is under. */
static int on_other(void *context)
{
    struct parser *const parser = context;

    if (parser->depth == 0) {
        return FAIL(parser->error, "the request is not a JSON object");
    }
    parser->request->kinds[parser->key] = VALUE_OTHER;
    parser->in_bytes = false;
    return true;
}

static bool holds_bytes(const struct parser *parser)
{
    return parser->depth == 1 && parser->key == parser->bytes_key;
}

static int on_null(void *context)
{
    struct parser *const parser = context;

    if (!holds_bytes(parser)) {
        return on_other(parser);
    }
    parser->request->kinds[parser->key] = VALUE_BYTES;
    parser->request->byte_count = 0;
    return true;
}

static int set_number(struct parser *parser, uint64_t number)
{
    if (parser->depth != 1) {
        return on_other(parser);
    }
    parser->request->kinds[parser->key] = VALUE_NUMBER;
    parser->request->numbers[parser->key] = number;
    return true;
}

static int on_boolean(void *context, int value)
{
    return set_number(context, value != 0);
}

static bool read_digits(const char *text, size_t length, uint64_t *number)
{
    *number = 0;
    for (size_t index = 0; index < length; index++) {
        const unsigned digit = (unsigned)(text[index] - '0');

        if (digit > 9 || __builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, digit, number)) {
            return false;
        }
    }
    return true;
}

static int on_number(void *context, const char *text, size_t length)
{
    struct parser *const parser = context;
    struct request *const request = parser->request;
    const bool is_negative = text[0] == '-';
    uint64_t magnitude = 0;

    if (!read_digits(text + is_negative, length - is_negative, &magnitude)) {
        return on_other(parser);
    }
    if (!parser->in_bytes) {
        return is_negative ? on_other(parser) : set_number(parser, magnitude);
    }
    if (magnitude > (is_negative ? 128 : UINT8_MAX)) {
        return on_other(parser);
    }
    if (request->byte_count == REQUEST_MAX_BYTES) {
        return refuse_byte_count(parser);
    }
    request->bytes[request->byte_count++] = (uint8_t)(is_negative ? 0 - magnitude : magnitude);
    return true;
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    (void)text;
    (void)length;
    return on_other(context);
}

static int descend(struct parser *parser)
{
    return ++parser->depth <= REQUEST_MAX_NESTING ||
           FAIL(parser->error, "the request is nested over %d deep", REQUEST_MAX_NESTING);
}

static int on_start_map(void *context)
{
    struct parser *const parser = context;

    return (parser->depth == 0 || on_other(parser)) && descend(parser);
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct parser *const parser = context;

    if (parser->depth > 1) {
        return true;
    }
    for (parser->key = KEY_TYPE; parser->key < KEY_UNKNOWN; parser->key++) {
        const char *const name = key_names[parser->key];

        if (strlen(name) == length && memcmp(name, text, length) == 0) {
            break;
        }
    }
    return true;
}

/* To parse the array that has just begun would keep all other clients waiting for seconds. */
static bool has_too_many_commas(const struct parser *parser)
{
    const size_t position = yajl_get_bytes_consumed(parser->parse.parser);
    const char *const start = parser->json + position;
    const char *const end = memchr(start, ']', parser->json_length - position);
    const size_t length = end ? (size_t)(end - start) : 0;
    size_t commas = 0;

    if (length / 2 < REQUEST_MAX_BYTES) {
        return false;
    }
    for (size_t index = 0; index < length; index++) {
        commas += start[index] == ',';
    }
    return commas >= REQUEST_MAX_BYTES;
}

static int on_start_array(void *context)
{
    struct parser *const parser = context;
    struct request *const request = parser->request;

    if (!holds_bytes(parser)) {
        return on_other(parser) && descend(parser);
    }
    if (has_too_many_commas(parser)) {
        return refuse_byte_count(parser);
    }
    /* Each byte takes at least two characters. */
    if (!request->bytes) {
        request->bytes = malloc(min64(parser->json_length / 2 + 1, REQUEST_MAX_BYTES));
    }
    if (!request->bytes) {
        return refuse_for_memory(parser);
    }
    request->kinds[parser->key] = VALUE_BYTES;
    request->byte_count = 0;
    parser->in_bytes = true;
    return descend(parser);
}

static int on_end(void *context)
{
    struct parser *const parser = context;

    parser->depth--;
    parser->in_bytes = false;
    return true;
}

bool request_parse(const void *json, size_t length, enum request_key bytes_key,
                   struct request *request, struct error *error)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_start_map,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_start_array,
        .yajl_end_array = on_end,
    };
    struct parser parser = {request, error, json, length, .bytes_key = bytes_key};

    *request = (struct request){0};
    parser.parse = (struct json_parse){.callbacks = &callbacks, .context = &parser};
    const enum json_ending ending = json_parse(&parser.parse, json, length);

    if (ending == JSON_BROKEN) {
        return FAIL(error, "the request is not valid JSON, at byte %zu", parser.parse.offset);
    }
    return ending == JSON_OUT_OF_MEMORY ? refuse_for_memory(&parser) : ending == JSON_PARSED;
}

void request_destroy(struct request *request)
{
    free(request->bytes);
}

static bool is_present(const struct request *request, enum request_key key, struct error *error)
{
    return request->kinds[key] != VALUE_ABSENT || FAIL(error, "'%s' is missing", key_names[key]);
}

bool request_number(const struct request *request, enum request_key key, uint64_t most,
                    uint64_t *value, struct error *error)
{
    if (!is_present(request, key, error)) {
        return false;
    }
    if (request->kinds[key] != VALUE_NUMBER || request->numbers[key] > most) {
        return FAIL(error, "'%s' must be a whole number from 0 to %" PRIu64, key_names[key], most);
    }
    *value = request->numbers[key];
    return true;
}

bool request_word(const struct request *request, enum request_key key, uint32_t *value,
                  struct error *error)
{
    uint64_t number = 0;
    const bool ok = request_number(request, key, UINT32_MAX, &number, error);

    *value = (uint32_t)number;
    return ok;
}

bool request_has_bytes(const struct request *request, enum request_key key, struct error *error)
{
    return is_present(request, key, error) &&
           (request->kinds[key] == VALUE_BYTES ||
            FAIL(error, "'%s' must be an array of numbers from -128 to 255", key_names[key]));
}
