/*
 * A node's RoCE stack: one reliable connection to every node, itself included.
 *
 * It cuts fragments at the MTU, numbers the packets, and keeps at most a window of them
 * unacknowledged on each connection. It sends in the order posted, so a closed window holds up
 * other peers too. A packet is acknowledged when the card takes it; that is how a card that cannot
 * take more pushes back on its senders. Not modelled: loss, and so NAKs, timers and resends.
 */
#ifndef NET_NIC_H
#define NET_NIC_H

#include "core/runtime.h"
#include "net/config.h"
#include "net/counters.h"
#include "net/link.h"
#include "net/packet.h"

struct queue_pair {
    uint32_t next_psn;
    uint32_t unacknowledged_psn;
    uint32_t expected_psn;
};

/* How the NIC calls its card. */
struct nic_listener {
    void (*packet_arrived)(struct nic_listener *listener);
    void (*room_freed)(struct nic_listener *listener);
};

struct nic {
    struct runtime *runtime;
    struct pool *packet_pool;
    struct wire *uplink;
    struct nic_listener *listener;
    struct nic_config config;
    uint32_t node;
    uint32_t nodes;

    struct timer timer;
    bool timer_is_set;
    struct queue_pair *queue_pairs;
    struct packet_queue unsent;
    uint64_t unsent_bytes;
    struct packet_queue received;
    struct packet_counts counts;
};

/* The caller fills in the first group of fields first. The listener may come later. */
bool nic_start(struct nic *nic);
void nic_destroy(struct nic *nic);

/* How many more bytes the send queue takes. */
static inline uint32_t nic_room(const struct nic *nic)
{
    return nic->config.send_bytes - (uint32_t)nic->unsent_bytes;
}

/* Takes over the payload. Each fragment but a message's last must be a multiple of the MTU. */
void nic_post(struct nic *nic, const struct fragment *fragment);

/* The oldest packet that the card has yet to take, or NULL. */
static inline const struct packet *nic_front(const struct nic *nic)
{
    return nic->received.first;
}

/* Whether any data has come from the node. Once in 2^24 packets it wrongly says no. */
static inline bool nic_has_heard_from(const struct nic *nic, uint32_t node)
{
    return nic->queue_pairs[node].expected_psn != 0;
}

/* Acknowledges the front packet. The caller owns the payload. */
struct fragment nic_take(struct nic *nic);

/* The end of the link that leads to this NIC. */
link_receiver nic_receive;

#endif
