#include "sim/cli/json.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "sim/cli/cli.h"
#include "sim/xml.h"

static void print(void *context, const char *text, size_t length)
{
    fwrite(text, 1, length, context);
}

/* yajl never looks at what it gets. */
static void *resize(void *context, void *block, size_t bytes)
{
    void *const resized = realloc(block, bytes);

    (void)context;
    if (!resized) {
        cli_out_of_memory();
    }
    return resized;
}

static void *allocate(void *context, size_t bytes)
{
    return resize(context, NULL, bytes);
}

static void release(void *context, void *block)
{
    (void)context;
    free(block);
}

yajl_gen json_begin_on(FILE *out)
{
    yajl_gen json = yajl_gen_alloc(&(yajl_alloc_funcs){allocate, resize, release, NULL});

    yajl_gen_config(json, yajl_gen_print_callback, print, out);
    yajl_gen_map_open(json);
    return json;
}

void json_end_on(yajl_gen json, FILE *out)
{
    yajl_gen_map_close(json);
    yajl_gen_free(json);
    fputc('\n', out);
}

static void json_key(yajl_gen json, const char *key)
{
    if (key) {
        yajl_gen_string(json, (const unsigned char *)key, strlen(key));
    }
}

void json_boolean(yajl_gen json, const char *key, bool value)
{
    json_key(json, key);
    yajl_gen_bool(json, value);
}

void json_number(yajl_gen json, const char *key, uint64_t value)
{
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, value);

    json_key(json, key);
    yajl_gen_number(json, digits, (size_t)length);
}

void json_signed(yajl_gen json, const char *key, int64_t value)
{
    json_key(json, key);
    yajl_gen_integer(json, value);
}

void json_real(yajl_gen json, const char *key, double value)
{
    const struct short_text digits = shortest_real(value);

    if (isfinite(value)) {
        json_key(json, key);
        yajl_gen_number(json, digits.text, strlen(digits.text));
    } else {
        json_string(json, key, digits.text);
    }
}

void json_null(yajl_gen json, const char *key)
{
    json_key(json, key);
    yajl_gen_null(json);
}

/* One byte that is not UTF-8, in a path or a name cut short, would spoil the whole report. */
static void write_as_ascii(yajl_gen json, const char *value)
{
    char *const copy = strdup(value);
    size_t length = 0;

    if (!copy) {
        cli_out_of_memory();
    }
    for (; copy[length]; length++) {
        if ((unsigned char)copy[length] > SCHAR_MAX) {
            copy[length] = '?';
        }
    }
    yajl_gen_string(json, (const unsigned char *)copy, length);
    free(copy);
}

void json_string(yajl_gen json, const char *key, const char *value)
{
    const size_t length = strlen(value);

    json_key(json, key);
    if (xml_is_utf8(value, length)) {
        yajl_gen_string(json, (const unsigned char *)value, length);
    } else {
        write_as_ascii(json, value);
    }
}

void json_array(yajl_gen json, const char *key)
{
    json_key(json, key);
    yajl_gen_array_open(json);
}

void json_object(yajl_gen json, const char *key)
{
    json_key(json, key);
    yajl_gen_map_open(json);
}
