/* What a fabric has counted since it was made. */
#ifndef NET_COUNTERS_H
#define NET_COUNTERS_H

#include <stdbool.h>

#include "core/time.h"

struct packet_counts {
    uint64_t data;    /* SENDs and WRITEs, resends among them */
    uint64_t ack;     /* NAKs too */
    uint64_t dropped; /* by a fault, a full buffer or a bad ICRC */
    uint64_t resent;
    uint64_t paused; /* pause frames, without those that end a pause */
    uint64_t marked;
    uint64_t cnp;
};

/* One direction of a link, with the queue in front of it. */
struct port_counters {
    uint64_t packets;
    uint64_t bytes;   /* on the wire, with preambles and gaps */
    picoseconds busy; /* to the end of the packet that is leaving */
    uint64_t queue_bytes;
    uint64_t queue_peak_bytes;
    uint64_t pauses; /* how often the other end has paused it */
    picoseconds paused;
    uint64_t marks;
    uint64_t drops;   /* at its queue or on the link */
    uint64_t resends; /* among its packets */
};

/* The data from one card to another, and what came back. */
struct queue_pair_counters {
    uint32_t source;
    uint32_t destination;
    uint64_t packets; /* data, with resends */
    uint64_t resends;
    uint64_t delivered_bytes; /* of payload that has come in order */
    uint64_t drops;           /* of its packets in either direction */
    uint64_t duplicates;      /* that have come to the destination */
    uint64_t bad_icrcs;
    uint64_t naks;
    uint64_t rnr_naks;
    uint64_t timeouts;
    uint64_t marks;
    uint64_t cnps;
    uint32_t megabits_per_second; /* that it may send at now */
    bool has_given_up;
};

#endif
