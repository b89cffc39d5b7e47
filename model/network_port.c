#include "model/network_port.h"

#include "model/message.h"

static bool has_damage_and_header(const struct packet *packet)
{
    return packet->is_damaged && packet->fragment.verb == VERB_SEND && packet->fragment.first;
}

/* Bits that belong to no field mean nothing, and must not set two data planes apart. */
static SELDOM void tidy_header(struct packet *packet)
{
    uint8_t *const bytes = packet->fragment.payload.first->data;
    const struct header header = header_decode(bytes);

    header_encode(&header, bytes);
}

bool packet_is_malformed(const struct packet *packet)
{
    const struct fragment *const fragment = &packet->fragment;
    uint8_t bytes[HEADER_BYTES];

    if (!has_damage_and_header(packet)) {
        return false;
    }
    payload_read(&fragment->payload, bytes, sizeof bytes);
    const struct header header = header_decode(bytes);

    if (fragment->payload.bytes > HEADER_BYTES) {
        return header.type != MESSAGE_EAGER || header.count == 0;
    }
    return header.type != MESSAGE_ADDRESS && header.type != MESSAGE_DONE;
}

static bool is_unwanted(const struct network_port *port, const struct packet *packet)
{
    return packet->posted < port->stale_before || packet_is_malformed(packet);
}

static SELDOM void drop_while_unwanted(struct network_port *port)
{
    while (nic_front(port->nic) && is_unwanted(port, nic_front(port->nic))) {
        struct fragment fragment;

        nic_take(port->nic, &fragment);
        payload_clear(&port->nic->runtime->payloads, &fragment.payload);
    }
}

/* Its test only spares most packets the whole one. */
static inline void drop_unwanted(struct network_port *port)
{
    const struct packet *const front = nic_front(port->nic);

    if (front && (front->is_damaged || front->posted < port->stale_before)) {
        drop_while_unwanted(port);
    }
}

static void wake_receiver(struct network_port *port)
{
    unit_wake_waiting(&port->waiting_receiver, clock_now(port->clock) + 1);
}

static void packet_arrived(struct nic_listener *listener)
{
    struct network_port *const port = CONTAINER_OF(listener, struct network_port, listener);

    if (has_damage_and_header(port->nic->received.last)) {
        tidy_header(port->nic->received.last);
    }
    drop_unwanted(port);
    wake_receiver(port);
}

/* At equal times the fabric goes before a card, so the very next edge sees the room. */
static void room_freed(struct nic_listener *listener)
{
    struct network_port *const port = CONTAINER_OF(listener, struct network_port, listener);

    if (port->waiting_sender) {
        const cycle edge = divide_up(port->clock->scheduler->now, port->clock->period);

        unit_wake(port->waiting_sender, max64(edge, port->clock->last_tick + 1));
        port->waiting_sender = NULL;
    }
}

void network_port_init(struct network_port *port, struct nic *nic, const struct clock *clock)
{
    *port = (struct network_port){
        .nic = nic,
        .clock = clock,
        .listener = {.packet_arrived = packet_arrived, .room_freed = room_freed},
    };
    nic->listener = &port->listener;
}

bool network_port_has_room(struct network_port *port, uint32_t bytes, const struct unit *sender)
{
    const bool has_room = bytes <= nic_room(port->nic);

    port->waiting_sender = has_room ? NULL : sender;
    return has_room;
}

const struct fragment *network_port_front(struct network_port *port, const struct unit *receiver,
                                          cycle now)
{
    drop_unwanted(port);
    const struct packet *const packet = nic_front(port->nic);

    if (!packet || port->is_held) {
        port->waiting_receiver = receiver;
        return NULL;
    }
    if (packet->arrival >= now * port->clock->period) {
        unit_wake(receiver, now + 1);
        return NULL;
    }
    return &packet->fragment;
}

const struct fragment *network_port_peek(const struct network_port *port, cycle now)
{
    const struct packet *packet = nic_front(port->nic);

    while (packet && is_unwanted(port, packet)) {
        packet = packet->next;
    }
    if (!packet || port->is_held || packet->arrival >= now * port->clock->period) {
        return NULL;
    }
    return &packet->fragment;
}

void network_port_drop_earlier(struct network_port *port)
{
    port->stale_before = port->clock->scheduler->now + 1;
    drop_unwanted(port);
}

void network_port_hold(struct network_port *port, picoseconds since)
{
    port->is_held = true;
    port->stale_before = max64(port->stale_before, since + 1);
    drop_unwanted(port);
}

void network_port_release(struct network_port *port)
{
    port->is_held = false;
    wake_receiver(port);
}
