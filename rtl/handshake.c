#include "rtl/handshake.h"

#include <string.h>

static bool has_same_data(const struct axis *a, const struct axis *b)
{
    for (unsigned byte = 0; byte < AXIS_BYTES; byte++) {
        /* A stream with no tkeep leaves it at zero, and all of its bytes count. */
        const bool is_kept = a->keep == 0 || (a->keep >> byte & 1);

        if (is_kept && a->data[byte] != b->data[byte]) {
            return false;
        }
    }
    return true;
}

static const char *change_of(const struct axis *offered, const struct axis *axis)
{
    if (!axis->valid) {
        return "tvalid fell before tready came";
    }
    if (axis->keep != offered->keep) {
        return "tkeep changed while tvalid waited for tready";
    }
    if (!has_same_data(offered, axis)) {
        return "tdata changed while tvalid waited for tready";
    }
    if (axis->last != offered->last) {
        return "tlast changed while tvalid waited for tready";
    }
    if (axis->dest != offered->dest) {
        return "tdest changed while tvalid waited for tready";
    }
    if (memcmp(axis->user, offered->user, sizeof axis->user) != 0) {
        return "tuser changed while tvalid waited for tready";
    }
    return NULL;
}

const char *handshake_check(struct handshake *handshake, const struct axis *axis)
{
    const char *const fault = handshake->is_waiting ? change_of(&handshake->offered, axis) : NULL;

    handshake->is_waiting = axis->valid && !axis->ready;
    if (handshake->is_waiting) {
        handshake->offered = *axis;
    }
    return fault;
}
