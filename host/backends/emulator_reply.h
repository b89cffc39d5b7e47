/* Reads the JSON with which an emulator answers a request of ACCL's protocol. */
#ifndef HOST_BACKENDS_EMULATOR_REPLY_H
#define HOST_BACKENDS_EMULATOR_REPLY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Set `wants_word`, or `bytes` and `byte_count`, if a granted request brings `rdata`. */
struct emulator_reply {
    int64_t status;
    uint32_t word;
    bool wants_word;
    bool lacks_memory; /* so it could not be read */
    uint8_t *bytes;
    size_t byte_count;
};

/* Returns false if it has no status, or has status 0 without just the `rdata` that is wanted. */
bool emulator_reply_read(const void *json, size_t length, struct emulator_reply *reply);

#endif
