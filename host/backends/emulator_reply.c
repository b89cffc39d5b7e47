#include "host/backends/emulator_reply.h"

#include <string.h>

#include "core/json_parse.h"

enum reply_key {
    KEY_OTHER,
    KEY_STATUS,
    KEY_RDATA,
};

struct parsing {
    struct emulator_reply *reply;
    size_t depth;
    size_t numbers; /* of `rdata` */
    enum reply_key key;
    bool has_status;
    bool has_bad_data;
};

static int take_other(void *context)
{
    struct parsing *const parsing = context;

    parsing->has_bad_data |= parsing->key == KEY_RDATA;
    return parsing->key != KEY_STATUS;
}

static int take_boolean(void *context, int value)
{
    (void)value;
    return take_other(context);
}

static int take_fraction(void *context, double value)
{
    (void)value;
    return take_other(context);
}

static int take_string(void *context, const unsigned char *text, size_t length)
{
    (void)text;
    (void)length;
    return take_other(context);
}

/* ACCL's emulator gives bytes as signed numbers. */
static void take_data(struct parsing *parsing, long long number)
{
    struct emulator_reply *const reply = parsing->reply;

    if (parsing->depth == 1 && reply->wants_word && number >= INT32_MIN && number <= UINT32_MAX) {
        reply->word = (uint32_t)number;
    } else if (parsing->depth == 2 && parsing->numbers < reply->byte_count && number >= INT8_MIN &&
               number <= UINT8_MAX) {
        reply->bytes[parsing->numbers] = (uint8_t)number;
    } else {
        parsing->has_bad_data = true;
    }
    parsing->numbers++;
}

static int take_number(void *context, long long number)
{
    struct parsing *const parsing = context;

    if (parsing->key == KEY_STATUS) {
        parsing->has_status = true;
        parsing->reply->status = number;
    } else if (parsing->key == KEY_RDATA) {
        take_data(parsing, number);
    }
    return true;
}

static int take_key(void *context, const unsigned char *text, size_t length)
{
    static const char *const names[] = {[KEY_STATUS] = "status", [KEY_RDATA] = "rdata"};
    struct parsing *const parsing = context;

    if (parsing->depth > 1) {
        return true;
    }
    parsing->key = KEY_OTHER;
    for (enum reply_key key = KEY_STATUS; key <= KEY_RDATA; key++) {
        if (length == strlen(names[key]) && memcmp(text, names[key], length) == 0) {
            parsing->key = key;
        }
    }
    return true;
}

static int open_object(void *context)
{
    struct parsing *const parsing = context;

    parsing->depth++;
    return take_other(parsing);
}

static int open_array(void *context)
{
    struct parsing *const parsing = context;

    return ++parsing->depth > 1 && parsing->key != KEY_STATUS;
}

static int close_either(void *context)
{
    struct parsing *const parsing = context;

    parsing->depth--;
    return true;
}

static bool has_wanted_data(const struct parsing *parsing)
{
    const struct emulator_reply *const reply = parsing->reply;
    const size_t wanted = reply->wants_word ? 1 : reply->byte_count;

    return wanted == 0 || (parsing->numbers == wanted && !parsing->has_bad_data);
}

bool emulator_reply_read(const void *json, size_t length, struct emulator_reply *reply)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = take_other,
        .yajl_boolean = take_boolean,
        .yajl_integer = take_number,
        .yajl_double = take_fraction,
        .yajl_string = take_string,
        .yajl_start_map = open_object,
        .yajl_map_key = take_key,
        .yajl_end_map = close_either,
        .yajl_start_array = open_array,
        .yajl_end_array = close_either,
    };
    struct parsing parsing = {.reply = reply};
    struct json_parse parse = {.callbacks = &callbacks, .context = &parsing};
    const enum json_ending ending = json_parse(&parse, json, length);

    reply->lacks_memory = ending == JSON_OUT_OF_MEMORY;
    return ending == JSON_PARSED && parsing.has_status &&
           (reply->status != 0 || has_wanted_data(&parsing));
}
