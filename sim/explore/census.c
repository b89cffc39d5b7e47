#include "sim/explore/census.h"

#include <stdlib.h>
#include <string.h>

static struct link_name name_port(const struct topology *topology, uint32_t port)
{
    return (struct link_name){topology->names[port_sender(topology, port)],
                              topology->names[port_receiver(topology, port)]};
}

static bool has_end(const struct link_name *link, const struct node_name *node)
{
    return strcmp(link->sender.text, node->text) == 0 ||
           strcmp(link->receiver.text, node->text) == 0;
}

static bool is_in_outage(const struct cluster *cluster, uint32_t port)
{
    const struct fault_config *const faults = &cluster->config.fabric.faults;
    const picoseconds now = cluster->runtime.scheduler.now;

    for (const struct fault *fault = faults->script; fault < faults->script + faults->count;
         fault++) {
        if (fault->action != FAULT_LINK_DOWN || now < fault->at ||
            now - fault->at >= fault->duration) {
            continue;
        }
        const struct link_name link = name_port(fabric_topology(cluster->fabric), port);

        if (has_end(&fault->link, &link.sender) && has_end(&fault->link, &link.receiver)) {
            return true;
        }
    }
    return false;
}

/* NAKs and CNPs are left out: the drops need only fail alike, and are tried before they count. */
static void note_outage(struct fabric_watcher *watcher, uint32_t port, enum passage passage,
                        const struct packet *packet)
{
    static const enum packet_class classes[] = {
        [VERB_SEND] = PACKETS_SEND, [VERB_WRITE] = PACKETS_WRITE, [VERB_ACK] = PACKETS_ACK};
    struct census *const census = CONTAINER_OF(watcher, struct census, watcher);
    struct hits *const hits = &census->by_outages;

    if (passage != PASSAGE_LEAVES || packet->fragment.verb >= ARRAY_LENGTH(classes) ||
        !is_in_outage(census->cluster, port) || hits->count++ >= MOST_FAULTS) {
        return;
    }
    hits->each[hits->count - 1] = (struct fault){
        .action = FAULT_DROP,
        .packets = classes[packet->fragment.verb],
        .from = packet->source,
        .to = packet->destination,
        .first = packet->fate.serial,
        .last = packet->fate.serial,
        .bit = ANY_BIT,
    };
}

void census_begin(struct census *census, struct cluster *cluster)
{
    census->cluster = cluster;
    census->watcher.sees = note_outage;
    fabric_watch(cluster->fabric, &census->watcher);
}

static bool count_flows(const struct fabric *fabric, struct census *census)
{
    for (size_t index = 0; index < fabric_queue_pair_count(fabric); index++) {
        const struct queue_pair_counters pair = fabric_queue_pair_counters(fabric, index);
        const struct flow flow = {pair.source, pair.destination, pair.packets};

        if (flow.packets > 0 && !ARRAY_ADD(&census->flows, flow)) {
            return false;
        }
    }
    return true;
}

static bool list_links(const struct fabric *fabric, struct census *census)
{
    const struct topology *const topology = fabric_topology(fabric);

    for (uint32_t port = 0; port < 2 * topology->link_count; port += 2) {
        const uint64_t packets = fabric_port_counters(fabric, port).packets +
                                 fabric_port_counters(fabric, port_opposite(port)).packets;

        if (packets > 0 && !ARRAY_ADD(&census->links, name_port(topology, port))) {
            return false;
        }
    }
    return true;
}

bool census_end(struct census *census)
{
    const struct fabric *const fabric = census->cluster->fabric;
    struct hits *const hits = &census->by_packet_faults;
    const struct fault *script = NULL;

    census->end = census->cluster->runtime.scheduler.now;
    census->cluster = NULL;
    hits->count = fabric_hits(fabric, &script);
    memcpy(hits->each, script, min64(hits->count, MOST_FAULTS) * sizeof *script);
    return count_flows(fabric, census) && list_links(fabric, census);
}

void census_destroy(struct census *census)
{
    free(census->flows.items);
    free(census->links.items);
}
