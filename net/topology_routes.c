/*
 * Shortest ways. A card has one link, so only the switches are searched: once from each switch that
 * has cards. Here switches are counted from 0.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/random.h"
#include "core/text.h"
#include "net/topology_parts.h"

enum {
    UNREACHED = UINT16_MAX,
    MOST_LISTED_RANGES = 6,
};

/* A port from one switch to another. */
struct way {
    uint32_t port;
    uint32_t neighbour;
};

struct routes {
    uint32_t salt;
    uint32_t switch_count;
    uint32_t *first_way; /* for each switch, and one more */
    struct way *ways;
    uint16_t **distances; /* for each switch with cards: the links to it from every switch */
};

/* NO_NODE if the card is cabled to another. */
static uint32_t switch_of(const struct topology *topology, uint32_t rank)
{
    const uint32_t neighbour = topology->links[rank].ends[1];

    return neighbour < topology->ranks ? NO_NODE : neighbour - topology->ranks;
}

static void list_ways(const struct topology *topology, struct routes *routes)
{
    const uint32_t ranks = topology->ranks;

    for (uint32_t port = 2 * ranks; port < 2 * topology->link_count; port++) {
        routes->first_way[port_sender(topology, port) - ranks]++;
    }
    /* Each entry now becomes the end of its switch's ways, and is counted down to their start. */
    for (uint32_t index = 0; index < routes->switch_count; index++) {
        routes->first_way[index + 1] += routes->first_way[index];
    }
    for (uint32_t port = 2 * topology->link_count; port-- > 2 * ranks;) {
        const uint32_t place = --routes->first_way[port_sender(topology, port) - ranks];

        routes->ways[place] = (struct way){port, port_receiver(topology, port) - ranks};
    }
}

/* Breadth first. NULL when out of memory. */
static uint16_t *measure_from(const struct routes *routes, uint32_t start)
{
    uint16_t *const distances = malloc(routes->switch_count * sizeof *distances);
    uint32_t queue[MOST_SWITCHES];
    uint32_t queued = 0;

    if (!distances) {
        return NULL;
    }
    memset(distances, 0xFF, routes->switch_count * sizeof *distances);
    distances[start] = 0;
    queue[queued++] = start;
    for (uint32_t taken = 0; taken < queued && queued < routes->switch_count; taken++) {
        const uint32_t here = queue[taken];

        for (uint32_t at = routes->first_way[here]; at < routes->first_way[here + 1]; at++) {
            const uint32_t neighbour = routes->ways[at].neighbour;

            if (distances[neighbour] == UNREACHED) {
                distances[neighbour] = distances[here] + 1;
                queue[queued++] = neighbour;
            }
        }
    }
    return distances;
}

/* Between the switches of two cards. */
static uint32_t distance_between(const struct topology *topology, uint32_t a, uint32_t b)
{
    if (switch_of(topology, a) == NO_NODE || switch_of(topology, b) == NO_NODE) {
        return a == b || topology->links[a].ends[1] == b ? 0 : UNREACHED;
    }
    return topology->routes->distances[switch_of(topology, a)][switch_of(topology, b)];
}

static bool reaches_first(const struct topology *topology, uint32_t rank)
{
    return distance_between(topology, 0, rank) != UNREACHED;
}

/* The cards that reach rank 0, or those that do not, as in "r0-r3, r7". */
static struct error list_cards(const struct topology *topology, bool reaching)
{
    struct error list = {""};
    uint32_t ranges = 0;

    for (uint32_t rank = 0; rank < topology->ranks && ranges <= MOST_LISTED_RANGES; rank++) {
        const struct error before = list;
        const char *const comma = ranges > 0 ? ", " : "";
        const uint32_t first = rank;

        if (reaches_first(topology, rank) != reaching) {
            continue;
        }
        while (rank + 1 < topology->ranks && reaches_first(topology, rank + 1) == reaching) {
            rank++;
        }
        if (ranges++ == MOST_LISTED_RANGES) {
            error_set(&list, "%s and more", before.text);
        } else if (rank == first) {
            error_set(&list, "%s%sr%u", before.text, comma, first);
        } else {
            error_set(&list, "%s%sr%u-r%u", before.text, comma, first, rank);
        }
    }
    return list;
}

static bool check_connected(const struct topology *topology, struct error *error)
{
    const struct routes *const routes = topology->routes;
    const uint32_t first = switch_of(topology, 0);

    for (uint32_t rank = 0; rank < topology->ranks; rank++) {
        if (!reaches_first(topology, rank)) {
            return FAIL(error, "the topology is disconnected: %s cannot reach %s",
                        list_cards(topology, true).text, list_cards(topology, false).text);
        }
    }
    for (uint32_t index = 0; index < routes->switch_count; index++) {
        if (first == NO_NODE || routes->distances[first][index] == UNREACHED) {
            return FAIL(error, "the topology is disconnected: no card can reach the switch %s",
                        topology->names[topology->ranks + index].text);
        }
    }
    return true;
}

static bool check_lengths(const struct topology *topology, struct error *error)
{
    const struct routes *const routes = topology->routes;
    const struct node_name *const names = &topology->names[topology->ranks];

    for (uint32_t from = 0; from < routes->switch_count; from++) {
        for (uint32_t to = from; routes->distances[from] && to < routes->switch_count; to++) {
            const uint32_t hops = routes->distances[from][to] + 2U;

            if (routes->distances[to] && hops > MOST_HOPS) {
                return FAIL(error,
                            "the route between the cards on %s and on %s crosses %u links, and a "
                            "route may cross %d",
                            names[from].text, names[to].text, hops, MOST_HOPS);
            }
        }
    }
    return true;
}

static bool measure_all(const struct topology *topology, struct routes *routes)
{
    for (uint32_t rank = 0; rank < topology->ranks; rank++) {
        const uint32_t start = switch_of(topology, rank);

        if (start != NO_NODE && !routes->distances[start]) {
            routes->distances[start] = measure_from(routes, start);
            if (!routes->distances[start]) {
                return false;
            }
        }
    }
    return true;
}

bool routes_find(struct topology *topology, uint32_t salt, struct error *error)
{
    const uint32_t switches = topology->node_count - topology->ranks;
    const uint32_t ways = 2 * (topology->link_count - topology->ranks);
    struct routes *const routes = malloc(sizeof *routes);

    topology->routes = routes;
    if (!routes) {
        return FAIL(error, "out of memory");
    }
    *routes = (struct routes){
        .salt = salt,
        .switch_count = switches,
        .first_way = calloc(switches + 1, sizeof *routes->first_way),
        .ways = calloc(ways + 1, sizeof *routes->ways),
        .distances = calloc(switches + 1, sizeof *routes->distances),
    };
    if (!routes->first_way || !routes->ways || !routes->distances) {
        return FAIL(error, "out of memory");
    }
    list_ways(topology, routes);
    return (measure_all(topology, routes) || FAIL(error, "out of memory")) &&
           check_connected(topology, error) && check_lengths(topology, error);
}

void routes_destroy(struct routes *routes)
{
    if (!routes) {
        return;
    }
    for (uint32_t index = 0; routes->distances && index < routes->switch_count; index++) {
        free(routes->distances[index]);
    }
    free(routes->distances);
    free(routes->ways);
    free(routes->first_way);
    free(routes);
}

/* The switch is part of the hash, or else each level would repeat the choice of the one before. */
static struct way pick_way(const struct routes *routes, const uint16_t *distances, uint32_t here,
                           uint64_t flow)
{
    const struct way *const first = &routes->ways[routes->first_way[here]];
    const struct way *const end = &routes->ways[routes->first_way[here + 1]];
    struct random hash = {random_at(flow, here)};
    uint32_t choices = 0;

    for (const struct way *way = first; way < end; way++) {
        choices += distances[way->neighbour] < distances[here];
    }
    uint32_t to_skip = random_below(&hash, choices);
    const struct way *way = first;

    while (distances[way->neighbour] >= distances[here] || to_skip-- > 0) {
        way++;
    }
    return *way;
}

uint32_t topology_route(const struct topology *topology, uint32_t source, uint32_t destination,
                        uint32_t ports[MOST_HOPS])
{
    const struct routes *const routes = topology->routes;
    uint32_t count = 0;

    ports[count++] = port_of_card(source);
    if (topology_is_back_to_back(topology)) {
        if (source == destination) {
            ports[count++] = port_back(topology, port_of_card(source));
        }
        return count;
    }
    const uint16_t *const distances = routes->distances[switch_of(topology, destination)];
    const uint64_t flow = random_at(random_at(routes->salt, source), destination);

    for (uint32_t here = switch_of(topology, source); distances[here] > 0;) {
        const struct way way = pick_way(routes, distances, here, flow);

        ports[count++] = way.port;
        here = way.neighbour;
    }
    ports[count++] = port_opposite(port_of_card(destination));
    return count;
}
