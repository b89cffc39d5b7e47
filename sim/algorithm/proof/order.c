/* Finds an order in which the steps can run, or the cycles of waiting that prevent one. */
#include <stdio.h>
#include <stdlib.h>

#include "core/text.h"
#include "core/text_stream.h"
#include "sim/algorithm/proof/stages.h"

enum {
    MOST_SHOWN_WAITS = 16
};

static bool has_run(const struct step_graph *graph, uint32_t node)
{
    return node == NO_NODE || graph->nodes[node].turn != NO_NODE;
}

/* The first of those that it waits for that has not run, or NO_NODE. */
static uint32_t obstacle_of(const struct step_graph *graph, uint32_t node)
{
    struct neighbours predecessors = predecessors_of(graph, node);
    uint32_t before = next_neighbour(graph, &predecessors);

    while (before != NO_NODE && has_run(graph, before)) {
        before = next_neighbour(graph, &predecessors);
    }
    return before;
}

static void take_if_ready(struct step_graph *graph, uint32_t node, uint32_t *count)
{
    if (!has_run(graph, node) && obstacle_of(graph, node) == NO_NODE) {
        graph->nodes[node].turn = *count;
        graph->order[(*count)++] = node;
    }
}

/* Gives how many steps can run. */
static uint32_t sort_steps(struct step_graph *graph)
{
    uint32_t count = 0;
    uint32_t followed = 0;

    for (uint32_t start = 0; start < graph->node_count; start++) {
        take_if_ready(graph, start, &count);
        while (followed < count) {
            struct neighbours successors = successors_of(graph, graph->order[followed++]);

            for (uint32_t next = 0; (next = next_neighbour(graph, &successors)) != NO_NODE;) {
                take_if_ready(graph, next, &count);
            }
        }
    }
    return count;
}

/* The step at which a block is stuck, given one that it has yet to run. */
static uint32_t stuck_step(const struct step_graph *graph, uint32_t node)
{
    uint32_t first = chain_of(graph, node)->first;

    while (first < node) {
        const uint32_t middle = first + (node - first) / 2;

        if (has_run(graph, middle)) {
            first = middle + 1;
        } else {
            node = middle;
        }
    }
    return node;
}

static uint32_t next_stuck_step(const struct step_graph *graph, uint32_t stuck)
{
    return stuck_step(graph, obstacle_of(graph, stuck));
}

static void write_wait(const struct step_graph *graph, uint32_t stuck, uint32_t start, FILE *out)
{
    const uint32_t obstacle = obstacle_of(graph, stuck);
    const uint32_t next = stuck_step(graph, obstacle);

    fprintf(out, "%s waits for %s %s", stuck == start ? "it" : "; that",
            obstacle == graph->nodes[stuck].awaited ? "its dependency on" : "a message from",
            node_phrase(graph, obstacle).text);
    if (next != obstacle) {
        fprintf(out, ", which comes after step %d (line %u)", node_site(graph, next).step,
                graph->nodes[next].step->line);
    }
}

static void describe_cycle(const struct step_graph *graph, uint32_t start, struct proof *proof)
{
    char *text = NULL;
    size_t length = 0;
    FILE *const out = text_stream_open(&text, &length);
    uint32_t stuck = start;
    uint32_t waits = 0;

    if (!out) {
        proof->lacks_memory = true;
        return;
    }
    do {
        if (++waits <= MOST_SHOWN_WAITS) {
            write_wait(graph, stuck, start, out);
        }
        stuck = next_stuck_step(graph, stuck);
    } while (stuck != start);
    if (waits > MOST_SHOWN_WAITS) {
        fprintf(out, "; and so on, through %u more", waits - MOST_SHOWN_WAITS);
    }
    if (fclose(out) == 0 && text) {
        proof_describe(proof, FLAW_CYCLE, node_site(graph, start),
                       "a cycle of waiting through %u thread block%s: %s; and that is this step",
                       waits, plural(waits), text);
    } else {
        proof->lacks_memory = true;
    }
    free(text);
}

/* Each stuck block waits for one other, so a walk from any of them ends in a cycle. */
static bool find_cycles(const struct step_graph *graph, struct proof *proof)
{
    uint32_t *const walk_of_chain = calloc(graph->chain_count, sizeof *walk_of_chain);

    if (!walk_of_chain) {
        return false;
    }
    for (uint32_t walk = 1; walk <= graph->chain_count; walk++) {
        const struct chain *const chain = &graph->chains[walk - 1];

        if (chain->first == chain->end || has_run(graph, chain->end - 1)) {
            continue;
        }
        uint32_t stuck = stuck_step(graph, chain->end - 1);

        while (walk_of_chain[graph->nodes[stuck].chain] == 0) {
            walk_of_chain[graph->nodes[stuck].chain] = walk;
            stuck = next_stuck_step(graph, stuck);
        }
        if (walk_of_chain[graph->nodes[stuck].chain] == walk && proof_count(proof, FLAW_CYCLE)) {
            describe_cycle(graph, stuck, proof);
        }
    }
    free(walk_of_chain);
    return true;
}

bool order_steps(struct step_graph *graph, struct proof *proof)
{
    return sort_steps(graph) == graph->node_count || find_cycles(graph, proof);
}
