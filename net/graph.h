/* A user's own topology: links between named nodes. Whether they make a fabric, topology_build
 * says. */
#ifndef NET_GRAPH_H
#define NET_GRAPH_H

#include <stdio.h>

#include "core/text.h"
#include "net/topology.h"

enum {
    LEAST_MEGABITS = 100, /* per second, on a link */
    MOST_MEGABITS = 10000000,
    LONGEST_LINK_DELAY = PS_PER_MS,
};

#define POSSIBLE_RATES "a link carries from 100Mb/s to 10Tb/s"

#define USUAL_RATE  0
#define USUAL_DELAY NEVER

struct graph_link {
    struct node_name ends[2];     /* from node_name_parse */
    uint32_t megabits_per_second; /* or USUAL_RATE */
    uint32_t line;                /* in the source */
    picoseconds delay;            /* or USUAL_DELAY */
};

/* One block of memory, which its owner frees. */
struct graph {
    const char *source; /* the file that errors name, or NULL */
    uint32_t link_count;
    struct graph_link links[];
};

/* With zeroed links and a copy of `source`. NULL when out of memory. */
struct graph *graph_create(uint32_t link_count, const char *source);

/* One more than the highest rank that it names. */
uint32_t graph_ranks(const struct graph *graph);

/* On one line with no spaces, as traces store it: "r0:s0,r1:s0/25G,s0:s1/100G/1us,r2:s1//5ns". */
void graph_write(const struct graph *graph, FILE *out);
struct graph *graph_parse(const char *text, struct error *error);

/* Checks a name. A card's may be just its rank, and becomes "rN". */
bool node_name_parse(const char *text, struct node_name *name, struct error *error);

/* The rank of the card with such a name, or NO_NODE for a switch. */
uint32_t node_name_rank(const struct node_name *name);

/* Reads a rate that a link can have, such as 100G, 25Gb/s or 400Gbps, to the nearest Mb/s. */
bool rate_parse(const char *text, uint32_t *megabits_per_second, struct error *error);
struct short_text rate_text(uint64_t megabits_per_second);

/* Reads a delay that a link can have. */
bool link_delay_parse(const char *text, picoseconds *delay, struct error *error);

#endif
