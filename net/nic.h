/*
 * A card's RoCE stack: a reliable connection to each card that it talks to, itself included.
 *
 * It cuts fragments at the MTU, and sends them in the order posted, after any resends. So a queue
 * pair that may not send holds up other peers too. A packet is acknowledged when the card takes it;
 * that is how a card that cannot take more pushes back on its senders.
 */
#ifndef NET_NIC_H
#define NET_NIC_H

#include "core/runtime.h"
#include "net/config.h"
#include "net/packet.h"

/* How the NIC calls its card. */
struct nic_listener {
    void (*packet_arrived)(struct nic_listener *listener);
    void (*room_freed)(struct nic_listener *listener);

    /* These may be NULL. Without a call pending, a card is not at work. */
    bool (*is_at_work)(struct nic_listener *listener);
    void (*gave_up)(struct nic_listener *listener, event_id packet, const char *why);
    void (*let_in_damage)(struct nic_listener *listener, const struct packet *packet);
};

struct nic {
    struct fabric *fabric;
    struct runtime *runtime;
    struct port *uplink;
    struct port *downlink;
    struct nic_listener *listener;
    struct nic_config config;
    uint32_t node;
    uint32_t nodes;

    struct timer timer;
    struct queue_pair **pairs;    /* by destination; NULL until it is used */
    struct queue_pair *resenders; /* in the order in which they went back */
    bool has_dead_pair;
    struct packet_queue unsent;
    uint64_t unsent_bytes;
    uint32_t posted_bytes; /* of the latest message */

    struct packet_queue received;
    uint64_t received_bytes;
    struct queue_pair *parked; /* of other NICs, until there is room here */
};

/* The caller fills in the first group of fields first. The listener may come later. */
bool nic_start(struct nic *nic);
void nic_destroy(struct nic *nic);

/* For the card. */

/* How many more bytes the send queue takes. */
static inline uint32_t nic_room(const struct nic *nic)
{
    return nic->config.send_bytes - (uint32_t)nic->unsent_bytes;
}

/* Empties the payload. Each fragment but a message's last must be a multiple of the MTU. */
void nic_post(struct nic *nic, struct fragment *fragment);

/* The oldest packet that the card has yet to take, or NULL. */
static inline const struct packet *nic_front(const struct nic *nic)
{
    return nic->received.first;
}

/* Acknowledges the front packet. The caller owns the payload. */
void nic_take(struct nic *nic, struct fragment *fragment);

bool nic_has_heard_from(const struct nic *nic, uint32_t node);

/* Sets up afresh those of the card's connections in which either end has given up. */
void nic_reconnect(struct nic *nic);

/* For the rest of the fabric. */

void nic_receive(struct nic *nic, struct packet *packet);

/* Sends the next packet if it may, and otherwise sees to it that it will. */
void nic_transmit(struct nic *nic);

/* Traces a packet, and gives it to the link. Returns its event. */
event_id nic_emit(struct nic *nic, struct packet *packet, event_id cause);

void nic_list_resender(struct nic *nic, struct queue_pair *pair);

static inline bool nic_has_room_for(const struct nic *nic, const struct packet *packet)
{
    return nic->config.receive_bytes == 0 ||
           nic->received_bytes + packet->fragment.payload.bytes <= nic->config.receive_bytes;
}

static inline bool nic_card_is_at_work(const struct nic *nic)
{
    return !nic->listener->is_at_work || nic->listener->is_at_work(nic->listener);
}

#endif
