/* Numbers the nodes and links of a user's graph. Switches come in the order of their names. */
#include <stdlib.h>
#include <string.h>

#include "net/graph.h"
#include "net/topology_parts.h"

/* Puts the link's place before the error, and gives false. */
static bool blame(const struct plan *plan, const struct graph_link *link)
{
    const struct error cause = *plan->error;
    const char *const source = plan->config->graph->source;

    if (source) {
        error_set(plan->error, "%s:%u: %s", source, link->line, cause.text);
    }
    return false;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct node_name *)a)->text, ((const struct node_name *)b)->text);
}

/* Fills in the names, each once and sorted, and returns how many. */
static uint32_t list_switches(const struct graph *graph, struct node_name *names)
{
    uint32_t mentions = 0;
    uint32_t count = 0;

    for (uint32_t end = 0; end < 2 * graph->link_count; end++) {
        const struct node_name *const name = &graph->links[end / 2].ends[end % 2];

        if (node_name_rank(name) == NO_NODE) {
            names[mentions++] = *name;
        }
    }
    qsort(names, mentions, sizeof *names, compare_names);
    for (uint32_t index = 0; index < mentions; index++) {
        if (count == 0 || compare_names(&names[count - 1], &names[index]) != 0) {
            names[count++] = names[index];
        }
    }
    return count;
}

static uint32_t count_switch_links(const struct graph *graph)
{
    uint32_t count = 0;

    for (uint32_t index = 0; index < graph->link_count; index++) {
        const struct node_name *const ends = graph->links[index].ends;

        count += node_name_rank(&ends[0]) == NO_NODE && node_name_rank(&ends[1]) == NO_NODE;
    }
    return count;
}

static bool add_nodes(const struct plan *plan)
{
    const struct graph *const graph = plan->config->graph;
    struct topology *const topology = plan->topology;
    struct node_name *const switches = calloc(2 * graph->link_count + 1, sizeof *switches);

    if (!switches) {
        return FAIL(plan->error, "out of memory");
    }
    const uint32_t count = list_switches(graph, switches);
    const bool ok = plan_allocate(plan, count, topology->ranks + count_switch_links(graph));

    if (ok) {
        memcpy(&topology->names[topology->ranks], switches, count * sizeof *switches);
    }
    free(switches);
    return ok;
}

static bool find_end(const struct plan *plan, const struct node_name *name, uint32_t *node)
{
    const struct topology *const topology = plan->topology;
    const uint32_t ranks = topology->ranks;

    *node = node_name_rank(name);
    if (*node != NO_NODE) {
        return *node < ranks || FAIL(plan->error, "the card %s is beyond a cluster of %u rank%s",
                                     name->text, ranks, plural(ranks));
    }
    const struct node_name *const found = bsearch(
        name, &topology->names[ranks], topology->node_count - ranks, sizeof *name, compare_names);

    *node = (uint32_t)(found - topology->names);
    return true;
}

static bool has_link(const struct topology *topology, uint32_t rank)
{
    return topology->links[rank].megabits_per_second != 0;
}

static bool attach_card(const struct plan *plan, struct link link, uint32_t card_end)
{
    const struct topology *const topology = plan->topology;
    const uint32_t rank = link.ends[card_end];

    if (has_link(topology, rank)) {
        return FAIL(plan->error, "the card r%u has one port, and already has a link to %s", rank,
                    topology->names[topology->links[rank].ends[1]].text);
    }
    link.ends[1] = link.ends[1 - card_end];
    link.ends[0] = rank;
    topology->links[rank] = link;
    return true;
}

/* `next` is where the next link between two switches goes. */
static bool add_link(const struct plan *plan, const struct graph_link *given, uint32_t *next)
{
    const uint32_t ranks = plan->topology->ranks;
    struct link link = {
        .megabits_per_second = given->megabits_per_second == USUAL_RATE
                                   ? plan->megabits_per_second
                                   : given->megabits_per_second,
        .delay = given->delay == USUAL_DELAY ? plan->delay : given->delay,
    };

    if (!find_end(plan, &given->ends[0], &link.ends[0]) ||
        !find_end(plan, &given->ends[1], &link.ends[1])) {
        return false;
    }
    if (link.ends[0] == link.ends[1]) {
        return FAIL(plan->error, "a link joins %s to itself", given->ends[0].text);
    }
    if (link.ends[0] >= ranks && link.ends[1] >= ranks) {
        plan->topology->links[(*next)++] = link;
        return true;
    }
    return (link.ends[0] >= ranks || attach_card(plan, link, 0)) &&
           (link.ends[1] >= ranks || attach_card(plan, link, 1));
}

bool lay_out_graph(const struct plan *plan)
{
    const struct graph *const graph = plan->config->graph;
    const struct topology *const topology = plan->topology;
    uint32_t next = topology->ranks;

    if (!graph) {
        return FAIL(plan->error, "the topology is a graph, but has no links");
    }
    if (!add_nodes(plan)) {
        return false;
    }
    for (uint32_t index = 0; index < graph->link_count; index++) {
        if (!add_link(plan, &graph->links[index], &next)) {
            return blame(plan, &graph->links[index]);
        }
    }
    for (uint32_t rank = 0; rank < topology->ranks; rank++) {
        if (!has_link(topology, rank)) {
            return FAIL(
                plan->error,
                "%s%sthe topology is disconnected: r%u has no link, in a cluster of %u rank%s",
                graph->source ? graph->source : "", graph->source ? ": " : "", rank,
                topology->ranks, plural(topology->ranks));
        }
    }
    return true;
}
