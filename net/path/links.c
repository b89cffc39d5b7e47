/* The hooks of ports and links. */
#include "net/path/state.h"

void path_copy_packet(struct fabric_paths *paths, struct packet *copy, const struct packet *packet)
{
    (void)paths;
    *packet_path(copy) = *packet_path(packet);
}

static struct cost sending_cost(const struct fabric_paths *paths, const struct port *port,
                                const struct packet *packet)
{
    const enum activity flight = packet_path(packet)->flight;

    return cost_of_time(packet->attempt > 0 ? ACTIVITY_RESEND : flight,
                        paths->ports[port->index].rate,
                        port_sending_time(port, packet_wire_bytes(packet)));
}

/* Whether whoever waits behind the packet is queueing, and not just sending its own data. */
static bool is_in_the_way(const struct port *port, const struct port_path *path,
                          const struct packet *packet)
{
    return !packet_is_data(packet) ||
           (port->from_switch && packet->pair != path->latest_pair &&
            (port->waiting.first || path->link.free.time > stamp_of(packet)->time));
}

void path_launch(struct fabric_paths *paths, const struct port *port, struct packet *packet)
{
    struct port_path *const path = &paths->ports[port->index];
    struct stamp *const stamp = stamp_of(packet);

    if (packet_is_pfc(packet)) {
        *packet_path(packet) = (struct packet_path){path->asked, ACTIVITY_PAUSE};
    } else if (packet_takes_buffer(packet)) {
        stamp_wait(stamp, &path->resumed, ACTIVITY_PAUSE);
    }
    const struct cost sending = sending_cost(paths, port, packet);
    struct cost for_others = sending;

    if (is_in_the_way(port, path, packet)) {
        for_others.activity = ACTIVITY_SHARED_LINK;
    }
    if (packet_is_data(packet)) {
        resource_book(&path->link, stamp, for_others);
    } else {
        resource_slip_in(
            &path->link, stamp, for_others,
            port_sending_time(port, largest_packet_bytes(paths->fabric->config.nic.mtu)));
    }

    /* Packets that reach a switch together are queued in the order of their ports' timers. */
    if (port->from_switch && !packet_is_pfc(packet)) {
        line_set_precedence(&path->link.line, packet->ports[packet->hop - 1]);
    }

    /* Only a fault's copy takes a link unseen. */
    catch_up(paths, stamp, ACTIVITY_SHARED_LINK, CAUSE_FAULT);
    if (path->link.free.time != stamp->time + sending.time) {
        path->link.free = *stamp;
        stamp_spend(&path->link.free, for_others);
    }
    if (packet_is_data(packet)) {
        path->latest_pair = packet->pair;
        if (!port->from_switch) {
            path_leave_nic(paths, packet, sending);
        }
    }
}

static void cross_link(const struct fabric_paths *paths, const struct port *port,
                       const struct packet *packet)
{
    const struct fabric_config *const config = &paths->fabric->config;
    const struct cost sending = sending_cost(paths, port, packet);
    const enum activity flight = sending.activity;
    const struct cost stack = cost_of_time(flight, CAUSE_STACK, config->stack_delay);
    struct stamp *const stamp = stamp_of(packet);

    stamp_spend(stamp, sending);
    if (!port->from_switch) {
        stamp_spend(stamp, stack);
    }
    stamp_spend(stamp, cost_of_time(flight, paths->ports[port->index].delay,
                                    paths->fabric->topology.links[port->index / 2].delay));
    stamp_spend(stamp,
                port->to_switch ? cost_of_time(flight, CAUSE_SWITCH, config->switch_delay) : stack);
    catch_up(paths, stamp, flight, CAUSE_FAULT);
}

void path_arrive(struct fabric_paths *paths, const struct port *port, struct packet *packet)
{
    cross_link(paths, port, packet);
    if (packet_is_pfc(packet)) {
        if (packet->fragment.verb == VERB_RESUME) {
            paths->ports[port_opposite(port->index)].resumed = *stamp_of(packet);
        }
    } else if (packet_is_on_last_link(packet)) {
        struct pair_path *const pair = packet->pair->path;

        *(packet_is_data(packet) ? &pair->at_responder : &pair->at_requester) = *stamp_of(packet);
    }
}

void path_ask_for_pause(struct fabric_paths *paths, const struct port *port,
                        const struct packet *packet)
{
    paths->ports[port->index].asked = *stamp_of(packet);
}
