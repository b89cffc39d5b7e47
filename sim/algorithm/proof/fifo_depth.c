/*
 * Finds the least room that connections need, with one chunk to a message. More room never stops a
 * step, so one run will do: it starts with none, and adds some whenever nothing can move.
 */
#include <stdlib.h>

#include "sim/algorithm/proof/stages.h"

struct progress {
    uint32_t node;       /* the step that the block is at */
    uint32_t chunks;     /* how many of that step's it has handled */
    uint32_t unreceived; /* of those that the block has sent */
    bool is_awake;
    bool is_among_the_full;
};

/* Each block is on a stack at most once. */
struct chain_stack {
    uint32_t *chains;
    uint32_t count;
};

struct fifo_run {
    const struct step_graph *graph;
    bool relays_need_room; /* to send a chunk on, before they take it in */
    uint32_t depth;
    struct progress *progress; /* by chain */
    struct chain_stack awake;
    struct chain_stack full; /* those that have waited for room since the depth last grew */
};

static void wake(struct fifo_run *run, uint32_t chain)
{
    if (!run->progress[chain].is_awake) {
        run->progress[chain].is_awake = true;
        run->awake.chains[run->awake.count++] = chain;
    }
}

static bool has_ended(const struct fifo_run *run, uint32_t node)
{
    return node == NO_NODE || run->progress[run->graph->nodes[node].chain].node > node;
}

/* How many unreceived chunks a step may leave. One more than fits can wait in the sender's hand. */
static uint32_t reach_of(const struct fifo_run *run, const struct step_node *node)
{
    const bool is_relay = node->sender != NO_NODE && node->receiver != NO_NODE;

    return run->depth + (is_relay && run->relays_need_room ? 0 : 1);
}

static bool waits_for_room(const struct fifo_run *run, uint32_t chain)
{
    const struct progress *const own = &run->progress[chain];

    if (own->node == run->graph->chains[chain].end) {
        return false;
    }
    const struct step_node *const node = &run->graph->nodes[own->node];

    return own->unreceived > run->depth ||
           (own->chunks < node->step->count && own->unreceived >= reach_of(run, node));
}

/* Handles as many chunks as have arrived, and as there is room for. */
static bool transfer(struct fifo_run *run, const struct step_node *node, struct progress *own)
{
    const struct step_node *const nodes = run->graph->nodes;
    uint32_t chunks = node->step->count - own->chunks;

    if (node->receiver != NO_NODE) {
        chunks = min32(chunks, reach_of(run, node) - own->unreceived);
    }
    if (node->sender != NO_NODE) {
        struct progress *const sender = &run->progress[nodes[node->sender].chain];

        chunks = min32(chunks, sender->unreceived);
        if (chunks == 0) {
            return false;
        }
        sender->unreceived -= chunks;
        wake(run, nodes[node->sender].chain);
    }
    if (node->receiver != NO_NODE) {
        own->unreceived += chunks;
        wake(run, nodes[node->receiver].chain);
    }
    own->chunks += chunks;
    return true;
}

static void end_step(struct fifo_run *run, struct progress *own)
{
    const struct step_node *const nodes = run->graph->nodes;

    for (uint32_t waiter = nodes[own->node].first_waiter; waiter != NO_NODE;
         waiter = nodes[waiter].next_waiter) {
        wake(run, nodes[waiter].chain);
    }
    own->node++;
    own->chunks = 0;
}

static void advance(struct fifo_run *run, uint32_t chain)
{
    struct progress *const own = &run->progress[chain];

    while (own->node < run->graph->chains[chain].end && !waits_for_room(run, chain)) {
        const struct step_node *const node = &run->graph->nodes[own->node];

        if (!has_ended(run, node->awaited)) {
            return;
        }
        if (node->step->action == ACTION_NOP || own->chunks == node->step->count) {
            end_step(run, own);
        } else if (!transfer(run, node, own)) {
            return;
        }
    }
    if (waits_for_room(run, chain) && !own->is_among_the_full) {
        own->is_among_the_full = true;
        run->full.chains[run->full.count++] = chain;
    }
}

/* Gives false if no block waits for room, which means that all have ended. */
static bool wake_the_full(struct fifo_run *run)
{
    while (run->full.count > 0) {
        const uint32_t chain = run->full.chains[--run->full.count];

        run->progress[chain].is_among_the_full = false;
        if (waits_for_room(run, chain)) {
            wake(run, chain);
        }
    }
    return run->awake.count > 0;
}

static void run_to_the_end(struct fifo_run *run)
{
    for (uint32_t chain = 0; chain < run->graph->chain_count; chain++) {
        run->progress[chain] = (struct progress){.node = run->graph->chains[chain].first};
        wake(run, chain);
    }
    while (run->awake.count > 0) {
        const uint32_t chain = run->awake.chains[--run->awake.count];

        run->progress[chain].is_awake = false;
        advance(run, chain);
        if (run->awake.count == 0 && wake_the_full(run)) {
            run->depth++;
        }
    }
}

bool find_least_fifo_depth(const struct step_graph *graph, struct proof *proof)
{
    struct fifo_run run = {
        .graph = graph,
        .progress = calloc(graph->chain_count + 1, sizeof(struct progress)),
        .awake.chains = calloc(graph->chain_count + 1, sizeof(uint32_t)),
        .full.chains = calloc(graph->chain_count + 1, sizeof(uint32_t)),
    };
    const bool ok = run.progress && run.awake.chains && run.full.chains;

    if (ok) {
        run_to_the_end(&run);
        proof->least_fifo_depth = run.depth;
        run.relays_need_room = true;
        run_to_the_end(&run);
        proof->runtime_fifo_depth = run.depth;
    }
    free(run.progress);
    free(run.awake.chains);
    free(run.full.chains);
    return ok;
}
