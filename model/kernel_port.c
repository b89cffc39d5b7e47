#include "model/kernel_port.h"

#include <string.h>

static cycle next_ready(const struct kernel_port *port, uint32_t bytes, cycle now)
{
    const struct slice *const latest = port->input.data.last;

    return max64(latest ? latest->stamp : 0, now) + beats_in(bytes);
}

void kernel_port_input(struct kernel_port *port, const uint8_t *data, uint32_t bytes, cycle now)
{
    const uint32_t padded_bytes = beats_in(bytes) * BEAT_BYTES;
    struct payload burst = {0};
    uint8_t *const copy = payload_extend(port->input.pools, &burst, padded_bytes);

    memcpy(copy, data, bytes);
    memset(copy + bytes, 0, padded_bytes - bytes);
    stream_push(&port->input, burst, next_ready(port, bytes, now));
}

static void loop_back(struct kernel_port *port, struct payload *burst, cycle now)
{
    const uint32_t ragged_bytes = burst->bytes % BEAT_BYTES;
    const uint32_t whole_bytes = (uint32_t)burst->bytes - ragged_bytes;

    if (whole_bytes > 0) {
        const cycle ready = next_ready(port, whole_bytes, now);

        stream_push(&port->input, payload_take(port->input.pools, burst, whole_bytes), ready);
    }
    if (ragged_bytes > 0) {
        uint8_t last_beat[BEAT_BYTES];

        payload_read(burst, last_beat, ragged_bytes);
        kernel_port_input(port, last_beat, ragged_bytes, now);
    }
}

bool kernel_port_claim_output(struct kernel_port *port, uint32_t bytes, const struct unit *unit,
                              cycle now)
{
    if (!unit_reached(unit, port->output_free_at, now)) {
        return false;
    }
    port->output_free_at = now + beats_in(bytes);
    return true;
}

void kernel_port_output(struct kernel_port *port, uint8_t stream, struct payload *burst, bool last,
                        cycle now)
{
    if (port->observer->streamed) {
        port->observer->streamed(port->observer, port->card, stream, burst, last);
    }
    if (port->loopback) {
        loop_back(port, burst, now);
    }
    payload_clear(port->input.pools, burst);
}
