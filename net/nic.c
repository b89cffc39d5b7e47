#include "net/nic.h"

#include <assert.h>
#include <stdlib.h>

#include "net/frame.h"
#include "net/state.h"
#include "net/trouble.h"
#include "traces/tracer.h"

event_id nic_emit(struct nic *nic, struct packet *packet, event_id cause)
{
    const event_id event =
        TRACE(nic->runtime, TRACE_PACKET, nic->node, cause, packet, packet->fragment.verb,
              packet->destination, packet->psn, packet->fragment.payload.bytes, packet->attempt);
    struct route *const route = packet_route(packet);

    packet->event = event;
    packet->ports = route->ports;
    packet->wire_bytes = (uint16_t)packet_wire_bytes(packet);
    packet->last_hop = (uint8_t)(route->length - 1);
    packet->sending = route->sendings++;
    if (nic->fabric->injector.is_active) {
        injector_pick(&nic->fabric->injector, packet);
    }
    port_send(nic->uplink, packet);
    return event;
}

void nic_list_resender(struct nic *nic, struct queue_pair *pair)
{
    struct queue_pair **end = &nic->resenders;

    if (pair->requester.is_listed) {
        return;
    }
    while (*end) {
        end = &(*end)->requester.next_resender;
    }
    *end = pair;
    pair->requester.next_resender = NULL;
    pair->requester.is_listed = true;
}

static struct packet *take_unsent(struct nic *nic)
{
    nic->unsent_bytes -= nic->unsent.first->fragment.payload.bytes;
    return packet_queue_pop(&nic->unsent);
}

static SELDOM void flush_dead_work(struct nic *nic)
{
    while (nic->unsent.first && nic->unsent.first->pair->requester.state == REQUESTER_DEAD) {
        trouble_note_use(nic->unsent.first->pair);
        FOLLOW(nic->fabric, path_flush_packet, nic->unsent.first);
        fabric_free_packet(nic->fabric, take_unsent(nic));
        nic->listener->room_freed(nic->listener);
    }
}

struct turn {
    picoseconds at;
    struct queue_pair *resender; /* NULL for a new packet */
};

/* Data goes only to a free link, so an answer waits for one data packet at most. */
static picoseconds link_free_at(const struct nic *nic)
{
    const struct port *const uplink = nic->uplink;

    return port_is_paused(uplink) ? NEVER : max64(uplink->free_at, uplink->scheduler->now);
}

static SELDOM struct turn next_resend(struct nic *nic)
{
    struct turn turn = {.at = NEVER};

    for (struct queue_pair **place = &nic->resenders; *place;) {
        struct requester *const requester = &(*place)->requester;
        const picoseconds at = max64(requester_ready_at(*place, false), link_free_at(nic));

        if (at < turn.at) {
            turn = (struct turn){at, *place};
        }
        requester->is_listed = requester->resend != NULL;
        if (requester->is_listed) {
            place = &requester->next_resender;
        } else {
            *place = requester->next_resender;
        }
    }
    return turn;
}

static inline struct turn next_turn(struct nic *nic)
{
    const struct turn resend = nic->resenders ? next_resend(nic) : (struct turn){.at = NEVER};

    if (nic->has_dead_pair) {
        flush_dead_work(nic);
    }
    if (!nic->unsent.first) {
        return resend;
    }
    const picoseconds at =
        max64(requester_ready_at(nic->unsent.first->pair, true), link_free_at(nic));

    return at < resend.at ? (struct turn){.at = at} : resend;
}

static NOT_INLINED void transmit(struct nic *nic)
{
    struct scheduler *const scheduler = &nic->runtime->scheduler;
    struct turn turn = next_turn(nic);

    if (turn.at == scheduler->now) {
        if (turn.resender) {
            requester_resend(turn.resender);
        } else {
            struct packet *const packet = take_unsent(nic);

            requester_send(packet->pair, packet);
            nic->listener->room_freed(nic->listener);
        }
        turn = next_turn(nic);
    }
    scheduler_set(scheduler, &nic->timer, turn.at);
}

void nic_transmit(struct nic *nic)
{
    if (nic->timer.due > max64(nic->runtime->scheduler.now, nic->uplink->free_at)) {
        transmit(nic);
    }
}

static void take_turn(struct timer *timer)
{
    transmit(CONTAINER_OF(timer, struct nic, timer));
}

bool nic_start(struct nic *nic)
{
    nic->pairs = calloc(nic->nodes, sizeof(struct queue_pair *));
    return nic->pairs && scheduler_add(&nic->runtime->scheduler, &nic->timer, take_turn);
}

void nic_destroy(struct nic *nic)
{
    free(nic->pairs);
}

/* Returns NULL when out of memory. */
static struct queue_pair *pair_to(struct nic *nic, uint32_t peer)
{
    struct fabric *const fabric = nic->fabric;

    if (nic->pairs[peer]) {
        return nic->pairs[peer];
    }
    struct queue_pair *const pair = queue_pair_create(nic, &fabric->nics[peer]);

    if (!pair || !ARRAY_ADD(&fabric->pairs, pair)) {
        free(pair);
        return NULL;
    }
    nic->pairs[peer] = pair;
    FOLLOW(fabric, path_add_pair, pair);
    return pair;
}

/* Of the fragment's bytes from `done` on. Its payload holds only those. */
static struct packet *cut_packet(struct nic *nic, struct queue_pair *pair,
                                 struct fragment *fragment, uint32_t done)
{
    struct packet *const packet = pool_take(&nic->fabric->packets);
    const uint32_t bytes = clip(fragment->payload.bytes, nic->config.mtu);
    const bool is_first = fragment->first && done == 0;
    const bool is_last = fragment->last && bytes == fragment->payload.bytes;
    const struct payload payload = payload_take(&nic->runtime->payloads, &fragment->payload, bytes);

    *packet = (struct packet){
        .pair = pair,
        .source = nic->node,
        .destination = fragment->peer,
        .ecn = fabric_uses(nic->fabric, CONGESTION_ECN) ? ECN_CAPABLE : ECN_OFF,
        .offset = is_first ? 0 : nic->posted_bytes,
        .posted = fabric_now(nic->fabric),
        .fragment =
            {
                .verb = fragment->verb,
                .peer = nic->node,
                .first = is_first,
                .last = is_last,
                .to_host = fragment->to_host,
                .write_bytes = fragment->write_bytes,
                .address = fragment->address + done,
                .message = fragment->message,
                .payload = payload,
            },
    };
    nic->posted_bytes = packet->offset + bytes;
    FOLLOW(nic->fabric, path_cut_packet, packet);
    return packet;
}

void nic_post(struct nic *nic, struct fragment *fragment)
{
    assert(fragment->peer < nic->nodes);
    struct queue_pair *const pair = pair_to(nic, fragment->peer);

    if (!pair) {
        payload_clear(&nic->runtime->payloads, &fragment->payload);
        nic->runtime->out_of_memory = true;
        return;
    }
    nic->unsent_bytes += fragment->payload.bytes;
    for (uint32_t done = 0; done == 0 || fragment->payload.bytes > 0; done += nic->config.mtu) {
        packet_queue_push(&nic->unsent, cut_packet(nic, pair, fragment, done));
    }
    nic_transmit(nic);
}

void nic_take(struct nic *nic, struct fragment *fragment)
{
    struct packet *const packet = packet_queue_pop(&nic->received);

    *fragment = packet->fragment;
    nic->received_bytes -= packet->fragment.payload.bytes;
    responder_acknowledge(packet->pair, packet);
    for (; nic->parked; nic->parked = nic->parked->requester.next_parked) {
        requester_unpark(nic->parked);
    }
}

bool nic_has_heard_from(const struct nic *nic, uint32_t node)
{
    const struct queue_pair *const pair = nic->fabric->nics[node].pairs[nic->node];

    return pair && pair->counters.delivered_bytes > 0;
}

void nic_reconnect(struct nic *nic)
{
    for (size_t index = 0; index < nic->fabric->pairs.count; index++) {
        struct queue_pair *const pair = nic->fabric->pairs.items[index];

        if (pair->counters.has_given_up && pair->requester.state != REQUESTER_PARKED &&
            (pair->sender == nic || pair->receiver == nic)) {
            requester_reconnect(pair);
            nic_transmit(pair->sender);
        }
    }
}

static bool has_bad_icrc(const struct nic *nic, const struct packet *packet)
{
    return packet->is_damaged && nic->fabric->rules.checks_icrc &&
           frame_icrc(packet, &nic->config) != packet->icrc;
}

/* A real queue pair serves both directions, so one that has died hears nothing more. */
static bool is_deaf_to(const struct nic *nic, uint32_t peer)
{
    return nic->has_dead_pair && nic->pairs[peer] &&
           nic->pairs[peer]->requester.state == REQUESTER_DEAD;
}

static void let_in(struct nic *nic, struct packet *packet)
{
    if (packet->is_damaged && !nic->fabric->rules.checks_icrc && nic->listener->let_in_damage) {
        nic->listener->let_in_damage(nic->listener, packet);
    }
    nic->received_bytes += packet->fragment.payload.bytes;
    packet_queue_push(&nic->received, packet);
    nic->listener->packet_arrived(nic->listener);
}

void nic_receive(struct nic *nic, struct packet *packet)
{
    struct queue_pair *const pair = packet->pair;

    if (has_bad_icrc(nic, packet)) {
        pair->counters.bad_icrcs++;
        fabric_drop(nic->downlink, packet, MISHAP_BAD_ICRC);
    } else if (is_deaf_to(nic, packet->source)) {
        fabric_drop(nic->downlink, packet, MISHAP_DEAD_END);
    } else if (!packet_is_data(packet)) {
        requester_take_answer(pair, packet);
        pool_give(&nic->fabric->packets, packet);
        nic_transmit(nic);
    } else if (responder_accept(pair, packet)) {
        let_in(nic, packet);
    }
}
