#include "sim/replay/drain.h"

#include <limits.h>

#define TIME_TO_SPARE (1000 * PS_PER_NS)

bool drain_start(struct drain *drain, const struct cluster_config *recorded)
{
    const struct fabric_config *const fabric = &recorded->fabric;
    struct error ignored;

    *drain = (struct drain){.fabric = fabric};
    return topology_build(&drain->topology, &fabric->topology, recorded->ranks,
                          fabric->link_megabits_per_second, fabric->cable_delay, &ignored);
}

void drain_destroy(struct drain *drain)
{
    topology_destroy(&drain->topology);
}

/* Of an answer. Data takes longer, but the event of its answer follows it. */
static picoseconds crossing_time(const struct drain *drain, uint32_t source, uint64_t destination)
{
    const struct topology *const topology = &drain->topology;
    const uint64_t bits = CHAR_BIT * packet_wire_bytes(&(struct packet){.fragment.verb = VERB_CNP});
    uint32_t ports[MOST_HOPS];

    if (source >= topology->ranks || destination >= topology->ranks) {
        return 0;
    }
    const uint32_t hops = topology_route(topology, source, (uint32_t)destination, ports);
    picoseconds time = (hops - 1) * drain->fabric->switch_delay;

    for (uint32_t hop = 0; hop < hops; hop++) {
        const struct link *const link = &topology->links[ports[hop] / 2];

        time += link->delay + bits * PS_PER_US / link->megabits_per_second;
    }
    return time;
}

static picoseconds time_under_way(const struct drain *drain, const struct trace_event *event)
{
    if (event->kind == TRACE_PACKET) {
        return crossing_time(drain, event->rank, event->packet.peer);
    }
    if (event->kind == TRACE_FABRIC &&
        (event->fabric.mishap == MISHAP_DELAYED || event->fabric.mishap == MISHAP_REORDERED)) {
        return crossing_time(drain, event->rank, event->fabric.peer) + event->fabric.amount;
    }
    return drain->fabric->switch_delay + 2 * drain->fabric->cable_delay;
}

void drain_note(struct drain *drain, const struct trace_event *event)
{
    drain->end = max64(drain->end, event->time + time_under_way(drain, event) +
                                       2 * drain->fabric->stack_delay + TIME_TO_SPARE);
}
