#include "net/nic.h"

#include <assert.h>
#include <stdlib.h>

#include "traces/tracer.h"

static uint32_t psn_after(uint32_t psn)
{
    return (psn + 1) & PSN_MASK;
}

static bool can_send_next(const struct nic *nic)
{
    if (!nic->unsent.first) {
        return false;
    }
    const struct queue_pair *const pair = &nic->queue_pairs[nic->unsent.first->destination];

    return ((pair->next_psn - pair->unacknowledged_psn) & PSN_MASK) < nic->config.window;
}

static void put_on_link(struct nic *nic, struct packet *packet, event_id cause)
{
    packet->event =
        TRACE(nic->runtime, TRACE_PACKET, nic->node, cause, packet, packet->fragment.verb,
              packet->destination, packet->psn, packet->fragment.payload.bytes);
    link_send(nic->uplink, packet);
}

static void send_next(struct nic *nic)
{
    struct packet *const packet = packet_queue_pop(&nic->unsent);
    struct queue_pair *const pair = &nic->queue_pairs[packet->destination];

    packet->psn = pair->next_psn;
    pair->next_psn = psn_after(pair->next_psn);
    nic->unsent_bytes -= packet->fragment.payload.bytes;
    nic->counts.data++;
    put_on_link(nic, packet, packet->fragment.message);
}

/* Data goes only to a free link, so an acknowledgement waits for one data packet at most. */
static void transmit(struct nic *nic)
{
    struct scheduler *const scheduler = &nic->runtime->scheduler;

    if (nic->timer_is_set) {
        return;
    }
    if (can_send_next(nic) && nic->uplink->free_at <= scheduler->now) {
        send_next(nic);
        nic->listener->room_freed(nic->listener);
    }
    if (can_send_next(nic)) {
        nic->timer_is_set = true;
        scheduler_set(scheduler, &nic->timer, nic->uplink->free_at);
    }
}

static void link_became_free(struct timer *timer)
{
    struct nic *const nic = CONTAINER_OF(timer, struct nic, timer);

    nic->timer_is_set = false;
    transmit(nic);
}

bool nic_start(struct nic *nic)
{
    nic->queue_pairs = calloc(nic->nodes, sizeof *nic->queue_pairs);
    return nic->queue_pairs &&
           scheduler_add(&nic->runtime->scheduler, &nic->timer, link_became_free);
}

void nic_destroy(struct nic *nic)
{
    free(nic->queue_pairs);
}

void nic_post(struct nic *nic, const struct fragment *fragment)
{
    struct fragment rest = *fragment;

    assert(rest.peer < nic->nodes);
    nic->unsent_bytes += rest.payload.bytes;
    do {
        struct packet *const packet = pool_take(nic->packet_pool);
        const uint32_t bytes = clip(rest.payload.bytes, nic->config.mtu);

        packet->source = nic->node;
        packet->destination = rest.peer;
        packet->posted = nic->runtime->scheduler.now;
        packet->fragment = rest;
        packet->fragment.peer = nic->node;
        packet->fragment.payload = payload_take(&nic->runtime->payloads, &rest.payload, bytes);
        packet->fragment.last = rest.last && rest.payload.bytes == 0;
        packet_queue_push(&nic->unsent, packet);
        rest.first = false;
        rest.address += bytes;
    } while (rest.payload.bytes > 0);
    transmit(nic);
}

struct fragment nic_take(struct nic *nic)
{
    struct packet *const packet = packet_queue_pop(&nic->received);
    const struct fragment fragment = packet->fragment;

    /* The packet goes back as its own acknowledgement, with the same number. */
    packet->destination = packet->source;
    packet->source = nic->node;
    packet->fragment = (struct fragment){.verb = VERB_ACK};
    nic->counts.ack++;
    put_on_link(nic, packet, packet->event);
    return fragment;
}

void nic_receive(void *context, struct packet *packet)
{
    struct nic *const nic = context;
    struct queue_pair *const pair = &nic->queue_pairs[packet->source];

    if (packet->fragment.verb == VERB_ACK) {
        pair->unacknowledged_psn = psn_after(packet->psn);
        pool_give(nic->packet_pool, packet);
        transmit(nic);
        return;
    }
    assert(packet->psn == pair->expected_psn && "the fabric loses and reorders nothing");
    pair->expected_psn = psn_after(pair->expected_psn);
    packet_queue_push(&nic->received, packet);
    nic->listener->packet_arrived(nic->listener);
}
