#include "rtl/bridge/bridge.h"

/* The harness checks the shape of each burst, and halts before a bad one is used. */
void sink_follow(struct sink *sink, const struct axis *axis, const uint8_t *burst)
{
    if (!axis_fires(axis) || sink->bytes == BURST_BYTES) {
        return;
    }
    memcpy(sink->data + sink->bytes, axis->data, BEAT_BYTES);
    sink->bytes += BEAT_BYTES;
    sink->burst = burst_at(burst);
    sink->dest = axis->dest;
    sink->is_whole = axis->last;
}

static bool is_all_zeros(const uint8_t *bytes, uint32_t count)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, count - 1) == 0;
}

struct payload sink_take(struct sink *sink, struct memories *memories)
{
    const uint32_t bytes = sink->burst.bytes;
    struct payload payload = {0};

    if (memories->no_payload && is_all_zeros(sink->data, bytes)) {
        payload_extend_blank(memories->pools, &payload, bytes);
    } else {
        memcpy(payload_extend(memories->pools, &payload, bytes), sink->data, bytes);
    }
    sink_clear(sink);
    return payload;
}
