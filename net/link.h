/*
 * One direction of a cable, with the queue in front of it. Packets leave in order at the link's
 * rate, and arrive whole after its delay. Not modelled: loss, pause frames, a limit on the queue.
 */
#ifndef NET_LINK_H
#define NET_LINK_H

#include "core/scheduler.h"
#include "net/packet.h"

typedef void link_receiver(void *context, struct packet *packet);

struct wire {
    struct scheduler *scheduler;
    struct timer timer;
    uint32_t megabits_per_second;
    picoseconds delay;
    picoseconds free_at; /* when the last queued packet will have left */
    struct packet_queue packets;
    link_receiver *receive;
    void *context;
};

/* The caller fills in the scheduler, rate, delay and receiver first. */
bool link_start(struct wire *link);

void link_send(struct wire *link, struct packet *packet);

#endif
