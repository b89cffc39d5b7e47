/* Reads the JSON of ACCL's socket protocol: a flat object of whole numbers and one byte array. */
#ifndef SIM_SERVER_REQUEST_H
#define SIM_SERVER_REQUEST_H

#include <stddef.h>

#include "core/error.h"

/* The most bytes that one request may read or write. */
#define REQUEST_MAX_BYTES (256 * MIB)

/* Room for so many even as indented JSON. */
#define REQUEST_MAX_LENGTH (8 * REQUEST_MAX_BYTES)

enum {
    REQUEST_MAX_NESTING = 32
};

enum request_key {
    KEY_TYPE,
    KEY_ADDR,
    KEY_LEN,
    KEY_HOST,
    KEY_WDATA,
    KEY_CTRL_ID,
    KEY_SCENARIO,
    KEY_COUNT,
    KEY_COMM,
    KEY_ROOT_SRC_DST,
    KEY_FUNCTION,
    KEY_TAG,
    KEY_ARITHCFG,
    KEY_COMPRESSION_FLAGS,
    KEY_STREAM_FLAGS,
    KEY_ADDR_0,
    KEY_ADDR_1,
    KEY_ADDR_2,
    KEY_DATA,
    KEY_UNKNOWN,
};

enum value_kind {
    VALUE_ABSENT,
    VALUE_NUMBER, /* a whole number from 0 to 2^64 - 1, or a boolean */
    VALUE_BYTES,  /* an array of numbers from -128 to 255, or null for none */
    VALUE_OTHER,
};

struct request {
    enum value_kind kinds[KEY_UNKNOWN + 1];
    uint64_t numbers[KEY_UNKNOWN + 1];
    uint8_t *bytes;
    size_t byte_count;
};

/*
 * Only `bytes_key` may hold bytes, and unknown keys are skipped. Whether or not it succeeds, end
 * with request_destroy.
 */
bool request_parse(const void *json, size_t length, enum request_key bytes_key,
                   struct request *request, struct error *error);
void request_destroy(struct request *request);

/* Errors name the key, and quote nothing of the request. */
bool request_number(const struct request *request, enum request_key key, uint64_t most,
                    uint64_t *value, struct error *error);
bool request_word(const struct request *request, enum request_key key, uint32_t *value,
                  struct error *error);
bool request_has_bytes(const struct request *request, enum request_key key, struct error *error);

#endif
