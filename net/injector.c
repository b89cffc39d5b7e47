#include "net/injector.h"

#include <assert.h>
#include <limits.h>

#include "net/fault_text.h"
#include "net/frame.h"
#include "net/state.h"

enum {
    NUMBER_BITS = 24
};

static_assert(MOST_FAULTS <= 64, "a packet has a bit for each scripted fault");

static bool check_rank(uint32_t rank, const struct topology *topology, struct error *error)
{
    return rank == ANY_RANK || rank < topology->ranks ||
           FAIL(error, "a fault names rank %u, which is not among the ranks, 0 to %u", rank,
                topology->ranks - 1);
}

static bool find_port(const struct link_name *link, const struct topology *topology, uint32_t *port,
                      struct error *error)
{
    struct error cause;

    *port = NO_PORT;
    if (link->sender.text[0] == '\0') {
        return true;
    }
    *port = topology_find_port(topology, link->sender.text, link->receiver.text, &cause);
    return *port != NO_PORT || FAIL(error, "a fault names the link %s:%s: %.300s",
                                    link->sender.text, link->receiver.text, cause.text);
}

bool injector_start(struct injector *injector, const struct fault_config *config,
                    const struct topology *topology, struct error *error)
{
    *injector = (struct injector){.config = config};
    for (enum fault_action action = 0; action < PACKET_FAULT_COUNT; action++) {
        injector->is_active |= config->chances[action] > 0;
    }
    for (uint32_t index = 0; index < config->count; index++) {
        const struct fault *const fault = &config->script[index];

        injector->is_active |= fault->action != FAULT_SLOW_RANK;
        if (!check_rank(fault->from, topology, error) || !check_rank(fault->to, topology, error) ||
            !find_port(&fault->link, topology, &injector->ports[index], error)) {
            return false;
        }
    }
    return true;
}

static enum packet_class class_of(const struct packet *packet)
{
    static const enum packet_class classes[] = {
        [VERB_SEND] = PACKETS_SEND, [VERB_WRITE] = PACKETS_WRITE,   [VERB_ACK] = PACKETS_ACK,
        [VERB_NAK] = PACKETS_NAK,   [VERB_NOT_READY] = PACKETS_NAK, [VERB_CNP] = PACKETS_CNP,
    };

    return classes[packet->fragment.verb];
}

static bool matches(const struct fault *fault, const struct packet *packet)
{
    const bool is_of_class = fault->packets == PACKETS_ANY || fault->packets == class_of(packet) ||
                             (fault->packets == PACKETS_DATA && packet_is_data(packet));

    return fault->action < PACKET_FAULT_COUNT && is_of_class &&
           (fault->from == ANY_RANK || fault->from == packet->source) &&
           (fault->to == ANY_RANK || fault->to == packet->destination);
}

void injector_pick(struct injector *injector, struct packet *packet)
{
    packet->fate.serial = ++packet->pair->serials[class_of(packet)];
    for (uint32_t index = 0; index < injector->config->count; index++) {
        const struct fault *const fault = &injector->config->script[index];

        if (matches(fault, packet) && ++injector->matches[index] >= fault->first &&
            injector->matches[index] <= fault->last) {
            packet->fate.script_marks |= UINT64_C(1) << index;
        }
    }
}

static bool meets_outage(const struct port *port)
{
    struct injector *const injector = &port->fabric->injector;
    const struct topology *const topology = &port->fabric->topology;
    const picoseconds now = fabric_now(port->fabric);
    bool is_down = false;

    for (uint32_t index = 0; index < injector->config->count; index++) {
        const struct fault *const fault = &injector->config->script[index];

        if (fault->action == FAULT_LINK_DOWN && now >= fault->at &&
            now - fault->at < fault->duration &&
            (port_has_same_ends(topology, port->index, injector->ports[index]) ||
             port_has_same_ends(topology, port_opposite(port->index), injector->ports[index]))) {
            injector->has_struck[index] = true;
            is_down = true;
        }
    }
    return is_down;
}

/* What one action does to one packet on one link. */
struct blow {
    picoseconds duration;
    uint32_t bit;
    bool strikes;
};

static void draw_blows(struct port *port, struct blow *blows)
{
    const struct fault_config *const config = port->fabric->injector.config;

    for (enum fault_action action = 0; action < PACKET_FAULT_COUNT; action++) {
        if (config->chances[action] > 0 &&
            random_below(&port->fault_chance, CERTAIN) < config->chances[action]) {
            const uint64_t most_ns = max64(config->longest_delay / PS_PER_NS, 1);
            const uint64_t ns = 1 + random_next(&port->fault_chance) % most_ns;

            blows[action] = (struct blow){ns * PS_PER_NS, ANY_BIT, true};
        }
    }
}

static void add_scripted_blows(const struct port *port, const struct packet *packet,
                               struct blow *blows)
{
    struct injector *const injector = &port->fabric->injector;

    for (uint64_t marks = packet->fate.script_marks; marks != 0; marks &= marks - 1) {
        const int index = __builtin_ctzll(marks);
        const struct fault *const fault = &injector->config->script[index];
        const uint32_t named = injector->ports[index];

        if (named == NO_PORT ? packet->hop == 0
                             : port_has_same_ends(&port->fabric->topology, port->index, named)) {
            blows[fault->action] = (struct blow){fault->duration, fault->bit, true};
            injector->has_struck[index] = true;
        }
    }
}

static void log_hit(const struct port *port, const struct packet *packet, enum fault_action action,
                    const struct blow *blow)
{
    struct injector *const injector = &port->fabric->injector;
    const bool is_late = action == FAULT_REORDER || action == FAULT_DELAY;

    if (injector->hit_count < MOST_FAULTS) {
        injector->hits[injector->hit_count] = (struct fault){
            .action = action,
            .packets = class_of(packet),
            .from = packet->source,
            .to = packet->destination,
            .first = packet->fate.serial,
            .last = packet->fate.serial,
            .link = packet->hop > 0 ? fabric_link_name(port) : (struct link_name){{""}, {""}},
            .duration = is_late ? blow->duration : 0,
            .bit = action == FAULT_CORRUPT ? blow->bit : ANY_BIT,
        };
    }
    injector->hit_count++;
}

/* The sender keeps the same blocks for its resends, so the damage goes into a new one. */
static void flip_payload_bit(struct payload_pools *pools, struct payload *payload, uint32_t bit)
{
    struct payload damaged = {0};
    uint8_t *const bytes = payload_extend(pools, &damaged, (uint32_t)payload->bytes);

    payload_read(payload, bytes, payload->bytes);
    bytes[bit / CHAR_BIT] ^= (uint8_t)(1U << bit % CHAR_BIT);
    payload_clear(pools, payload);
    *payload = damaged;
}

/* A packet with no payload has a number flipped that nobody but the ICRC looks at. */
static void corrupt(struct port *port, struct packet *packet, struct blow *blow)
{
    struct fabric *const fabric = port->fabric;
    struct payload *const payload = &packet->fragment.payload;
    const uint32_t bits = payload->bytes > 0 ? (uint32_t)payload->bytes * CHAR_BIT : NUMBER_BITS;

    blow->bit = blow->bit == ANY_BIT ? random_below(&port->fault_chance, bits) : blow->bit % bits;
    if (!packet->is_damaged && fabric->rules.checks_icrc) {
        packet->icrc = frame_icrc(packet, &fabric->config.nic);
    }
    packet->is_damaged = true;
    if (payload->bytes > 0) {
        flip_payload_bit(&fabric->runtime->payloads, payload, blow->bit);
    } else if (packet->fragment.verb == VERB_CNP) {
        packet->psn ^= 1U << blow->bit;
    } else {
        packet->msn ^= 1U << blow->bit;
    }
    packet->fate.flipped_bit = (uint64_t)packet->offset * CHAR_BIT + blow->bit;
    fabric_note(port, packet, MISHAP_CORRUPTED, packet->fate.flipped_bit);
}

static void deal(struct port *port, struct packet *packet, enum fault_action action,
                 struct blow *blow)
{
    if (action == FAULT_DUPLICATE) {
        fabric_note(port, packet, MISHAP_DUPLICATED, 0);
    } else if (action == FAULT_REORDER) {
        packet->fate.left_behind += blow->duration;
        fabric_note(port, packet, MISHAP_REORDERED, blow->duration);
    } else if (action == FAULT_DELAY) {
        packet->fate.held_back += blow->duration;
        fabric_note(port, packet, MISHAP_DELAYED, blow->duration);
    } else {
        corrupt(port, packet, blow);
    }
    log_hit(port, packet, action, blow);
}

/* A packet is late only at its card, since a switch has no headroom for a burst out of nowhere. */
static void make_late(struct packet *packet)
{
    struct route *const route = packet_route(packet);

    route->held_until = max64(route->held_until, packet->arrival + packet->fate.held_back);
    packet->arrival = route->held_until + packet->fate.left_behind;
}

uint32_t injector_strike(struct port *port, struct packet *packet)
{
    struct blow blows[PACKET_FAULT_COUNT] = {0};

    if (meets_outage(port)) {
        fabric_drop(port, packet, MISHAP_LINK_DOWN);
        return 0;
    }
    /* A script could not name a copy, so nothing more befalls one. */
    if (!packet->fate.is_copy) {
        draw_blows(port, blows);
        add_scripted_blows(port, packet, blows);
    }
    if (blows[FAULT_DROP].strikes) {
        log_hit(port, packet, FAULT_DROP, &blows[FAULT_DROP]);
        fabric_drop(port, packet, MISHAP_LOST);
        return 0;
    }
    for (enum fault_action action = FAULT_DUPLICATE; action < PACKET_FAULT_COUNT; action++) {
        if (blows[action].strikes) {
            deal(port, packet, action, &blows[action]);
        }
    }
    if (packet_is_on_last_link(packet)) {
        make_late(packet);
    }
    return blows[FAULT_DUPLICATE].strikes ? 2 : 1;
}

static struct error why_nothing_was_hit(const struct fault *fault, uint64_t matches)
{
    struct error why = {"no packet entered that link while it was down"};

    if (fault->action == FAULT_LINK_DOWN) {
        return why;
    }
    if (matches >= fault->first) {
        error_set(&why, "no packet that it picked came to that link");
    } else if (matches > 0) {
        error_set(&why, "only %s packet%s matched", grouped(matches).text, plural(matches));
    } else {
        error_set(&why, "no packet matched");
    }
    return why;
}

bool fabric_fault_has_missed(const struct fabric *fabric, uint32_t index, struct error *description)
{
    const struct injector *const injector = &fabric->injector;
    const struct fault *const fault = &injector->config->script[index];

    if (index >= injector->config->count || fault->action == FAULT_SLOW_RANK ||
        injector->has_struck[index]) {
        return false;
    }
    error_set(description, "the fault '%s' hit nothing: %.100s", fault_text(fault).text,
              why_nothing_was_hit(fault, injector->matches[index]).text);
    return true;
}
