#include "model/message.h"

#include <assert.h>
#include <stddef.h>
#include <string.h>

#include "core/util.h"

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

const char *header_field_at(uint64_t byte)
{
    static const struct {
        size_t end;
        const char *name;
    } fields[] = {
        {offsetof(struct wire_header, tag), "the header's count"},
        {offsetof(struct wire_header, source), "the header's tag"},
        {offsetof(struct wire_header, sequence), "the header's source rank"},
        {offsetof(struct wire_header, stream), "the header's sequence number"},
        {offsetof(struct wire_header, session), "the header's stream"},
        {offsetof(struct wire_header, type), NULL},
        {offsetof(struct wire_header, host), "the header's type"},
        {offsetof(struct wire_header, address), "the header's host flag"},
        {offsetof(struct wire_header, zeros), "the header's address"},
    };

    for (size_t index = 0; index < ARRAY_LENGTH(fields); index++) {
        if (byte < fields[index].end) {
            return fields[index].name;
        }
    }
    return NULL;
}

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
