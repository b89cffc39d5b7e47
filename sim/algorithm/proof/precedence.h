/*
 * Whether one step precedes another in all timings: whether the graph has a path between them.
 *
 * A vector clock over all thread blocks for each step would be too large. But most paths are short,
 * and a small search from both ends finds them. The other questions are collected, and settled by
 * clocks that cover a few blocks at a time and visit only the steps that follow from those.
 */
#ifndef SIM_ALGORITHM_PROOF_PRECEDENCE_H
#define SIM_ALGORITHM_PROOF_PRECEDENCE_H

#include "sim/algorithm/proof/graph.h"

/* Two steps that touch one slot. `earlier` comes first in the graph's order. */
struct conflict {
    uint32_t earlier;
    uint32_t later;
    uint32_t slot;
    bool is_ordered;
};

struct precedence {
    const struct step_graph *graph;
    struct chain_marks *marks;
    uint64_t search_count;
    ARRAY_OF(struct conflict) doubts; /* those that the search has not shown to be ordered */
};

/* False means out of memory, here and below. Destroy it in either case. */
bool precedence_init(struct precedence *precedence, const struct step_graph *graph);
void precedence_destroy(struct precedence *precedence);

/* Adds the conflict to the doubts, unless a short path orders it. */
bool precedence_ask(struct precedence *precedence, struct conflict conflict);

/* Sets `is_ordered` of each. */
bool settle_conflicts(const struct step_graph *graph, struct conflict *conflicts, size_t count);

#endif
