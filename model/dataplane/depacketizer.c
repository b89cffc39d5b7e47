#include "model/dataplane/depacketizer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/text.h"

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
        inbound->buffer = *buffer;
        inbound->has_buffer = true;
        fifo_pop(enqueued, now);
    }
    inbound->next_address = exchange_read_address(exchange, rx_entry(inbound->buffer) + RX_ADDRESS);
    return true;
}

/* Returns whether the message fits. */
static bool check_length(const struct ports *ports, const struct header *header, event_id cause)
{
    const uint32_t buffer_bytes = exchange_read(&ports->exchange, REG_RX_BUFFER_BYTES);

    if (header->count > buffer_bytes) {
        ports_alert(ports, MONITOR_STRAY_WRITE, cause,
                    "a message of %u bytes from rank %u overruns an rx buffer of %u", header->count,
                    header->session, buffer_bytes);
    }
    return header->count <= buffer_bytes;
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
        inbound->has_alerted = !check_length(depacketizer->ports, &header, packet->message);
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
    depacketizer->packet = network_port_take(network);
    depacketizer->busy_until = now + beats_in((uint32_t)depacketizer->packet.payload.bytes);
    unit_wake(unit, depacketizer->busy_until);
}

static void store(struct depacketizer *depacketizer, struct inbound *inbound, struct location to,
                  cycle now)
{
    struct ports *const ports = depacketizer->ports;
    struct fragment *const packet = &depacketizer->packet;
    const uint64_t bytes = packet->payload.bytes;
    const enum burst_result result =
        write_port_write(&depacketizer->port, &ports->memories, to, &packet->payload, now);

    memories_select(&ports->memories, to.host)->transfers.writes += packet->last;
    if (result == BURST_BAD_ADDRESS && !inbound->failed) {
        inbound->failed = true;
        ports_report(ports, packet->message,
                     "data from rank %u goes outside %s memory, at 0x%" PRIx64, packet->peer,
                     memory_name(to.host), to.address);
    } else if (result == BURST_SUSPECT && !inbound->has_alerted) {
        struct short_text whose;

        inbound->has_alerted = true;
        snprintf(whose.text, sizeof whose.text, "data from rank %u", packet->peer);
        ports_alert_stray_write(ports, packet->message, whose.text, to, bytes);
    }
}

static void fill_buffer(struct depacketizer *depacketizer, struct inbound *inbound, cycle now)
{
    const struct location to = {.address = inbound->next_address};
    const struct header *const header = &inbound->header;

    inbound->next_address += depacketizer->packet.payload.bytes;
    store(depacketizer, inbound, to, now);
    if (depacketizer->packet.last) {
        FIFO_PUSH(&depacketizer->rx->landed, struct rx_message,
                  depacketizer->port.all_acknowledged) = (struct rx_message){
            .buffer = inbound->buffer,
            .session = header->session,
            .source = header->source,
            .tag = header->tag,
            .sequence = header->sequence,
            .bytes = header->count,
            .failed = inbound->failed,
            .event = depacketizer->packet.message,
        };
        inbound->has_buffer = false;
    }
}

/* A done message must not pass the write that it follows. */
static void notify(struct depacketizer *depacketizer, const struct inbound *inbound, cycle now)
{
    const cycle written =
        inbound->header.type == MESSAGE_DONE ? depacketizer->port.all_acknowledged : 0;

    ports_trace_message(depacketizer->ports, TRACE_NOTIFICATION, depacketizer->packet.message,
                        &inbound->header);
    FIFO_PUSH(&depacketizer->ports->notifications, struct notification, max64(written, now + 1)) =
        (struct notification){.header = inbound->header, .write_failed = inbound->failed};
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
        inbound->failed = false;
        inbound->has_alerted = false;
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

        if (inbound->is_open || inbound->has_buffer || inbound->failed || inbound->has_alerted) {
            *inbound = (struct inbound){0};
        }
    }
    fifo_clear(&ports->notifications);
    payload_clear(&ports->runtime->payloads, &depacketizer->packet.payload);
    depacketizer->lacks_rx_buffer = false;
}

void depacketizer_destroy(struct depacketizer *depacketizer)
{
    free(depacketizer->sessions);
}
