/* What goes wrong in a fabric on purpose: by chance, or by a script. */
#ifndef NET_FAULT_H
#define NET_FAULT_H

#include "net/topology.h"

enum {
    MOST_FAULTS = 64,     /* in a script */
    CERTAIN = 1000000000, /* chances are parts of this */
};

#define ANY_RANK UINT32_MAX
#define ANY_BIT  UINT32_MAX

enum fault_action {
    /* These befall a packet. */
    FAULT_DROP,
    FAULT_DUPLICATE,
    FAULT_REORDER, /* it comes late, and later packets of its queue pair pass it */
    FAULT_DELAY,   /* it comes late, and they wait behind it */
    FAULT_CORRUPT, /* one bit flips */
    PACKET_FAULT_COUNT,

    FAULT_LINK_DOWN = PACKET_FAULT_COUNT, /* all that enters the link is lost, both ways */
    FAULT_SLOW_RANK, /* the card's firmware and memories; not the fabric's job */
};

enum packet_class {
    PACKETS_ANY,
    PACKETS_DATA, /* SEND or WRITE */
    PACKETS_SEND,
    PACKETS_WRITE,
    PACKETS_ACK,
    PACKETS_NAK, /* "receiver not ready" too */
    PACKETS_CNP,
};

/* A link, by the names of its ends. Both are empty if none is named. */
struct link_name {
    struct node_name sender;
    struct node_name receiver;
};

struct fault {
    enum fault_action action;

    /*
     * Packets are counted from 1 as they leave their cards, resends too, for as long as the fabric
     * lasts. Those from `first` to `last` among the ones that match are hit.
     */
    enum packet_class packets;
    uint32_t from; /* also the rank that is slow */
    uint32_t to;
    uint64_t first;
    uint64_t last; /* UINT64_MAX for all */

    struct link_name link; /* a packet is hit if it comes that way; by default on its first link */
    picoseconds at;        /* when the link goes down */
    picoseconds duration;  /* how long it is down, or NEVER; or how late the packet comes */
    uint32_t bit;          /* of the payload, modulo its size; ANY_BIT leaves it to the seed */
    uint32_t factor;       /* how many times as slow the rank is */
};

struct fault_config {
    uint32_t chances[PACKET_FAULT_COUNT]; /* for each packet, on each link */
    picoseconds longest_delay;            /* of a packet that is late by chance */
    uint32_t count;
    struct fault script[MOST_FAULTS];
};

#endif
