/* The 64-byte header at the start of every message but a rendezvous write. */
#ifndef MODEL_MESSAGE_H
#define MODEL_MESSAGE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    HEADER_BYTES = 64,
    REMOTE_STREAM_BASE = 9, /* a header's stream field is the stream id plus this, or 0 */
};

enum message_type {
    MESSAGE_EAGER,
    MESSAGE_WRITE,
    MESSAGE_ADDRESS,
    MESSAGE_DONE,
};

struct header {
    uint32_t count; /* elements in an address message, and bytes in all others */
    uint32_t tag;
    uint32_t source; /* the sender's rank in the communicator */
    uint32_t sequence;
    uint32_t stream;
    uint32_t session; /* this card's connection to the other one; 16 bits on the wire */
    enum message_type type;
    bool host;
    uint64_t address;
};

/* How much data the message carries. */
static inline uint32_t header_data_bytes(const struct header *header)
{
    return header->type == MESSAGE_EAGER || header->type == MESSAGE_WRITE ? header->count : 0;
}

/* As in "the header's tag". NULL for a byte that no receiver looks at, or that is past the end. */
const char *header_field_at(uint64_t byte);

void header_encode(const struct header *header, uint8_t bytes[HEADER_BYTES]);
struct header header_decode(const uint8_t bytes[HEADER_BYTES]);

#endif
