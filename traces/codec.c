#include "traces/codec.h"

#include <endian.h>
#include <string.h>

/* An event opens with a word that holds its kind, and a bit for each part that follows. */
enum {
    KIND_MASK = 0xFF,
    HAS_TIME = 1 << 8,
    HAS_RANK = 1 << 9,
    HAS_CAUSE = 1 << 10,
    FIELD_SHIFT = 11,
};

/* Keeps a small step short, whether it goes up or down. */
static uint64_t zigzag(uint64_t difference)
{
    return difference << 1 ^ (0 - (difference >> 63));
}

static uint64_t unzigzag(uint64_t number)
{
    return number >> 1 ^ (0 - (number & 1));
}

void codec_begin_block(struct codec *codec, struct trace_extent extent)
{
    *codec = (struct codec){.extent = extent};
}

struct encoding {
    uint8_t *end;
    uint32_t opening;
};

static inline void put_change(struct encoding *encoding, uint32_t bit, uint64_t *previous,
                              uint64_t value)
{
    const uint64_t difference = value - *previous;

    if (difference != 0) {
        *previous = value;
        encoding->opening |= bit;
        encoding->end = put_varint(encoding->end, zigzag(difference));
    }
}

uint8_t *codec_put(struct codec *codec, uint8_t *to, const struct trace_event *event)
{
    const enum trace_kind kind = event->kind;
    const struct trace_schema *const schema = &trace_schemas[kind];
    struct codec_previous *const previous = &codec->previous[kind];
    struct encoding encoding = {.end = to + sizeof encoding.opening, .opening = kind};

    if (event->time != codec->extent.time) {
        encoding.opening |= HAS_TIME;
        encoding.end = put_varint(encoding.end, event->time - codec->extent.time);
    }
    put_change(&encoding, HAS_RANK, &previous->rank, event->rank);
    put_change(&encoding, HAS_CAUSE, &previous->cause, event->cause);
    for (uint32_t field = 0; field < schema->field_count; field++) {
        put_change(&encoding, 1U << FIELD_SHIFT << field, &previous->fields[field],
                   event->fields[field]);
    }
    encoding.opening = htole32(encoding.opening);
    memcpy(to, &encoding.opening, sizeof encoding.opening);
    trace_extent_add(&codec->extent, event);
    if (schema->data == TRACE_NO_DATA) {
        return encoding.end;
    }
    to = put_varint(encoding.end, event->data_bytes);
    return event->data_bytes ? mempcpy(to, event->data, event->data_bytes) : to;
}

static uint32_t take_opening(struct cursor *from)
{
    uint32_t opening = 0;
    const uint8_t *const bytes = take_bytes(from, sizeof opening);

    if (!from->failed) {
        memcpy(&opening, bytes, sizeof opening);
    }
    return le32toh(opening);
}

static bool is_rank_for(enum trace_kind kind, uint64_t rank, uint32_t ranks)
{
    const bool has_none = kind == TRACE_BARRIER || kind == TRACE_STALL || kind == TRACE_VERDICT;

    return has_none ? rank == NO_RANK : rank < ranks;
}

bool codec_take(struct codec *codec, struct cursor *from, uint32_t ranks, struct trace_event *event)
{
    const uint32_t opening = take_opening(from);
    const uint32_t kind = opening & KIND_MASK;

    if (kind >= TRACE_KIND_COUNT ||
        opening >> FIELD_SHIFT >> trace_schemas[kind].field_count != 0) {
        return false;
    }
    struct codec_previous *const previous = &codec->previous[kind];
    const picoseconds time = codec->extent.time + (opening & HAS_TIME ? take_varint(from) : 0);

    if (opening & HAS_RANK) {
        previous->rank += unzigzag(take_varint(from));
    }
    if (opening & HAS_CAUSE) {
        previous->cause += unzigzag(take_varint(from));
    }
    for (uint32_t fields = opening >> FIELD_SHIFT; fields != 0; fields &= fields - 1) {
        previous->fields[__builtin_ctz(fields)] += unzigzag(take_varint(from));
    }
    const uint64_t data_bytes = trace_schemas[kind].data != TRACE_NO_DATA ? take_varint(from) : 0;

    event->id = codec->extent.events + 1;
    event->cause = previous->cause;
    event->time = time;
    event->rank = (uint32_t)previous->rank;
    event->kind = (enum trace_kind)kind;
    event->data = take_bytes(from, data_bytes);
    event->data_bytes = (uint32_t)data_bytes;
    memcpy(event->fields, previous->fields, sizeof event->fields);
    if (from->failed || data_bytes > TRACE_MAX_DATA_BYTES || time < codec->extent.time ||
        event->cause >= event->id || !is_rank_for(event->kind, previous->rank, ranks)) {
        return false;
    }
    trace_extent_add(&codec->extent, event);
    return true;
}
