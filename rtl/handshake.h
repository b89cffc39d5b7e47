/* The rule of AXI-Stream for a sender: what it has offered stays as it is until it is taken. */
#ifndef RTL_HANDSHAKE_H
#define RTL_HANDSHAKE_H

#include <stdbool.h>

#include "rtl/plugin/pins.h"

/* Zero it first, and after a reset. */
struct handshake {
    bool is_waiting;
    struct axis offered;
};

static inline bool axis_fires(const struct axis *axis)
{
    return axis->valid && axis->ready;
}

/* The tkeep of a beat, when this many bytes of its burst are left. */
static inline uint64_t keep_of(uint32_t left_bytes)
{
    return left_bytes >= AXIS_BYTES ? UINT64_MAX : (UINT64_C(1) << left_bytes) - 1;
}

/* To be shown the settled pins before each edge. Returns NULL, or what the sender did wrong. */
const char *handshake_check(struct handshake *handshake, const struct axis *axis);

#endif
