/* All steps of an algorithm as numbered nodes, each with the at most three that it waits for. */
#ifndef SIM_ALGORITHM_PROOF_GRAPH_H
#define SIM_ALGORITHM_PROOF_GRAPH_H

#include "sim/algorithm/proof.h"

#define NO_NODE UINT32_MAX

/* A thread block. Its steps are consecutive nodes. */
struct chain {
    const struct thread_block *block;
    uint32_t gpu;
    uint32_t id;
    uint32_t first;
    uint32_t end;
};

struct step_node {
    const struct block_step *step;
    uint32_t chain;
    uint32_t awaited;      /* the step whose publishing meets its dependency */
    uint32_t sender;       /* of the message that it receives */
    uint32_t receiver;     /* of the one that it sends */
    uint32_t first_waiter; /* a list of the steps whose `awaited` it is */
    uint32_t next_waiter;
    uint32_t turn; /* its place in the order; NO_NODE if a cycle holds it up */
};

struct step_graph {
    const struct algorithm *algorithm;
    struct chain *chains;
    uint32_t chain_count;
    struct step_node *nodes;
    uint32_t node_count;
    uint32_t *order; /* one in which the steps can run */
};

/* Without dependencies, messages or order. Destroy it also after a failure. */
bool graph_init(struct step_graph *graph, const struct algorithm *algorithm);
void graph_destroy(struct step_graph *graph);

static inline const struct chain *chain_of(const struct step_graph *graph, uint32_t node)
{
    return &graph->chains[graph->nodes[node].chain];
}

static inline uint32_t previous_in_chain(const struct step_graph *graph, uint32_t node)
{
    return node > chain_of(graph, node)->first ? node - 1 : NO_NODE;
}

static inline uint32_t next_in_chain(const struct step_graph *graph, uint32_t node)
{
    return node + 1 < chain_of(graph, node)->end ? node + 1 : NO_NODE;
}

/* The steps just before or after one. Take them with next_neighbour until it gives NO_NODE. */
struct neighbours {
    uint32_t single[3];
    uint32_t taken;
    uint32_t waiter;
};

static inline struct neighbours predecessors_of(const struct step_graph *graph, uint32_t node)
{
    const struct step_node *const self = &graph->nodes[node];

    return (struct neighbours){{previous_in_chain(graph, node), self->awaited, self->sender},
                               .waiter = NO_NODE};
}

static inline struct neighbours successors_of(const struct step_graph *graph, uint32_t node)
{
    const struct step_node *const self = &graph->nodes[node];

    return (struct neighbours){{next_in_chain(graph, node), self->receiver, NO_NODE},
                               .waiter = self->first_waiter};
}

static inline uint32_t next_neighbour(const struct step_graph *graph, struct neighbours *neighbours)
{
    while (neighbours->taken < ARRAY_LENGTH(neighbours->single)) {
        const uint32_t node = neighbours->single[neighbours->taken++];

        if (node != NO_NODE) {
            return node;
        }
    }
    const uint32_t waiter = neighbours->waiter;

    if (waiter != NO_NODE) {
        neighbours->waiter = graph->nodes[waiter].next_waiter;
    }
    return waiter;
}

struct flaw_site node_site(const struct step_graph *graph, uint32_t node);

/* "GPU 0, thread block 1, step 2 (rrc, line 40)" */
struct phrase node_phrase(const struct step_graph *graph, uint32_t node);

#endif
