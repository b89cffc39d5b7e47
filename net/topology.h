/*
 * The shape of a fabric, and the shortest ways through it.
 *
 * Nodes are the cards, by rank, and then the switches. A card has one link, and link N is that of
 * card N, with the card as its first end. Each link has two ports, one for each direction.
 *
 * Two cards may also be cabled back to back, with no switch. That cable is listed twice, once for
 * each card, and only ports 0 and 2 carry anything.
 */
#ifndef NET_TOPOLOGY_H
#define NET_TOPOLOGY_H

#include "core/error.h"
#include "core/time.h"

enum {
    NODE_NAME_BYTES = 32, /* with the final zero */
    MOST_HOPS = 64,       /* links on a route */
    MOST_SWITCHES = 4096,
    MOST_LINKS = 65536,
    LEAST_RADIX = 4,
    MOST_RADIX = 64,
};

#define NO_NODE UINT32_MAX
#define NO_PORT UINT32_MAX

struct node_name {
    char text[NODE_NAME_BYTES];
};

enum topology_kind {
    TOPOLOGY_STAR,
    TOPOLOGY_FAT_TREE,
    TOPOLOGY_LEAF_SPINE,
    TOPOLOGY_GRAPH,
};

/* By enum topology_kind, and then NULL. */
extern const char *const topology_names[];

/* A user's own topology: links between named nodes. */
struct graph;

/*
 * A number that is 0 is chosen to fit the ranks. Without an oversubscription, links to the spines
 * have the cards' rate.
 */
struct topology_config {
    enum topology_kind kind;
    uint32_t radix;            /* fat tree: the ports of a switch */
    uint32_t leaf_ranks;       /* leaf-spine: the cards on a leaf */
    uint32_t spines;           /* leaf-spine */
    uint32_t oversubscription; /* leaf-spine: a leaf's rate to its cards over that to the spines */
    uint32_t ecmp_salt;
    const struct graph *graph; /* must outlive the fabric */
};

struct link {
    uint32_t ends[2];
    uint32_t megabits_per_second;
    picoseconds delay;
};

struct routes;

struct topology {
    uint32_t ranks;
    uint32_t node_count;
    uint32_t link_count;
    struct link *links;
    struct node_name *names; /* for each node; card N is "rN" */
    struct routes *routes;
};

/*
 * Links take the given rate and delay unless the topology has its own. Errors name the cause, which
 * may be a lack of memory. Whether or not it succeeds, end with topology_destroy.
 */
bool topology_build(struct topology *topology, const struct topology_config *config, uint32_t ranks,
                    uint32_t megabits_per_second, picoseconds delay, struct error *error);
void topology_destroy(struct topology *topology);

/* Port 2 L leads from the first end of link L to its second, and port 2 L + 1 back. */
static inline uint32_t port_sender(const struct topology *topology, uint32_t port)
{
    return topology->links[port / 2].ends[port % 2];
}

static inline uint32_t port_opposite(uint32_t port)
{
    return port ^ 1;
}

static inline uint32_t port_receiver(const struct topology *topology, uint32_t port)
{
    return port_sender(topology, port_opposite(port));
}

static inline bool topology_is_back_to_back(const struct topology *topology)
{
    return topology->node_count == topology->ranks;
}

/* The port that carries what goes the other way on the same cable, back to back too. */
static inline uint32_t port_back(const struct topology *topology, uint32_t port)
{
    return topology_is_back_to_back(topology) ? port ^ 2 : port_opposite(port);
}

/* The port by which a card sends. */
static inline uint32_t port_of_card(uint32_t rank)
{
    return 2 * rank;
}

/*
 * The ports from one card to another, or to itself by way of its neighbour. Returns how many. Where
 * several ways are as short, each switch picks by a hash of the two cards, itself and the salt.
 */
uint32_t topology_route(const struct topology *topology, uint32_t source, uint32_t destination,
                        uint32_t ports[MOST_HOPS]);

/*
 * The port from the node with one name to that with the other, or NO_PORT with an error. Of
 * parallel links, it is on the first.
 */
uint32_t topology_find_port(const struct topology *topology, const char *sender,
                            const char *receiver, struct error *error);

#endif
