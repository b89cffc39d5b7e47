/* The search from both ends. clocks.c has the rest. */
#include "sim/algorithm/proof/precedence.h"

#include <stdlib.h>

enum {
    MOST_SEARCHED_STEPS = 24 /* from each end */
};

enum direction {
    FORWARD,
    BACKWARD,
};

/* Of one block: the first step known to follow `earlier`, and the last known to precede `later`. */
struct chain_marks {
    uint64_t search;
    uint32_t first_after;
    uint32_t end_before;
};

struct frontier {
    enum direction direction;
    uint32_t nodes[MOST_SEARCHED_STEPS];
    uint32_t count;
    uint32_t expanded;
};

/* Gives true if the two searches now meet in the node's block. */
static bool reach(struct precedence *precedence, struct frontier *frontier, uint32_t node)
{
    struct chain_marks *const marks = &precedence->marks[precedence->graph->nodes[node].chain];

    if (marks->search != precedence->search_count) {
        *marks = (struct chain_marks){precedence->search_count, NO_NODE, 0};
    }
    if (frontier->direction == FORWARD) {
        marks->first_after = min32(marks->first_after, node);
    } else {
        marks->end_before = max32(marks->end_before, node + 1);
    }
    frontier->nodes[frontier->count++] = node;
    return marks->first_after < marks->end_before;
}

static bool can_expand(const struct frontier *frontier)
{
    return frontier->expanded < frontier->count && frontier->count < MOST_SEARCHED_STEPS;
}

static bool expand(struct precedence *precedence, struct frontier *frontier)
{
    const struct step_graph *const graph = precedence->graph;

    if (!can_expand(frontier)) {
        return false;
    }
    const uint32_t node = frontier->nodes[frontier->expanded++];
    struct neighbours neighbours =
        frontier->direction == FORWARD ? successors_of(graph, node) : predecessors_of(graph, node);

    while (frontier->count < MOST_SEARCHED_STEPS) {
        const uint32_t next = next_neighbour(graph, &neighbours);

        if (next == NO_NODE) {
            break;
        }
        if (reach(precedence, frontier, next)) {
            return true;
        }
    }
    return false;
}

static bool has_short_path(struct precedence *precedence, uint32_t earlier, uint32_t later)
{
    struct frontier forward = {.direction = FORWARD};
    struct frontier backward = {.direction = BACKWARD};

    precedence->search_count++;
    bool have_met = reach(precedence, &forward, earlier) || reach(precedence, &backward, later);

    while (!have_met && (can_expand(&forward) || can_expand(&backward))) {
        have_met = expand(precedence, &backward) || expand(precedence, &forward);
    }
    return have_met;
}

bool precedence_init(struct precedence *precedence, const struct step_graph *graph)
{
    *precedence = (struct precedence){
        .graph = graph,
        .marks = calloc(graph->chain_count + 1, sizeof *precedence->marks),
    };
    return precedence->marks != NULL;
}

void precedence_destroy(struct precedence *precedence)
{
    free(precedence->marks);
    free(precedence->doubts.items);
}

bool precedence_ask(struct precedence *precedence, struct conflict conflict)
{
    return has_short_path(precedence, conflict.earlier, conflict.later) ||
           ARRAY_ADD(&precedence->doubts, conflict);
}
