#include "model/dataplane/depacketizer.h"

#include <stdlib.h>

#include "model/path/hooks.h"

static bool claim_buffer(struct depacketizer *depacketizer, struct inbound *inbound, cycle now)
{
    struct fifo *const enqueued = &depacketizer->rx->enqueued;
    const struct exchange *const exchange = &depacketizer->ports->exchange;

    /* A message that its sender broke off has left its buffer with the session. */
    if (!inbound->has_buffer) {
        const uint32_t *const buffer = fifo_front(enqueued, &depacketizer->unit, now);

        depacketizer->lacks_rx_buffer = !buffer;
        if (!buffer) {
            return false;
        }
        FOLLOW(depacketizer->ports, path_claim_buffer, depacketizer);
        inbound->buffer = *buffer;
        inbound->has_buffer = true;
        fifo_pop(enqueued, now);
    }
    inbound->next_address = exchange_read_address(exchange, rx_entry(inbound->buffer) + RX_ADDRESS);
    return true;
}

/* Reads the header of a message's first packet, and reserves what the message needs. */
static bool open_message(struct depacketizer *depacketizer, const struct fragment *packet,
                         cycle now)
{
    struct inbound *const inbound = &depacketizer->sessions[packet->peer];
    uint8_t bytes[HEADER_BYTES];

    payload_read(&packet->payload, bytes, sizeof bytes);
    struct header header = header_decode(bytes);

    header.session = packet->peer;
    if (header.type != MESSAGE_EAGER) {
        if (!fifo_has_room(&depacketizer->ports->notifications, &depacketizer->unit, now)) {
            return false;
        }
    } else if (header.stream == 0) {
        if (!claim_buffer(depacketizer, inbound, now)) {
            return false;
        }
        inbound->faults.has_alerted =
            !transfer_fits_rx_buffer(depacketizer->ports, &header, packet->message);
    }
    inbound->header = header;
    inbound->is_open = true;
    return true;
}

static bool is_for_kernel(const struct depacketizer *depacketizer, const struct fragment *packet)
{
    const struct inbound *const inbound = &depacketizer->sessions[packet->peer];

    return packet->verb == VERB_SEND && inbound->is_open && inbound->header.type == MESSAGE_EAGER &&
           inbound->header.stream != 0;
}

static void tap_packet(const struct depacketizer *depacketizer)
{
    struct tap *const tap = depacketizer->ports->tap;
    const struct fragment *const packet = &depacketizer->packet;
    const struct inbound *const inbound = &depacketizer->sessions[packet->peer];
    struct delivery delivery = {.data = &packet->payload, .packet = packet, .last = packet->last};

    tap->takes_packet(tap, packet);
    if (packet->verb == VERB_WRITE) {
        delivery.to = (struct location){packet->address, packet->to_host};
    } else if (inbound->is_open && inbound->header.type == MESSAGE_EAGER) {
        delivery.skipped_bytes = packet->first ? HEADER_BYTES : 0;
        delivery.to.address = inbound->next_address;
        delivery.to_kernel = inbound->header.stream != 0;
        delivery.stream = (uint8_t)(inbound->header.stream - REMOTE_STREAM_BASE);
    } else {
        return;
    }
    tap->delivers(tap, &delivery);
}

static void begin_packet(struct depacketizer *depacketizer, cycle now)
{
    struct network_port *const network = &depacketizer->ports->network;
    const struct unit *const unit = &depacketizer->unit;
    const struct fragment *const packet = network_port_front(network, unit, now);

    if (!packet || !write_port_has_room(&depacketizer->port, unit, now) ||
        !fifo_has_room(&depacketizer->rx->landed, unit, now)) {
        return;
    }
    if (packet->verb == VERB_SEND && packet->first && !open_message(depacketizer, packet, now)) {
        return;
    }
    if (is_for_kernel(depacketizer, packet) &&
        !kernel_port_claim_output(&depacketizer->ports->kernel, (uint32_t)packet->payload.bytes,
                                  unit, now)) {
        return;
    }
    FOLLOW(depacketizer->ports, path_begin_packet, depacketizer);
    network_port_take(network, &depacketizer->packet);
    depacketizer->busy_until = now + beats_in((uint32_t)depacketizer->packet.payload.bytes);
    unit_wake(unit, depacketizer->busy_until);
    if (depacketizer->ports->tap) {
        tap_packet(depacketizer);
    }
}

static void store(struct depacketizer *depacketizer, struct inbound *inbound, struct location to,
                  cycle now)
{
    struct fragment *const packet = &depacketizer->packet;
    const struct transfer transfer = {
        .at = to,
        .last = packet->last,
        .cause = packet->message,
        .faults = &inbound->faults,
    };

    FOLLOW(depacketizer->ports, path_store_packet, to.host, (uint32_t)packet->payload.bytes);
    transfer_write_received(depacketizer->ports, &depacketizer->port, &transfer, packet->peer,
                            &packet->payload, now);
}

static void fill_buffer(struct depacketizer *depacketizer, struct inbound *inbound, cycle now)
{
    const struct location to = {.address = inbound->next_address};
    const struct header *const header = &inbound->header;

    inbound->next_address += depacketizer->packet.payload.bytes;
    store(depacketizer, inbound, to, now);
    if (depacketizer->packet.last) {
        FOLLOW(depacketizer->ports, path_push_received, &depacketizer->rx->landed, true);
        FIFO_PUSH(&depacketizer->rx->landed, struct rx_message,
                  depacketizer->port.all_acknowledged) = (struct rx_message){
            .buffer = inbound->buffer,
            .session = header->session,
            .source = header->source,
            .tag = header->tag,
            .sequence = header->sequence,
            .bytes = header->count,
            .failed = inbound->faults.has_failed,
            .event = depacketizer->packet.message,
        };
        inbound->has_buffer = false;
    }
}

/* A done message must not pass the write that it follows. */
static void notify(struct depacketizer *depacketizer, const struct inbound *inbound, cycle now)
{
    struct ports *const ports = depacketizer->ports;
    const cycle written =
        inbound->header.type == MESSAGE_DONE ? depacketizer->port.all_acknowledged : 0;
    const cycle shows = max64(written, now + 1);

    ports_trace_message(ports, TRACE_NOTIFICATION, depacketizer->packet.message, &inbound->header);
    TAP(ports, notifies, &inbound->header, inbound->faults.has_failed, shows);
    FOLLOW(ports, path_push_received, &ports->notifications, written > 0);
    FIFO_PUSH(&ports->notifications, struct notification, shows) = (struct notification){
        .header = inbound->header,
        .write_failed = inbound->faults.has_failed,
    };
}

static void deliver_send(struct depacketizer *depacketizer, struct inbound *inbound, cycle now)
{
    struct payload_pools *const pools = &depacketizer->ports->runtime->payloads;
    struct fragment *const packet = &depacketizer->packet;

    if (packet->first) {
        struct payload header = payload_take(pools, &packet->payload, HEADER_BYTES);

        payload_clear(pools, &header);
    }
    if (inbound->header.type != MESSAGE_EAGER) {
        notify(depacketizer, inbound, now);
    } else if (inbound->header.stream != 0) {
        ports_stream_out(depacketizer->ports, packet->message,
                         (uint8_t)(inbound->header.stream - REMOTE_STREAM_BASE), &packet->payload,
                         packet->last, now);
    } else {
        fill_buffer(depacketizer, inbound, now);
    }
    if (packet->last) {
        inbound->is_open = false;
        inbound->faults = (struct transfer_faults){0};
    }
}

static void end_packet(struct depacketizer *depacketizer, cycle now)
{
    struct fragment *const packet = &depacketizer->packet;
    struct inbound *const inbound = &depacketizer->sessions[packet->peer];

    if (packet->verb == VERB_WRITE) {
        store(depacketizer, inbound, (struct location){packet->address, packet->to_host}, now);
    } else if (inbound->is_open) {
        deliver_send(depacketizer, inbound, now);
    }
    ports_stay_busy(depacketizer->ports, now + 1);

    /* What is left belongs to a message whose start a reset dropped. */
    payload_clear(&depacketizer->ports->runtime->payloads, &packet->payload);
}

static void step(struct unit *unit, cycle now)
{
    struct depacketizer *const depacketizer = CONTAINER_OF(unit, struct depacketizer, unit);

    if (!depacketizer->rx->started || !unit_reached(unit, depacketizer->busy_until, now)) {
        return;
    }
    if (depacketizer->packet.payload.bytes > 0) {
        end_packet(depacketizer, now);
    }
    begin_packet(depacketizer, now);
}

bool depacketizer_init(struct depacketizer *depacketizer, struct ports *ports,
                       struct rx_buffers *rx)
{
    depacketizer->ports = ports;
    depacketizer->rx = rx;
    clock_add(&ports->clock, &depacketizer->unit, step);
    depacketizer->sessions = calloc(ports->network.nic->nodes, sizeof(struct inbound));
    return depacketizer->sessions != NULL;
}

void depacketizer_reset(struct depacketizer *depacketizer)
{
    struct ports *const ports = depacketizer->ports;

    /* Sessions that were never used are only read, so that their pages cost nothing. */
    for (uint32_t session = 0; session < ports->network.nic->nodes; session++) {
        struct inbound *const inbound = &depacketizer->sessions[session];

        if (inbound->is_open || inbound->has_buffer || inbound->faults.has_failed ||
            inbound->faults.has_alerted) {
            *inbound = (struct inbound){0};
        }
    }
    fifo_clear(&ports->notifications);
    payload_clear(&ports->runtime->payloads, &depacketizer->packet.payload);
    kernel_port_free_output(&ports->kernel);
    depacketizer->lacks_rx_buffer = false;
}

void depacketizer_destroy(struct depacketizer *depacketizer)
{
    free(depacketizer->sessions);
}
