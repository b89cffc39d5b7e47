/* The beats that the model and the RTL move on each port, until they have been compared. */
#ifndef RTL_LOCKSTEP_BEATS_H
#define RTL_LOCKSTEP_BEATS_H

#include "core/error.h"
#include "rtl/harness/wire.h"

/* A port that two units share has a channel for each, since timing decides how they interleave. */
enum channel {
    /* The receive path. */
    CHANNEL_RX,
    CHANNEL_WRITE1,
    CHANNEL_KERNEL_FROM_NETWORK,
    CHANNEL_NOTIFICATION,
    CHANNEL_SHOWN,
    CHANNEL_LANDING,
    CHANNEL_ENQUEUE,

    /* The mover. */
    CHANNEL_MOVE,
    CHANNEL_INBOUND,
    CHANNEL_READ0,
    CHANNEL_READ1,
    CHANNEL_FROM_KERNEL,
    CHANNEL_WRITE0,
    CHANNEL_KERNEL_RESULT,
    CHANNEL_OFFER,
    CHANNEL_TX_OFFER,
    CHANNEL_TX,
    CHANNEL_WRITE_HEADER,
    CHANNEL_OUTBOUND,
    CHANNEL_RELEASE,
    CHANNEL_STATUS,
    CHANNEL_COUNT,
};

struct beat {
    cycle when;
    uint64_t address; /* of its first byte, on ports that have one */
    uint32_t bytes;
    uint32_t destination; /* a session or a stream */
    uint8_t flags;        /* of its burst, but first and last only on the beat that is so */
    bool ends_burst;
    struct burst packet; /* on CHANNEL_RX */
    uint8_t data[BEAT_BYTES];
};

/* A zeroed one is empty. Its owner frees `items`. */
struct beats {
    struct beat *items;
    size_t capacity;
    size_t head;
    size_t count;
};

/* Returns false when out of memory. */
bool beats_add(struct beats *beats, const struct beat *beat);

/* The beat behind `position` others, or NULL. */
static inline const struct beat *beats_at(const struct beats *beats, size_t position)
{
    return position < beats->count ? &beats->items[beats->head + position] : NULL;
}

static inline void beats_drop(struct beats *beats)
{
    beats->head++;
    beats->count--;
}

/* The beat of a burst that begins at byte `offset`, without its data. */
struct beat beat_of_burst(const struct burst *burst, uint32_t offset, cycle when);

struct beat beat_of_word(uint64_t address, uint32_t value, cycle when);
struct beat beat_of_notification(const uint8_t *header, bool write_failed, cycle when);

enum channel channel_of_writer(enum exchange_writer writer);
const char *channel_name(enum channel channel);

/* Says how they differ, if they do. A side that has no beat is NULL. */
bool beats_differ(enum channel channel, const struct beat *model, const struct beat *rtl,
                  bool ignores_cycles, struct error *how);

#endif
