/* A RoCEv2 packet on a reliable connection. Its headers are fields here; no frame is built. */
#ifndef NET_PACKET_H
#define NET_PACKET_H

#include <stdbool.h>
#include <stdint.h>

#include "core/payload.h"
#include "core/time.h"
#include "core/util.h"
#include "traces/event.h"

enum verb {
    VERB_SEND,
    VERB_WRITE,
    VERB_ACK,
};

enum {
    PSN_MASK = 0xFFFFFF
}; /* packet numbers have 24 bits */

/* Consecutive bytes of one SEND or WRITE message. */
struct fragment {
    enum verb verb;
    uint32_t peer; /* the node at the other end, seen from whoever holds the fragment */
    bool first;
    bool last;
    bool to_host;     /* WRITE: the target is in host memory */
    uint64_t address; /* WRITE: where this fragment's first byte goes */
    event_id message;
    struct payload payload;
};

struct packet {
    struct packet *next;
    uint32_t source;
    uint32_t destination;
    uint32_t psn;
    picoseconds posted;  /* when its sender's card gave it to the NIC */
    picoseconds arrival; /* at the end of the link that it is on, or was on last */
    event_id event;
    struct fragment fragment;
};

struct packet_queue {
    struct packet *first;
    struct packet *last;
};

static inline void packet_queue_push(struct packet_queue *queue, struct packet *packet)
{
    packet->next = NULL;
    if (queue->first) {
        queue->last->next = packet;
    } else {
        queue->first = packet;
    }
    queue->last = packet;
}

static inline struct packet *packet_queue_pop(struct packet_queue *queue)
{
    struct packet *const packet = queue->first;

    queue->first = packet->next;
    return packet;
}

/* How many bytes' time the packet takes on a link. */
static inline uint64_t packet_wire_bytes(const struct packet *packet)
{
    enum {
        PREAMBLE_AND_GAP = 20,
        ETHERNET = 14 + 4,
        IPV4_AND_UDP = 20 + 8,
        BASE_TRANSPORT = 12,
        ICRC = 4,
        RDMA_TARGET = 16,
        ACKNOWLEDGE = 4,
    };
    const struct fragment *const fragment = &packet->fragment;
    uint64_t bytes = PREAMBLE_AND_GAP + ETHERNET + IPV4_AND_UDP + BASE_TRANSPORT + ICRC;

    if (fragment->verb == VERB_ACK) {
        bytes += ACKNOWLEDGE;
    } else if (fragment->verb == VERB_WRITE && fragment->first) {
        bytes += RDMA_TARGET;
    }
    return bytes + round_up(fragment->payload.bytes, 4);
}

#endif
