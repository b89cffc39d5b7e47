/*
 * One direction of a reliable connection: the requester on the card that sends data, and the
 * responder on the card that answers.
 *
 * The two ends talk only by packets, with one exception, which lets a stalled cluster come to rest:
 * the requester does not retry while the responder's NIC holds its packets, or could only refuse
 * them for ever. It does if an acknowledgement is on its way, since that may be lost.
 */
#ifndef NET_QUEUE_PAIR_H
#define NET_QUEUE_PAIR_H

#include "net/alarm.h"
#include "net/counters.h"
#include "net/dcqcn.h"
#include "net/packet.h"

enum requester_state {
    REQUESTER_READY,
    REQUESTER_BACKS_OFF, /* after "receiver not ready" */
    REQUESTER_PARKED,    /* until the other NIC has room */
    REQUESTER_DEAD,      /* it has given up, and drops all that is posted */
};

struct requester {
    enum requester_state state;
    uint32_t oldest_psn; /* that has no acknowledgement */
    uint32_t next_psn;
    struct packet_queue unacknowledged; /* the originals; copies travel */
    struct packet *resend;              /* the next of them to go again, or NULL */
    uint32_t retries;                   /* since the last progress */
    uint32_t rnr_retries;
    struct alarm alarm;
    struct dcqcn flow;
    picoseconds paced_until;

    struct queue_pair *next_resender; /* in its NIC's list, while `is_listed` */
    bool is_listed;
    struct queue_pair *next_parked; /* in the other NIC's list */
    picoseconds parked_at;
};

struct responder {
    uint32_t expected_psn;
    uint32_t msn;
    uint32_t held;  /* packets that the card has yet to take */
    bool has_naked; /* so it is silent until the expected packet comes */
    picoseconds next_cnp_at;
    struct alarm cnp_alarm;
    event_id marked; /* the packet that the next CNP answers */
};

struct route {
    const uint32_t *ports;
    uint32_t length;
    uint16_t sendings;
    picoseconds held_until; /* by a delay: nothing on it arrives before */
};

/* The latest packet or answer that went missing, until its number is acknowledged. */
struct loss {
    bool is_open;
    enum mishap mishap;
    enum verb verb;
    uint32_t psn;
    uint32_t port;
};

struct queue_pair {
    struct nic *sender;
    struct nic *receiver;
    struct requester requester;
    struct responder responder;
    struct route forward;
    struct route back;
    struct queue_pair_counters counters;
    uint64_t serials[PACKETS_CNP + 1]; /* by enum packet_class; kept only if there are faults */
    struct loss loss;
    struct pair_path *path; /* NULL unless paths are followed */
    uint32_t ports[];       /* of both routes */
};

/* Returns NULL when out of memory. The caller frees it. */
struct queue_pair *queue_pair_create(struct nic *sender, struct nic *receiver);

static inline struct route *packet_route(const struct packet *packet)
{
    return packet_is_data(packet) ? &packet->pair->forward : &packet->pair->back;
}

static inline uint32_t requester_outstanding(const struct requester *requester)
{
    return psn_distance(requester->oldest_psn, requester->next_psn);
}

static inline bool requester_awaits(const struct requester *requester, uint32_t psn)
{
    return psn_distance(requester->oldest_psn, psn) < requester_outstanding(requester);
}

static inline uint32_t responder_first_untaken(const struct responder *responder)
{
    return (responder->expected_psn - responder->held) & PSN_MASK;
}

static inline bool responder_has_acknowledged(const struct responder *responder, uint32_t psn)
{
    return psn_is_behind(psn, responder_first_untaken(responder));
}

/* requester.c */

/* When it may next send, a new packet or else an old one. NEVER if it must hear something first. */
picoseconds requester_ready_at(const struct queue_pair *pair, bool is_new);

void requester_send(struct queue_pair *pair, struct packet *original);
void requester_resend(struct queue_pair *pair);
void requester_take_answer(struct queue_pair *pair, const struct packet *answer);

/* The responder's NIC has begun or ceased to hold packets of it, or has answered the oldest. */
void requester_restart_timer(struct queue_pair *pair);

void requester_unpark(struct queue_pair *pair);

/* Both ends forget what has no acknowledgement. No number is used again for another packet. */
void requester_reconnect(struct queue_pair *pair);

/* responder.c */

/* Returns whether the packet is for the card. Otherwise it is gone. */
bool responder_accept(struct queue_pair *pair, struct packet *packet);

/* The card has taken the packet's payload. */
void responder_acknowledge(struct queue_pair *pair, struct packet *packet);

#endif
