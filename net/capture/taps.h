/*
 * Tells a packet that was sent again from one that was captured again, at a second place.
 *
 * A resend passes the same places as the first sending. So a repeat counts only if one place has
 * seen more repeats than have been counted so far.
 */
#ifndef NET_CAPTURE_TAPS_H
#define NET_CAPTURE_TAPS_H

#include "core/array.h"
#include "net/capture/decode.h"

/* Packets whose numbers rise together. */
enum series {
    SERIES_REQUESTS,
    SERIES_READ_RESPONSES,
    SERIES_ACKS,
    SERIES_NAKS,
    SERIES_CNPS,
    SERIES_COUNT,
};

struct series_progress {
    bool has_begun;
    uint32_t highest;
    uint64_t repeats;
};

struct capture_tap {
    uint64_t hash;
    struct series_progress series[SERIES_COUNT];
    uint64_t marks;
    uint64_t bad_icrcs;
};

/* Of one flow. A zeroed one has seen nothing. */
struct capture_taps {
    ARRAY_OF(struct capture_tap) each;
    struct capture_tap all;

    ARRAY_OF(uint64_t) recent; /* identifications with their opcodes and numbers, by the former */
    uint32_t first_identification;
    uint32_t last_identification;
    bool repeats_identification; /* so the sender does not count */
};

/* A copy may still have been marked or damaged since it was last seen. */
struct novelty {
    bool is_copy;
    bool has_new_mark;
    bool has_new_damage;
};

/* Gives false when out of memory. */
bool taps_see(struct capture_taps *taps, const struct captured_frame *frame,
              struct novelty *novelty);

void taps_free(struct capture_taps *taps);

#endif
