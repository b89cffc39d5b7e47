/* JSON output. A NULL key means that the value is an element of an array. */
#ifndef SIM_CLI_JSON_H
#define SIM_CLI_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <yajl/yajl_gen.h>

/* Opens the document's object. */
yajl_gen json_begin_on(FILE *out);

/* Closes it, and ends the line. */
void json_end_on(yajl_gen json, FILE *out);

static inline yajl_gen json_begin(void)
{
    return json_begin_on(stdout);
}

static inline void json_end(yajl_gen json)
{
    json_end_on(json, stdout);
}

void json_boolean(yajl_gen json, const char *key, bool value);
void json_number(yajl_gen json, const char *key, uint64_t value);
void json_signed(yajl_gen json, const char *key, int64_t value);
void json_null(yajl_gen json, const char *key);
void json_string(yajl_gen json, const char *key, const char *value);

/* JSON has no numbers for them, so infinities and NaNs become the strings "inf", "-inf", "nan". */
void json_real(yajl_gen json, const char *key, double value);

/* Close these with yajl_gen_array_close and yajl_gen_map_close. */
void json_array(yajl_gen json, const char *key);
void json_object(yajl_gen json, const char *key);

#endif
