/* Links each dependency to the step that meets it: the first to publish `deps` or more. */
#include <stdlib.h>

#include "core/text.h"
#include "sim/algorithm/proof/stages.h"

static void find_next_publishers(const struct step_graph *graph, uint32_t *next_publishers)
{
    for (uint32_t node = graph->node_count; node-- > 0;) {
        const struct block_step *const step = graph->nodes[node].step;

        if (step->publishes && step->action != ACTION_NOP) {
            next_publishers[node] = node;
        } else {
            next_publishers[node] =
                next_in_chain(graph, node) == NO_NODE ? NO_NODE : next_publishers[node + 1];
        }
    }
}

static struct phrase why_unpublished(const struct thread_block *block, uint32_t position)
{
    if (position >= block->step_count) {
        return phrase_of("that block (line %u) has %u step%s, numbered from 0", block->line,
                         block->step_count, plural(block->step_count));
    }
    const struct block_step *const step = &block->steps[position];

    return phrase_of("that step (line %u) %s, and no later one publishes", step->line,
                     step->action == ACTION_NOP ? "is a nop" : "has hasdep=\"0\"");
}

static void link_dependency(struct step_graph *graph, uint32_t node,
                            const uint32_t *next_publishers, struct proof *proof)
{
    struct step_node *const self = &graph->nodes[node];
    const struct chain *const own = chain_of(graph, node);
    const uint32_t id = (uint32_t)self->step->awaited_block;
    const uint32_t position = (uint32_t)self->step->awaited_step;

    if (id >= graph->algorithm->gpus[own->gpu].block_count) {
        return;
    }
    const struct chain *const awaited = own - own->id + id;

    if (position < awaited->block->step_count) {
        self->awaited = next_publishers[awaited->first + position];
    }
    if (self->awaited == NO_NODE) {
        REPORT(proof, FLAW_NEVER_PUBLISHED, node_site(graph, node),
               "it waits for thread block %u to publish step %d, but %s", id,
               self->step->awaited_step, why_unpublished(awaited->block, position).text);
        return;
    }
    self->next_waiter = graph->nodes[self->awaited].first_waiter;
    graph->nodes[self->awaited].first_waiter = node;
}

bool link_dependencies(struct step_graph *graph, struct proof *proof)
{
    uint32_t *const next_publishers = calloc(graph->node_count + 1, sizeof *next_publishers);

    if (!next_publishers) {
        return false;
    }
    find_next_publishers(graph, next_publishers);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        link_dependency(graph, node, next_publishers, proof);
    }
    free(next_publishers);
    return true;
}
