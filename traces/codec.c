#include "traces/codec.h"

#include <assert.h>
#include <endian.h>
#include <string.h>

enum {
    OPENING_BYTES = 4
};

/* The bits of the mask that says which parts of an event follow. */
enum {
    HAS_TIME = 1,
    HAS_RANK = 2,
    HAS_CAUSE = 4,
    FIELD_SHIFT = 3,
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
    uint32_t mask;
};

static inline void put_change(struct encoding *encoding, uint32_t bit, uint64_t *previous,
                              uint64_t value)
{
    const uint64_t difference = value - *previous;

    if (difference != 0) {
        *previous = value;
        encoding->mask |= bit;
        encoding->end = put_varint(encoding->end, zigzag(difference));
    }
}

/* Two varints. The mask's is padded to three bytes, so that it can be filled in last. */
static void put_opening(uint8_t *to, enum trace_kind kind, uint32_t mask)
{
    static_assert(TRACE_KIND_COUNT <= 0x80 && FIELD_SHIFT + TRACE_MAX_FIELDS <= 3 * 7, "both fit");
    const uint32_t opening =
        htole32(kind | (mask & 0x7F) << 8 | (mask >> 7 & 0x7F) << 16 | mask >> 14 << 24 | 0x808000);

    memcpy(to, &opening, OPENING_BYTES);
}

uint8_t *codec_put(struct codec *codec, uint8_t *to, const struct trace_event *event)
{
    const struct trace_schema *const schema = &trace_schemas[event->kind];
    struct codec_previous *const previous = &codec->previous[event->kind];
    struct encoding encoding = {.end = to + OPENING_BYTES};

    if (event->time != codec->extent.time) {
        encoding.mask = HAS_TIME;
        encoding.end = put_varint(encoding.end, event->time - codec->extent.time);
    }
    put_change(&encoding, HAS_RANK, &previous->rank, event->rank);
    put_change(&encoding, HAS_CAUSE, &previous->cause, event->cause);
    for (uint32_t field = 0; field < schema->field_count; field++) {
        put_change(&encoding, 1U << FIELD_SHIFT << field, &previous->fields[field],
                   event->fields[field]);
    }
    put_opening(to, event->kind, encoding.mask);
    trace_extent_add(&codec->extent, event);
    if (schema->data == TRACE_NO_DATA) {
        return encoding.end;
    }
    to = put_varint(encoding.end, event->data_bytes);
    return event->data_bytes ? mempcpy(to, event->data, event->data_bytes) : to;
}

static bool is_rank_for(enum trace_kind kind, uint64_t rank, uint32_t ranks)
{
    const bool has_none = kind == TRACE_BARRIER || kind == TRACE_STALL || kind == TRACE_VERDICT;

    return has_none ? rank == NO_RANK : rank < ranks;
}

bool codec_take(struct codec *codec, struct cursor *from, uint32_t ranks, struct trace_event *event)
{
    const uint64_t kind = take_varint(from);
    const uint64_t mask = take_varint(from);

    if (kind >= TRACE_KIND_COUNT || mask >> FIELD_SHIFT >> trace_schemas[kind].field_count != 0) {
        return false;
    }
    struct codec_previous *const previous = &codec->previous[kind];
    const picoseconds time = codec->extent.time + (mask & HAS_TIME ? take_varint(from) : 0);

    if (mask & HAS_RANK) {
        previous->rank += unzigzag(take_varint(from));
    }
    if (mask & HAS_CAUSE) {
        previous->cause += unzigzag(take_varint(from));
    }
    for (uint64_t fields = mask >> FIELD_SHIFT; fields != 0; fields &= fields - 1) {
        previous->fields[__builtin_ctzll(fields)] += unzigzag(take_varint(from));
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
