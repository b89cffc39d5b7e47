#include "net/link.h"

#define PS_PER_BYTE_AT_ONE_MEGABIT UINT64_C(8000000)

static void deliver(struct timer *timer)
{
    struct wire *const link = CONTAINER_OF(timer, struct wire, timer);
    struct packet *const packet = packet_queue_pop(&link->packets);

    if (link->packets.first) {
        scheduler_set(link->scheduler, timer, link->packets.first->arrival);
    }
    link->receive(link->context, packet);
}

bool link_start(struct wire *link)
{
    return scheduler_add(link->scheduler, &link->timer, deliver);
}

void link_send(struct wire *link, struct packet *packet)
{
    const picoseconds duration = divide_up(packet_wire_bytes(packet) * PS_PER_BYTE_AT_ONE_MEGABIT,
                                           link->megabits_per_second);

    link->free_at = max64(link->free_at, link->scheduler->now) + duration;
    packet->arrival = link->free_at + link->delay;
    if (!link->packets.first) {
        scheduler_set(link->scheduler, &link->timer, packet->arrival);
    }
    packet_queue_push(&link->packets, packet);
}
