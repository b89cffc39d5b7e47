/* The steps of topology_build: lay out the nodes and links, and then find the routes. */
#ifndef NET_TOPOLOGY_PARTS_H
#define NET_TOPOLOGY_PARTS_H

#include "net/topology.h"

struct plan {
    struct topology *topology; /* which has its ranks */
    const struct topology_config *config;
    uint32_t megabits_per_second;
    picoseconds delay;
    struct error *error;
};

/* Makes room for the nodes and links, and names the cards. */
bool plan_allocate(const struct plan *plan, uint64_t switches, uint64_t links);

bool lay_out_star(const struct plan *plan);
bool lay_out_leaf_spine(const struct plan *plan);
bool lay_out_fat_tree(const struct plan *plan);
bool lay_out_graph(const struct plan *plan);

/* Fails unless all nodes are connected, by routes that are short enough. */
bool routes_find(struct topology *topology, uint32_t salt, struct error *error);
void routes_destroy(struct routes *routes);

#endif
