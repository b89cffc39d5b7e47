/* A RoCEv2 packet on a reliable connection. Its headers are fields here; no frame is built. */
#ifndef NET_PACKET_H
#define NET_PACKET_H

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

#include "core/payload.h"
#include "core/time.h"
#include "core/util.h"
#include "traces/event.h"

/* Traces store these numbers. */
enum verb {
    VERB_SEND,
    VERB_WRITE,
    VERB_ACK,
    VERB_NAK,       /* a gap: its number is the one that is expected */
    VERB_NOT_READY, /* an RNR NAK: its number is that of the packet that was refused */
    VERB_CNP,
    VERB_PAUSE, /* these two are PFC frames, which cross one link and have no other field */
    VERB_RESUME,
};

/* The bits in the IP header. */
enum ecn {
    ECN_OFF = 0,
    ECN_CAPABLE = 2,
    ECN_MARKED = 3,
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
    bool to_host;         /* WRITE: the target is in host memory */
    uint32_t write_bytes; /* the first of a WRITE: the length of the whole message */
    uint64_t address;     /* WRITE: where this fragment's first byte goes */
    event_id message;
    struct payload payload;
};

struct queue_pair;

/* What the faults have done to a packet, and have in store for it. */
struct packet_fate {
    uint64_t script_marks;   /* a bit for each scripted fault that has picked it */
    uint64_t serial;         /* among the packets of its class between its two cards */
    picoseconds held_back;   /* on its last link, with all that follows it */
    picoseconds left_behind; /* likewise, but alone */
    uint64_t flipped_bit;    /* the latest, counted from the start of its message */
    bool is_copy;
};

struct packet {
    /* What each hop needs comes first, with the fragment's verb, to share a line of the cache. */
    struct packet *next;
    picoseconds arrival;     /* at the end of the link that it is on, or was on last */
    struct queue_pair *pair; /* whose data it is, or answers */
    const uint32_t *ports;   /* of its route; this and the next two are set when it is sent */
    uint16_t wire_bytes;
    uint8_t last_hop;
    uint8_t hop;     /* how many links it has crossed before the one that it is on */
    bool is_damaged; /* a bit has flipped since it was sent with `icrc`; its payload is one slice */
    uint16_t sending; /* counts those on its route, and wraps */
    uint32_t attempt; /* how often it has been sent before */
    enum ecn ecn;
    uint32_t destination;
    uint32_t psn;
    struct fragment fragment;
    picoseconds posted; /* when its sender's card gave it to the NIC */
    event_id event;

    uint32_t source;
    uint32_t msn;    /* an ACK or NAK: how many whole messages the card has taken, modulo 2^24 */
    uint32_t offset; /* of its payload within its message */
    uint32_t icrc;
    struct packet_fate fate;
};

static_assert(sizeof(struct packet) <= 192, "a packet should fill three lines of the cache");

static inline bool packet_is_on_last_link(const struct packet *packet)
{
    return packet->hop == packet->last_hop;
}

static inline bool packet_is_data(const struct packet *packet)
{
    return packet->fragment.verb <= VERB_WRITE;
}

static inline bool packet_is_pfc(const struct packet *packet)
{
    return packet->fragment.verb >= VERB_PAUSE;
}

static inline uint32_t psn_plus(uint32_t psn, uint32_t steps)
{
    return (psn + steps) & PSN_MASK;
}

static inline uint32_t psn_before(uint32_t psn)
{
    return (psn - 1) & PSN_MASK;
}

/* How many steps lead forward from one number to the other. */
static inline uint32_t psn_distance(uint32_t from, uint32_t to)
{
    return (to - from) & PSN_MASK;
}

/* Half of all numbers lie behind any one. */
static inline bool psn_is_behind(uint32_t psn, uint32_t other)
{
    return psn_distance(other, psn) > PSN_MASK / 2;
}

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
        CNP_PADDING = 16,
        PAUSE_FRAME = 64,
    };
    const struct fragment *const fragment = &packet->fragment;
    const uint64_t headers = PREAMBLE_AND_GAP + ETHERNET + IPV4_AND_UDP + BASE_TRANSPORT + ICRC;
    const uint64_t padded = round_up(fragment->payload.bytes, 4);

    switch (fragment->verb) {
    case VERB_SEND:
        return headers + padded;
    case VERB_WRITE:
        return headers + (fragment->first ? RDMA_TARGET : 0) + padded;
    case VERB_CNP:
        return headers + CNP_PADDING;
    case VERB_PAUSE:
    case VERB_RESUME:
        return PREAMBLE_AND_GAP + PAUSE_FRAME;
    default:
        return headers + ACKNOWLEDGE;
    }
}

static inline uint64_t largest_packet_bytes(uint32_t mtu)
{
    const struct packet largest = {
        .fragment = {.verb = VERB_WRITE, .first = true, .payload.bytes = mtu},
    };

    return packet_wire_bytes(&largest);
}

#endif
