/*
 * One direction of a link, with the queue in front of it.
 *
 * Packets leave one after another at the link's rate, and arrive whole after its delay. Pause
 * frames go first, and then CNPs; all else shares the one priority that a pause stops. Not
 * modelled: a pause that runs out, and so the frames that would renew it.
 */
#ifndef NET_PORT_H
#define NET_PORT_H

#include "core/random.h"
#include "core/scheduler.h"
#include "net/counters.h"
#include "net/packet.h"
#include "net/switch.h"

struct port {
    /* What every packet needs comes first, so that it takes few lines of the cache. */
    struct timer timer;
    struct fabric *fabric;
    struct scheduler *scheduler;
    struct packet_queue on_link; /* in order of arrival */
    uint32_t backlog;            /* packets that wait, CNPs, and a pause frame to be sent */
    uint32_t byte_time;          /* in picoseconds, or 0 if that is no whole number */
    picoseconds free_at;         /* when the packet that is leaving will have left */
    picoseconds paused_since;    /* or NEVER */
    picoseconds delay;
    struct switch_buffer *from_switch; /* each is NULL where there is a card */
    struct switch_buffer *to_switch;
    struct ingress ingress; /* at its far end */
    struct port_counters counters;

    uint32_t index;
    uint32_t megabits_per_second;
    struct packet_queue waiting;
    struct packet_queue cnps;
    bool wants_pause; /* of the opposite port */
    bool has_sent_pause;
    struct random mark_chance;
    struct random fault_chance;
};

/* The caller has filled in its fabric, index, rate, delay and switches. */
bool port_start(struct port *port);

static inline bool port_is_paused(const struct port *port)
{
    return port->paused_since != NEVER;
}

picoseconds port_sending_time(const struct port *port, uint64_t wire_bytes);

/* For a card's own port. */
void port_send(struct port *port, struct packet *packet);

/* Has the other end stop sending, or go on. */
void port_ask_for_pause(struct port *port, bool wants_pause);

#endif
