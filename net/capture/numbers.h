/*
 * Which packet numbers of one sender a capture has shown. A position is a packet number that does
 * not wrap: its low 24 bits are the number.
 */
#ifndef NET_CAPTURE_NUMBERS_H
#define NET_CAPTURE_NUMBERS_H

#include "core/array.h"
#include "net/packet.h"

enum arrival {
    ARRIVAL_UNNUMBERED, /* its number says nothing of order, or cannot be trusted */
    ARRIVAL_IN_ORDER,
    ARRIVAL_AFTER_GAP,
    ARRIVAL_FILLS_GAP,
    ARRIVAL_AGAIN,
    ARRIVAL_RESTART, /* so far from the others that it begins a new connection */
};

struct number_range {
    int64_t first;
    int64_t end;
};

/* A zeroed one has seen nothing. Its owner frees `gaps.items`. */
struct numbers {
    bool has_begun;
    struct number_range seen; /* but for the gaps */
    uint64_t missing;         /* in all gaps, also those that are too old to be listed */
    ARRAY_OF(struct number_range) gaps;
};

/* How far `psn` lies after `base`, the shorter way round. */
static inline int32_t psn_lead(uint32_t psn, uint32_t base)
{
    const uint32_t half = (PSN_MASK + 1) / 2;

    return (int32_t)((psn - base + half) & PSN_MASK) - (int32_t)half;
}

static inline uint32_t psn_at(int64_t position)
{
    return (uint32_t)position & PSN_MASK;
}

int64_t numbers_position(const struct numbers *numbers, uint32_t psn);

/* Whether the position lies in a gap. */
bool numbers_lack(const struct numbers *numbers, int64_t position);

/* Takes in a packet that uses these positions. Gives false when out of memory. */
bool numbers_add(struct numbers *numbers, struct number_range used, enum arrival *arrival);

#endif
