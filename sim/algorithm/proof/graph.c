#include "sim/algorithm/proof/graph.h"

#include <stdlib.h>

#include "sim/algorithm/limits.h"

static void add_chain(struct step_graph *graph, uint32_t gpu, uint32_t id)
{
    const struct thread_block *const block = &graph->algorithm->gpus[gpu].blocks[id];

    graph->chains[graph->chain_count] =
        (struct chain){block, gpu, id, graph->node_count, graph->node_count + block->step_count};
    for (uint32_t position = 0; position < block->step_count; position++) {
        graph->nodes[graph->node_count++] = (struct step_node){
            .step = &block->steps[position],
            .chain = graph->chain_count,
            .awaited = NO_NODE,
            .sender = NO_NODE,
            .receiver = NO_NODE,
            .first_waiter = NO_NODE,
            .next_waiter = NO_NODE,
            .turn = NO_NODE,
        };
    }
    graph->chain_count++;
}

bool graph_init(struct step_graph *graph, const struct algorithm *algorithm)
{
    const struct algorithm_size size = algorithm_size(algorithm);

    *graph = (struct step_graph){
        .algorithm = algorithm,
        .chains = calloc(size.blocks + 1, sizeof *graph->chains),
        .nodes = calloc(size.steps + 1, sizeof *graph->nodes),
        .order = calloc(size.steps + 1, sizeof *graph->order),
    };
    if (!graph->chains || !graph->nodes || !graph->order) {
        return false;
    }
    for (uint32_t gpu = 0; gpu < algorithm->gpu_count; gpu++) {
        for (uint32_t id = 0; id < algorithm->gpus[gpu].block_count; id++) {
            add_chain(graph, gpu, id);
        }
    }
    return true;
}

void graph_destroy(struct step_graph *graph)
{
    free(graph->chains);
    free(graph->nodes);
    free(graph->order);
}

struct flaw_site node_site(const struct step_graph *graph, uint32_t node)
{
    const struct chain *const chain = chain_of(graph, node);

    return step_site(graph->algorithm, chain->gpu, chain->id, node - chain->first);
}

struct phrase node_phrase(const struct step_graph *graph, uint32_t node)
{
    const struct chain *const chain = chain_of(graph, node);
    const struct block_step *const step = graph->nodes[node].step;

    return phrase_of("GPU %u, thread block %u, step %u (%s, line %u)", chain->gpu, chain->id,
                     node - chain->first, action_traits[step->action].name, step->line);
}
