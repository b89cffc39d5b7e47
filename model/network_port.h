/* Where a card's clock meets its NIC. Session N is the connection to card N. */
#ifndef MODEL_NETWORK_PORT_H
#define MODEL_NETWORK_PORT_H

#include "model/clock.h"
#include "net/nic.h"

struct network_port {
    struct nic *nic;
    const struct clock *clock;
    struct nic_listener listener;
    picoseconds stale_before;
    bool is_held;
    const struct unit *waiting_sender;
    const struct unit *waiting_receiver;
};

void network_port_init(struct network_port *port, struct nic *nic, const struct clock *clock);

/*
 * Whether a flipped bit has made a header that no card could have sent with such a packet. Data
 * planes trust what comes, so the port drops it, and they then drop the rest of its message.
 */
bool packet_is_malformed(const struct packet *packet);

static inline bool network_port_has_session(const struct network_port *port, uint32_t session)
{
    return session < port->nic->nodes;
}

/* As with a FIFO, a unit that finds no room or no data is woken when there is. */
bool network_port_has_room(struct network_port *port, uint32_t bytes, const struct unit *sender);
const struct fragment *network_port_front(struct network_port *port, const struct unit *receiver,
                                          cycle now);

/* The packet that network_port_front would give. It wakes nobody, and drops nothing. */
const struct fragment *network_port_peek(const struct network_port *port, cycle now);

static inline void network_port_send(struct network_port *port, struct fragment *fragment)
{
    nic_post(port->nic, fragment);
}

static inline void network_port_take(struct network_port *port, struct fragment *fragment)
{
    nic_take(port->nic, fragment);
}

/* Drops all that has been sent to this card so far, now or when it arrives. */
void network_port_drop_earlier(struct network_port *port);

/* Drops what was sent until `since`, and keeps the rest in the NIC until the port is released. */
void network_port_hold(struct network_port *port, picoseconds since);
void network_port_release(struct network_port *port);

#endif
