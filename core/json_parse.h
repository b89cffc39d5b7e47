/* yajl's parser, which by itself crashes when it gets no memory. Its CMake target is `json`. */
#ifndef CORE_JSON_PARSE_H
#define CORE_JSON_PARSE_H

#include <yajl/yajl_parse.h>

#include "core/error.h"

enum json_ending {
    JSON_PARSED,
    JSON_STOPPED, /* by a callback */
    JSON_BROKEN,
    JSON_OUT_OF_MEMORY,
};

struct json_parse {
    const yajl_callbacks *callbacks;
    void *context;
    bool takes_any_bytes; /* in strings, which otherwise must be UTF-8 */

    yajl_handle parser; /* for the callbacks */
    size_t offset;      /* where it ended */
    struct error cause; /* if it is broken */
};

/* The caller fills in the first group of fields. */
enum json_ending json_parse(struct json_parse *parse, const void *text, size_t length);

#endif
