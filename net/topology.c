#include "net/topology.h"

#include <stdlib.h>
#include <string.h>

#include "net/graph.h"
#include "net/topology_parts.h"

const char *const topology_names[] = {"star", "fat-tree", "leaf-spine", "graph", NULL};

bool plan_allocate(const struct plan *plan, uint64_t switches, uint64_t links)
{
    struct topology *const topology = plan->topology;

    if (switches > MOST_SWITCHES || links > MOST_LINKS) {
        return FAIL(plan->error,
                    "the topology would have %s switches and %s links, and may have %s and %s",
                    grouped(switches).text, grouped(links).text, grouped(MOST_SWITCHES).text,
                    grouped(MOST_LINKS).text);
    }
    topology->node_count = topology->ranks + (uint32_t)switches;
    topology->link_count = (uint32_t)links;
    topology->names = calloc(topology->node_count, sizeof *topology->names);
    topology->links = calloc(topology->link_count, sizeof *topology->links);
    if (!topology->names || !topology->links) {
        return FAIL(plan->error, "out of memory");
    }
    for (uint32_t rank = 0; rank < topology->ranks; rank++) {
        snprintf(topology->names[rank].text, NODE_NAME_BYTES, "r%u", rank);
    }
    return true;
}

bool topology_build(struct topology *topology, const struct topology_config *config, uint32_t ranks,
                    uint32_t megabits_per_second, picoseconds delay, struct error *error)
{
    static bool (*const lay_out[])(const struct plan *) = {
        [TOPOLOGY_STAR] = lay_out_star,
        [TOPOLOGY_FAT_TREE] = lay_out_fat_tree,
        [TOPOLOGY_LEAF_SPINE] = lay_out_leaf_spine,
        [TOPOLOGY_GRAPH] = lay_out_graph,
    };
    const struct plan plan = {topology, config, megabits_per_second, delay, error};
    struct error cause;

    *topology = (struct topology){.ranks = ranks};
    if (ranks == 0) {
        return FAIL(error, "a topology needs at least one card");
    }
    if (megabits_per_second < LEAST_MEGABITS || megabits_per_second > MOST_MEGABITS) {
        return FAIL(error, "the rate %sb/s is impossible: " POSSIBLE_RATES,
                    rate_text(megabits_per_second).text);
    }
    if (!lay_out[config->kind](&plan)) {
        return false;
    }
    if (routes_find(topology, config->ecmp_salt, &cause)) {
        return true;
    }
    const char *const source = config->kind == TOPOLOGY_GRAPH ? config->graph->source : NULL;

    return FAIL(error, "%s%s%s", source ? source : "", source ? ": " : "", cause.text);
}

void topology_destroy(struct topology *topology)
{
    routes_destroy(topology->routes);
    free(topology->links);
    free(topology->names);
    *topology = (struct topology){0};
}

static bool find_node(const struct topology *topology, const char *text, uint32_t *node,
                      struct error *error)
{
    struct node_name name;

    if (!node_name_parse(text, &name, error)) {
        return false;
    }
    *node = node_name_rank(&name);
    if (*node != NO_NODE) {
        return *node < topology->ranks || FAIL(error, "there is no card %s among %u rank%s",
                                               name.text, topology->ranks, plural(topology->ranks));
    }
    size_t least_distance = SIZE_MAX;

    for (uint32_t other = 0; other < topology->node_count && least_distance > 0; other++) {
        const size_t distance = edit_distance(text, strlen(text), topology->names[other].text);

        if (distance <= least_distance) {
            least_distance = distance;
            *node = other;
        }
    }
    return least_distance == 0 || FAIL(error, "the topology has no node %s; the nearest is %s",
                                       text, topology->names[*node].text);
}

uint32_t topology_find_port(const struct topology *topology, const char *sender,
                            const char *receiver, struct error *error)
{
    uint32_t from = 0;
    uint32_t to = 0;
    uint32_t neighbour = 0;

    if (!find_node(topology, sender, &from, error) || !find_node(topology, receiver, &to, error)) {
        return NO_PORT;
    }
    const uint32_t step = topology_is_back_to_back(topology) ? 2 : 1;

    for (uint32_t port = 0; port < 2 * topology->link_count; port += step) {
        if (port_sender(topology, port) == from) {
            neighbour = port_receiver(topology, port);
            if (neighbour == to) {
                return port;
            }
        }
    }
    error_set(error, "no link joins %s and %s; %s has one to %s", sender, receiver, sender,
              topology->names[neighbour].text);
    return NO_PORT;
}
