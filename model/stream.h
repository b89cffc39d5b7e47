/*
 * A bounded queue of 64-byte beats between two units.
 *
 * Data passes in bursts of at most 4 KiB, a beat a cycle. A writer claims room for a whole burst
 * before it starts, and the burst shows in the cycle after its last beat. A reader starts only when
 * all the beats that it wants show, and their room is free in the cycle after it has read the last.
 */
#ifndef MODEL_STREAM_H
#define MODEL_STREAM_H

#include "core/payload.h"
#include "core/util.h"
#include "model/clock.h"

enum {
    BEAT_BYTES = 64,
    BURST_BYTES = 4096,
    BURST_BEATS = BURST_BYTES / BEAT_BYTES,
};

#define STREAM_UNBOUNDED (UINT64_MAX / 2)

struct stream {
    struct payload_pools *pools;
    struct payload data; /* whole beats; a slice's stamp is the cycle from which it shows */
    uint64_t capacity;   /* in bytes */
    uint32_t leaving;    /* bytes that hold their room until `left_at` */
    cycle left_at;
    const struct unit *waiting_reader;
    const struct unit *waiting_writer;
    struct stream_path *path; /* NULL unless paths are followed; see model/path/ */
};

static inline uint32_t beats_in(uint32_t bytes)
{
    return (uint32_t)divide_up(bytes, BEAT_BYTES);
}

/* Lengths below are in bytes, and count as whole beats. A unit that is refused is woken later. */

void stream_init(struct stream *stream, struct payload_pools *pools, uint32_t beats);
void stream_clear(struct stream *stream);

bool stream_has_room(struct stream *stream, uint32_t bytes, const struct unit *writer, cycle now);

static inline void stream_push(struct stream *stream, struct payload burst, cycle ready)
{
    assert(burst.bytes % BEAT_BYTES == 0);
    for (struct slice *slice = burst.first; slice; slice = slice->next) {
        slice->stamp = ready;
    }
    payload_append(&stream->data, burst);
    unit_wake_waiting(&stream->waiting_reader, ready);
}

bool stream_has_data(struct stream *stream, uint32_t bytes, const struct unit *reader, cycle now);

/* How many beats show, up to a burst's worth. It wakes nobody. */
uint32_t stream_shown_beats(const struct stream *stream, cycle now);

/* `done` is the cycle after the reader's last beat. It takes nothing more before then. */
static inline struct payload stream_take(struct stream *stream, uint32_t bytes, cycle done)
{
    stream->leaving = beats_in(bytes) * BEAT_BYTES;
    stream->left_at = done;
    unit_wake_waiting(&stream->waiting_writer, done);
    return payload_take(stream->pools, &stream->data, stream->leaving);
}

#endif
