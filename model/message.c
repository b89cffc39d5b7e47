#include "model/message.h"

#include <assert.h>
#include <stddef.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers and elements are little-endian");

struct wire_header {
    uint32_t count;
    uint32_t tag;
    uint32_t source;
    uint32_t sequence;
    uint32_t stream;
    uint16_t session;
    uint8_t type;
    uint8_t host;
    uint64_t address;
    uint8_t zeros[32];
};

static_assert(offsetof(struct wire_header, address) == 24, "the fields have no padding");
static_assert(sizeof(struct wire_header) == HEADER_BYTES, "a header is one beat");

void header_encode(const struct header *header, uint8_t bytes[HEADER_BYTES])
{
    const struct wire_header wire = {
        .count = header->count,
        .tag = header->tag,
        .source = header->source,
        .sequence = header->sequence,
        .stream = header->stream,
        .session = (uint16_t)header->session,
        .type = (uint8_t)header->type,
        .host = header->host,
        .address = header->address,
    };

    memcpy(bytes, &wire, sizeof wire);
}

struct header header_decode(const uint8_t bytes[HEADER_BYTES])
{
    struct wire_header wire;

    memcpy(&wire, bytes, sizeof wire);
    return (struct header){
        .count = wire.count,
        .tag = wire.tag,
        .source = wire.source,
        .sequence = wire.sequence,
        .stream = wire.stream,
        .session = wire.session,
        .type = (enum message_type)wire.type,
        .host = wire.host != 0,
        .address = wire.address,
    };
}
