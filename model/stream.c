#include "model/stream.h"

void stream_init(struct stream *stream, struct payload_pools *pools, uint32_t beats)
{
    *stream = (struct stream){.pools = pools, .capacity = (uint64_t)beats * BEAT_BYTES};
}

void stream_clear(struct stream *stream)
{
    payload_clear(stream->pools, &stream->data);
    stream->leaving = 0;
}

bool stream_has_room(struct stream *stream, uint32_t bytes, const struct unit *writer, cycle now)
{
    const uint64_t needed = stream->data.bytes + round_up(bytes, BEAT_BYTES);

    if (needed > stream->capacity) {
        stream->waiting_writer = writer;
        return false;
    }
    return needed + stream->leaving <= stream->capacity ||
           unit_reached(writer, stream->left_at, now);
}

bool stream_has_data(struct stream *stream, uint32_t bytes, const struct unit *reader, cycle now)
{
    if (bytes == 0) {
        return true;
    }
    if (stream->data.bytes < bytes) {
        stream->waiting_reader = reader;
        return false;
    }
    const struct slice *slice = stream->data.first;

    for (; slice->bytes < bytes; slice = slice->next) {
        bytes -= slice->bytes;
    }
    return unit_reached(reader, slice->stamp, now);
}

uint32_t stream_shown_beats(const struct stream *stream, cycle now)
{
    uint64_t bytes = 0;

    for (const struct slice *slice = stream->data.first;
         slice && slice->stamp <= now && bytes < BURST_BYTES; slice = slice->next) {
        bytes += slice->bytes;
    }
    return clip(bytes, BURST_BYTES) / BEAT_BYTES;
}
