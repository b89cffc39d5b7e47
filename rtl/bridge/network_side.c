/* Bursts to the NIC, and packets from it. */
#include "rtl/bridge/bridge.h"

static void drive_beat(const struct source *rx, struct axis *pins)
{
    const uint32_t bytes = min32(rx->burst.bytes - rx->fed_bytes, BEAT_BYTES);

    memcpy(pins->data, rx->data + rx->fed_bytes, bytes);
    memset(pins->data + bytes, 0, BEAT_BYTES - bytes);
    memcpy(pins->user, &rx->burst, sizeof rx->burst);
    pins->last = rx->fed_bytes + bytes == rx->burst.bytes;
    pins->valid = true;
}

void network_side_drive(struct bridge *bridge, cycle now)
{
    struct network_port *const network = &bridge->ports->network;
    struct dataplane_pins *const pins = &bridge->harness.pins;
    struct source *const rx = &bridge->rx;

    pins->tx_room = nic_room(network->nic);
    pins->tx.ready = true;
    pins->rx.valid = false;
    if (!rx->is_taken) {
        const struct fragment *const packet =
            bridge->is_started ? network_port_peek(network, now) : NULL;

        if (!packet) {
            return;
        }
        rx->burst = burst_of_packet(packet);
        payload_read(&packet->payload, rx->data, min32(rx->burst.bytes, BEAT_BYTES));
    }
    drive_beat(rx, &pins->rx);
}

bool network_side_post(struct bridge *bridge)
{
    const struct burst *const burst = &bridge->tx.burst;

    if (!bridge->tx.is_whole) {
        return false;
    }
    struct fragment fragment = {
        .verb = burst->flags & BURST_IS_WRITE ? VERB_WRITE : VERB_SEND,
        .peer = burst->session,
        .first = (burst->flags & BURST_FIRST) != 0,
        .last = (burst->flags & BURST_LAST) != 0,
        .to_host = (burst->flags & BURST_HOST) != 0,
        .address = burst->address,
        .write_bytes = (uint32_t)bridge->unsent_bytes + burst->bytes,
        .message = bridge->tx_event,
        .payload = sink_take(&bridge->tx, &bridge->ports->memories),
    };

    network_port_send(&bridge->ports->network, &fragment);
    bridge->harness.pins.tx_room = nic_room(bridge->ports->network.nic);
    return true;
}

/* A design that does not look at eth_tx_room_i is held by tready. */
bool network_side_hold_back(struct bridge *bridge)
{
    struct dataplane_pins *const pins = &bridge->harness.pins;
    const uint32_t bytes = min32(burst_at(pins->tx.user + TX_USER_BURST).bytes, BURST_BYTES);
    const bool holds = pins->tx.valid && bridge->tx.bytes == 0 && bytes > pins->tx_room;
    const bool waits = holds || (pins->report.flags & REPORT_LACKS_TX_ROOM);

    bridge->ports->network.waiting_sender = waits ? &bridge->unit : NULL;
    pins->tx.ready = !holds;
    return holds;
}

static event_id cause_of(struct bridge *bridge, const struct header *header, uint8_t move)
{
    if (header->type == MESSAGE_ADDRESS) {
        return bridge->offer_causes[bridge->offers_sent++];
    }
    return bridge->ledger.moves[move].event;
}

static const char *begin_message(struct bridge *bridge, const struct axis *tx,
                                 const struct burst *burst)
{
    const bool is_write = (burst->flags & BURST_IS_WRITE) != 0;
    const struct header header = header_decode(is_write ? tx->user : tx->data);
    const uint32_t counter = word_at(tx->user + TX_USER_COUNTER);
    const bool has_data = header.type == MESSAGE_EAGER || header.type == MESSAGE_WRITE;

    if (header.type > MESSAGE_DONE || is_write != (header.type == MESSAGE_WRITE) ||
        (has_data && header.count == 0)) {
        return "the message's header has a bad type or count";
    }
    if (header.session != burst->session) {
        return "the message's header names another session than its burst";
    }
    bridge->unsent_bytes = (is_write ? 0 : HEADER_BYTES) + (uint64_t)header_data_bytes(&header);
    bridge->tx_event =
        ports_begin_message(bridge->ports, cause_of(bridge, &header, burst->move), &header);
    if (has_data && counter < bridge->ports->exchange.bytes) {
        numbering_check(bridge->ports, counter, &header, bridge->tx_event);
    }
    return NULL;
}

/* Other cards trust what comes to them, so only whole, well-formed messages may leave. */
static const char *begin_burst(struct bridge *bridge, const struct axis *tx)
{
    const struct network_port *const network = &bridge->ports->network;
    const struct burst burst = burst_at(tx->user + TX_USER_BURST);
    const struct burst *const previous = &bridge->tx.burst;
    const bool is_first = (burst.flags & BURST_FIRST) != 0;
    const bool is_last = (burst.flags & BURST_LAST) != 0;

    if (!network_port_has_session(network, burst.session)) {
        return "the burst's session leads to no card";
    }
    if (is_first != (bridge->unsent_bytes == 0) ||
        (!is_first && (burst.session != previous->session ||
                       ((burst.flags ^ previous->flags) & BURST_IS_WRITE)))) {
        return "the bursts of a message must follow one another, and only its first is marked so";
    }
    const char *const fault = is_first ? begin_message(bridge, tx, &burst) : NULL;

    if (fault) {
        return fault;
    }
    if (burst.bytes > bridge->unsent_bytes || is_last != (burst.bytes == bridge->unsent_bytes)) {
        return "the bursts of a message do not add up to the count in its header";
    }
    if (!is_last && burst.bytes % network->nic->config.mtu != 0) {
        return "each burst but a message's last must be a multiple of the MTU";
    }
    bridge->unsent_bytes -= burst.bytes;
    return NULL;
}

void network_side_send(struct bridge *bridge)
{
    const struct axis *const tx = &bridge->harness.pins.tx;
    const char *const fault =
        axis_fires(tx) && bridge->tx.bytes == 0 ? begin_burst(bridge, tx) : NULL;

    if (fault) {
        harness_fault(&bridge->harness, output_name(OUTPUT_TX), fault);
    }
    sink_follow(&bridge->tx, tx, tx->user + TX_USER_BURST);
}

static void take_packet(struct bridge *bridge)
{
    struct network_port *const network = &bridge->ports->network;
    struct fragment packet;

    ledger_open_packet(&bridge->ledger, &nic_front(network->nic)->fragment, bridge->rx.data,
                       bridge->harness.pins.report.buffer);
    network_port_take(network, &packet);
    payload_read(&packet.payload, bridge->rx.data, packet.payload.bytes);
    payload_clear(&bridge->ports->runtime->payloads, &packet.payload);
}

void network_side_receive(struct bridge *bridge, cycle now)
{
    const struct axis *const pins = &bridge->harness.pins.rx;
    struct source *const rx = &bridge->rx;

    if (bridge->is_started && !rx->is_taken) {
        /* This drops what is stale, and wakes the bridge when a packet comes. */
        network_port_front(&bridge->ports->network, &bridge->unit, now);
    }
    if (!axis_fires(pins)) {
        return;
    }
    if (!rx->is_taken) {
        take_packet(bridge);
    }
    rx->is_taken = !pins->last;
    rx->fed_bytes = pins->last ? 0 : rx->fed_bytes + BEAT_BYTES;
}
