/* The two read ports and the two write ports of host and card memory. */
#include "rtl/bridge/bridge.h"

void memory_side_drive(struct bridge *bridge, cycle now)
{
    struct dataplane_pins *const pins = &bridge->harness.pins;

    for (uint32_t port = 0; port < 2; port++) {
        pins->reads[port].request.ready = read_feed_has_room(&bridge->reads[port]);
        read_feed_drive(&bridge->reads[port], &pins->reads[port].data, now);
        write_answers_drive(&bridge->write_answers[port], &pins->writes[port],
                            bridge->writes[port].is_whole, now);
    }
}

bool memory_side_read(struct bridge *bridge, uint32_t reader, cycle now)
{
    struct read_port_pins *const pins = &bridge->harness.pins.reads[reader];
    struct read_feed *const feed = &bridge->reads[reader];

    if (!axis_fires(&pins->request)) {
        return false;
    }
    const struct burst burst = burst_at(pins->request.data);
    struct move_record *const move = &bridge->ledger.moves[burst.move];
    const struct transfer transfer = {
        .at = burst_location(&burst),
        .last = (burst.flags & BURST_LAST) != 0,
        .cause = move->event,
        .faults = &move->reads[reader],
    };
    const bool was_feeding = pins->data.valid;
    struct payload data = {0};

    if (burst_length_fault(&burst)) {
        harness_fault(&bridge->harness, output_name(OUTPUT_READ0 + reader),
                      burst_length_fault(&burst));
        return false;
    }
    const bool is_valid =
        transfer_read(bridge->ports, &feed->port, &transfer, burst.bytes, &data, now);

    /* Memory without latency answers in the same cycle. */
    read_feed_add(feed, data, !is_valid);
    read_feed_drive(feed, &pins->data, now);
    return pins->data.valid != was_feeding;
}

static bool write_result(struct bridge *bridge, struct write_port *port, struct sink *sink,
                         cycle now)
{
    struct move_record *const move = &bridge->ledger.moves[sink->burst.move];
    const struct transfer transfer = {
        .at = burst_location(&sink->burst),
        .last = (sink->burst.flags & BURST_LAST) != 0,
        .cause = move->event,
        .faults = &move->write,
    };
    struct payload data = sink_take(sink, &bridge->ports->memories);

    return transfer_write_result(bridge->ports, port, &transfer, &data, now);
}

static bool write_received(struct bridge *bridge, struct write_port *port, struct sink *sink,
                           cycle now)
{
    const struct burst *const burst = &sink->burst;
    struct session_record *const session = ledger_session(&bridge->ledger, burst->session);
    const struct transfer transfer = {
        .at = burst_location(burst),
        .last = (burst->flags & BURST_LAST) != 0,
        .cause = session->event,
        .faults = &session->faults,
    };
    struct payload data = sink_take(sink, &bridge->ports->memories);
    const bool is_valid =
        transfer_write_received(bridge->ports, port, &transfer, burst->session, &data, now);

    if (transfer.last && !(burst->flags & BURST_IS_WRITE)) {
        bridge->ledger.buffers[burst->buffer % MAX_RX_BUFFERS].message = session->event;
        session->has_buffer = false;
        ledger_close_message(session);
    }
    return is_valid;
}

bool memory_side_write(struct bridge *bridge, uint32_t port, cycle now)
{
    struct write_answers *const answers = &bridge->write_answers[port];
    struct sink *const sink = &bridge->writes[port];

    if (!sink->is_whole) {
        return false;
    }
    const bool is_received = (sink->burst.flags & BURST_FROM_NETWORK) &&
                             ledger_session(&bridge->ledger, sink->burst.session);
    const bool is_valid = is_received ? write_received(bridge, &answers->port, sink, now)
                                      : write_result(bridge, &answers->port, sink, now);

    return write_answers_add(answers, &bridge->harness.pins.writes[port], !is_valid, now);
}

void memory_side_follow(struct bridge *bridge, cycle now)
{
    const struct dataplane_pins *const pins = &bridge->harness.pins;

    for (uint32_t port = 0; port < 2; port++) {
        const struct write_port_pins *const write = &pins->writes[port];

        read_feed_follow(&bridge->reads[port], &pins->reads[port].data, &bridge->unit, now);
        write_answers_follow(&bridge->write_answers[port], write, &bridge->unit, now);
        sink_follow(&bridge->writes[port], &write->data, write->data.user);
    }
}
