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

/* To be shown the settled pins before each edge. Returns NULL, or what the sender did wrong. */
const char *handshake_check(struct handshake *handshake, const struct axis *axis);

#endif
