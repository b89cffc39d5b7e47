/* The streams from and to the kernel. */
#include "rtl/bridge/bridge.h"

void kernel_side_drive(struct bridge *bridge, cycle now)
{
    struct stream *const input = &bridge->ports->kernel.input;
    struct dataplane_pins *const pins = &bridge->harness.pins;
    const uint32_t beats = stream_shown_beats(input, now);

    pins->kernel_beats = (uint8_t)beats;
    pins->from_kernel.valid = beats > 0;
    if (beats > 0) {
        payload_read(&input->data, pins->from_kernel.data, BEAT_BYTES);
    }
    if (beats < BURST_BEATS) {
        /* This wakes the bridge when there is more. */
        stream_has_data(input, (beats + 1) * BEAT_BYTES, &bridge->unit, now);
    }
    pins->to_kernel.ready = true;
}

void kernel_side_output(struct bridge *bridge, bool from_network, cycle now)
{
    struct sink *const sink = &bridge->to_kernel;
    const struct burst *const burst = &sink->burst;

    if (!sink->is_whole || from_network != ((burst->flags & BURST_FROM_NETWORK) != 0)) {
        return;
    }
    struct session_record *const session =
        from_network ? ledger_session(&bridge->ledger, burst->session) : NULL;
    const event_id cause = session ? session->event : bridge->ledger.moves[burst->move].event;
    const bool is_last = (burst->flags & BURST_LAST) != 0;
    struct payload data = sink_take(sink, &bridge->ports->memories);

    ports_stream_out(bridge->ports, cause, sink->dest, &data, is_last, now);
    if (session && is_last) {
        ledger_close_message(session);
    }
}

void kernel_side_follow(struct bridge *bridge, cycle now)
{
    struct stream *const input = &bridge->ports->kernel.input;
    const struct dataplane_pins *const pins = &bridge->harness.pins;

    if (axis_fires(&pins->from_kernel)) {
        struct payload beat = stream_take(input, BEAT_BYTES, now + 1);

        payload_clear(input->pools, &beat);
    }
    sink_follow(&bridge->to_kernel, &pins->to_kernel, pins->to_kernel.user);
}
