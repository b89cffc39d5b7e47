#include "net/port.h"

#include "net/injector.h"
#include "net/state.h"

#define PS_PER_BYTE_AT_ONE_MEGABIT UINT64_C(8000000)

picoseconds port_sending_time(const struct port *port, uint64_t wire_bytes)
{
    if (port->byte_time > 0) {
        return wire_bytes * port->byte_time;
    }
    return divide_up(wire_bytes * PS_PER_BYTE_AT_ONE_MEGABIT, port->megabits_per_second);
}

static void show(const struct port *port, enum passage passage, const struct packet *packet)
{
    for (struct fabric_watcher *watcher = port->fabric->watchers; watcher;
         watcher = watcher->next) {
        watcher->sees(watcher, port->index, passage, packet);
    }
}

/* Only a fault makes one packet pass another. */
static void put_on_link(struct port *port, struct packet *packet)
{
    if (!port->on_link.first || port->on_link.last->arrival <= packet->arrival) {
        packet_queue_push(&port->on_link, packet);
        return;
    }
    struct packet **place = &port->on_link.first;

    while ((*place)->arrival <= packet->arrival) {
        place = &(*place)->next;
    }
    packet->next = *place;
    *place = packet;
}

/* A copy follows its original, and takes the link's time as well. */
static NOT_INLINED void run_risks(struct port *port, struct packet *packet)
{
    const picoseconds duration = port_sending_time(port, packet->wire_bytes);
    const uint32_t survivors = packet_is_pfc(packet) ? 1 : injector_strike(port, packet);

    if (survivors > 0) {
        put_on_link(port, packet);
    }
    if (survivors > 1) {
        struct packet *const copy = fabric_copy_packet(port->fabric, packet);

        copy->fate.is_copy = true;
        copy->arrival += duration;
        port->free_at += duration;
        port->counters.busy += duration;
        put_on_link(port, copy);
    }
}

static inline void begin_leaving(struct port *port, struct packet *packet)
{
    const uint64_t bytes = packet->wire_bytes;
    const picoseconds duration = port_sending_time(port, bytes);

    FOLLOW(port->fabric, path_launch, port, packet);
    port->free_at = port->scheduler->now + duration;
    port->counters.packets++;
    port->counters.bytes += bytes;
    port->counters.busy += duration;
    if (packet->attempt > 0) {
        port->counters.resends++;
    }
    packet->arrival = port->free_at + port->delay;
    show(port, PASSAGE_LEAVES, packet);
}

static inline void travel(struct port *port, struct packet *packet)
{
    if (port->fabric->injector.is_active) {
        run_risks(port, packet);
    } else {
        packet_queue_push(&port->on_link, packet);
    }
}

static inline void launch(struct port *port, struct packet *packet)
{
    begin_leaving(port, packet);
    if (port->from_switch && packet_takes_buffer(packet)) {
        switch_release(port, packet);
    }
    travel(port, packet);
}

static SELDOM struct packet *make_pause_frame(struct port *port)
{
    struct packet *const frame = pool_take(&port->fabric->packets);

    *frame = (struct packet){.fragment.verb = port->wants_pause ? VERB_PAUSE : VERB_RESUME};
    frame->wire_bytes = (uint16_t)packet_wire_bytes(frame);
    port->has_sent_pause = port->wants_pause;
    port->fabric->counts.paused += port->wants_pause;
    return frame;
}

static inline bool has_work(const struct port *port)
{
    return port->backlog > 0 &&
           (!port_is_paused(port) || port->cnps.first || port->wants_pause != port->has_sent_pause);
}

static struct packet *take_next(struct port *port)
{
    port->backlog--;
    if (port->wants_pause != port->has_sent_pause) {
        return make_pause_frame(port);
    }
    if (port->cnps.first) {
        return packet_queue_pop(&port->cnps);
    }
    port->counters.queue_bytes -= port->waiting.first->wire_bytes;
    return packet_queue_pop(&port->waiting);
}

static bool is_free(const struct port *port)
{
    return port->free_at <= port->scheduler->now;
}

/* A packet that finds the link free costs one event, its arrival. One that must wait costs two. */
static inline void set_timer(struct port *port)
{
    const picoseconds due = min64(has_work(port) ? port->free_at : NEVER,
                                  port->on_link.first ? port->on_link.first->arrival : NEVER);

    scheduler_set(port->scheduler, &port->timer, due);
}

static inline void serve(struct port *port)
{
    if (has_work(port) && is_free(port)) {
        launch(port, take_next(port));
    }
    set_timer(port);
}

static SELDOM void obey_pause_frame(struct port *port, enum verb verb)
{
    const picoseconds now = port->scheduler->now;

    if (verb == VERB_PAUSE) {
        port->paused_since = now;
        port->counters.pauses++;
    } else {
        port->counters.paused += now - port->paused_since;
        port->paused_since = NEVER;
    }
    serve(port);
    if (!port->from_switch) {
        nic_transmit(&port->fabric->nics[port_sender(&port->fabric->topology, port->index)]);
    }
}

static bool is_idle(const struct port *port)
{
    return port->backlog == 0 && is_free(port) && !port_is_paused(port);
}

/* For an idle port, and a packet that no switch's buffer has booked. */
static inline void pass_at_once(struct port *port, struct packet *packet)
{
    begin_leaving(port, packet);
    travel(port, packet);
    if (port->on_link.first == packet) {
        scheduler_set(port->scheduler, &port->timer, packet->arrival);
    }
}

static NOT_INLINED void enqueue(struct port *port, struct packet *packet)
{
    port->backlog++;
    if (packet_takes_buffer(packet)) {
        port->counters.queue_bytes += packet->wire_bytes;
        packet_queue_push(&port->waiting, packet);
    } else {
        packet_queue_push(&port->cnps, packet);
    }
    serve(port);
    port->counters.queue_peak_bytes =
        max64(port->counters.queue_peak_bytes, port->counters.queue_bytes);
}

static inline void forward(struct port *in, struct packet *packet)
{
    struct port *const out = &in->fabric->ports[packet->ports[++packet->hop]];

    if (is_idle(out) &&
        (!in->to_switch || switch_lets_through(in->to_switch, &in->ingress, packet))) {
        pass_at_once(out, packet);
    } else if (!in->to_switch || switch_admit(in, out, packet)) {
        enqueue(out, packet);
    }
}

static inline void arrive(struct port *port, struct packet *packet)
{
    struct fabric *const fabric = port->fabric;

    FOLLOW(fabric, path_arrive, port, packet);
    show(port, PASSAGE_ARRIVES, packet);
    if (packet_is_pfc(packet)) {
        obey_pause_frame(&fabric->ports[port_opposite(port->index)], packet->fragment.verb);
        pool_give(&fabric->packets, packet);
    } else if (packet_is_on_last_link(packet)) {
        nic_receive(&fabric->nics[packet->destination], packet);
    } else {
        forward(port, packet);
    }
}

/* Out of line, so that an arrival with nothing waiting, the usual event, stays short. */
static NOT_INLINED void serve_backlog(struct port *port)
{
    serve(port);
}

static void fire(struct timer *timer)
{
    struct port *const port = CONTAINER_OF(timer, struct port, timer);
    struct packet *const packet = port->on_link.first;

    if (!packet || packet->arrival != port->scheduler->now) {
        serve_backlog(port);
        return;
    }
    packet_queue_pop(&port->on_link);
    if (port->backlog > 0) {
        serve_backlog(port);
    } else if (port->on_link.first) {
        scheduler_set(port->scheduler, timer, port->on_link.first->arrival);
    }
    arrive(port, packet);
}

bool port_start(struct port *port)
{
    const uint64_t seed = random_at(port->fabric->config.seed, port->index);

    port->scheduler = &port->fabric->runtime->scheduler;
    if (PS_PER_BYTE_AT_ONE_MEGABIT % port->megabits_per_second == 0) {
        port->byte_time = (uint32_t)(PS_PER_BYTE_AT_ONE_MEGABIT / port->megabits_per_second);
    }
    port->paused_since = NEVER;
    port->mark_chance = random_from(random_at(seed, 0));
    port->fault_chance = random_from(random_at(seed, 1));
    return scheduler_add(port->scheduler, &port->timer, fire);
}

void port_send(struct port *port, struct packet *packet)
{
    if (is_idle(port)) {
        pass_at_once(port, packet);
    } else {
        enqueue(port, packet);
    }
}

void port_ask_for_pause(struct port *port, bool wants_pause)
{
    port->backlog -= port->wants_pause != port->has_sent_pause;
    port->wants_pause = wants_pause;
    port->backlog += port->wants_pause != port->has_sent_pause;
    serve(port);
}
