/*
 * A flow is all that one host sends to one queue pair of another: requests of its own, and answers
 * to the requests of the flow that runs the other way, which is its partner.
 */
#ifndef NET_CAPTURE_FLOW_H
#define NET_CAPTURE_FLOW_H

#include <sys/queue.h>

#include "net/capture/numbers.h"
#include "net/capture/taps.h"

enum tally {
    TALLY_PACKETS, /* requests, with resends */
    TALLY_BYTES,   /* of their payloads, without resends */
    TALLY_MESSAGES,
    TALLY_GAPS,
    TALLY_MISSING, /* packet numbers that never came */
    TALLY_LATE,    /* packets that filled a gap, with no sign that their sender had gone back */
    TALLY_RESENDS,
    TALLY_RESTARTS,
    TALLY_READ_RESPONSES,
    TALLY_READ_BYTES,
    TALLY_ACKS,
    TALLY_NAKS, /* the sum of the six that follow */
    TALLY_SEQUENCE_NAKS,
    TALLY_RNR_NAKS,
    TALLY_INVALID_REQUEST_NAKS,
    TALLY_ACCESS_NAKS,
    TALLY_OPERATION_NAKS,
    TALLY_OTHER_NAKS,
    TALLY_CNPS,
    TALLY_MARKS,
    TALLY_BAD_ICRCS,
    TALLY_COYOTE_ICRCS,
    TALLY_UNCHECKED_ICRCS,
    TALLY_UNKNOWN_OPCODES,
    TALLY_COPIES, /* frames that another place had shown, which count as nothing else */
    TALLY_COUNT,
};

struct tallies {
    uint64_t of[TALLY_COUNT];
    uint64_t frames;
    int64_t first_ns;
    int64_t last_ns;
};

struct flow_key {
    struct ip_address source;
    struct ip_address destination;
    uint32_t number; /* of the queue pair at the destination */
};

/* Where a flow waits for its partner; see pairing.h. */
struct waiting_place {
    TAILQ_ENTRY(waiting_place) neighbours;
    struct waiting_room *room;
    struct flow *flow;
};

struct flow {
    struct flow_key key; /* first, for the search tree */
    size_t index;        /* in the order of first frames */
    enum service service;
    uint32_t source_port;
    uint32_t mtu; /* 0 until a full packet has shown it */
    bool has_good_icrc;
    struct capture_taps taps;

    struct tallies requests;
    struct numbers numbers;
    int64_t first_position;
    bool starts_in_mid_message;
    int64_t following;  /* the position after that of the latest request */
    uint64_t late_run;  /* of packets in a row, up to that request, that filled gaps */
    bool is_going_back; /* that request was a resend */

    /* The request with the highest number, if it is a READ whose span is not yet known. */
    bool has_open_read;
    bool knows_read_bytes;
    int64_t read_position;
    uint32_t read_bytes;

    struct tallies answers;
    bool has_answered_psn;
    uint32_t answered_psn; /* the latest */

    struct flow *partner;
    struct waiting_place places[2];
};

/* What a frame means in its flow. */
struct sighting {
    struct flow *flow;
    bool is_copy;
    enum arrival arrival;
    int64_t position;
    uint64_t skipped; /* packet numbers, after a gap */
    bool begins_message;
};

/* The frame must be RoCE. Gives false when out of memory. */
bool flow_see(struct flow *flow, const struct captured_frame *frame, struct sighting *sighting);

void flow_free(struct flow *flow);

/* One of the six kinds of NAK. */
enum tally nak_tally(uint32_t syndrome);

void tallies_add(struct tallies *sum, const struct tallies *more);

/* For search trees whose nodes start with a key. */
int flow_key_compare(const void *a, const void *b);

#endif
