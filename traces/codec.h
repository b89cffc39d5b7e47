/* Events as bytes. Each is stored as its difference from the block's previous event of its kind. */
#ifndef TRACES_CODEC_H
#define TRACES_CODEC_H

#include "traces/format.h"

enum {
    /* The opening, the time, the rank, the cause, the length of the data, and the fields. */
    EVENT_MAX_BYTES_BUT_DATA = (5 + TRACE_MAX_FIELDS) * VARINT_MAX_BYTES
};

struct codec {
    struct trace_extent extent;
    struct codec_previous {
        uint64_t rank;
        event_id cause;
        uint64_t fields[TRACE_MAX_FIELDS];
    } previous[TRACE_KIND_COUNT];
};

/* `extent` is that of the blocks before this one. */
void codec_begin_block(struct codec *codec, struct trace_extent extent);

/* Returns the end of what it wrote. */
uint8_t *codec_put(struct codec *codec, uint8_t *to, const struct trace_event *event);

/* Returns false unless the event is one that trace_reader_next may give. */
bool codec_take(struct codec *codec, struct cursor *from, uint32_t ranks,
                struct trace_event *event);

#endif
