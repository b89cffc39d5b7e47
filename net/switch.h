/*
 * A switch's buffer, which all its ports share: what it admits, marks, drops and pauses.
 *
 * The thresholds are dynamic: a queue may hold as much as is still free. With PFC that is counted
 * for the port that a packet came by, which is paused when it has more; what is then still on its
 * way goes into that port's headroom. Without PFC it is counted for the port that the packet will
 * leave by, and the rest is dropped. A packet counts until it starts to leave.
 */
#ifndef NET_SWITCH_H
#define NET_SWITCH_H

#include "net/packet.h"

struct port;

struct switch_buffer {
    uint64_t bytes;
    uint64_t used_bytes;
};

/* What a switch holds of the packets that have come by one port. */
struct ingress {
    uint64_t shared_bytes;
    uint64_t headroom_bytes;
    uint64_t headroom_used_bytes;
    bool has_paused; /* the port, or is about to */
};

/* CNPs and pause frames are few and small, and have queues of their own. */
static inline bool packet_takes_buffer(const struct packet *packet)
{
    return packet->fragment.verb < VERB_CNP;
}

static inline uint64_t switch_free_bytes(const struct switch_buffer *buffer)
{
    return buffer->bytes - buffer->used_bytes;
}

/* Whether admitting a packet for an idle port, and releasing it at once, would change nothing. */
static inline bool switch_lets_through(const struct switch_buffer *buffer,
                                       const struct ingress *ingress, const struct packet *packet)
{
    return !ingress->has_paused &&
           ingress->shared_bytes + packet->wire_bytes <= switch_free_bytes(buffer);
}

/* Adds a port's share to the buffer that it leads to. The opposite port must be set up too. */
void switch_attach(struct port *in);

/* Returns false if it has dropped the packet. */
bool switch_admit(struct port *in, struct port *out, struct packet *packet);

void switch_release(const struct port *out, const struct packet *packet);

#endif
