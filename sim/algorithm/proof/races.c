/*
 * Finds accesses that nothing orders. Going through the steps in one possible order, it is enough
 * that each access follows the chunk's last write, and each write the reads since.
 */
#include <stdlib.h>

#include "sim/algorithm/proof/precedence.h"
#include "sim/algorithm/proof/stages.h"

/* Lists never change, so that neighbouring slots with one history can share theirs. */
struct reading {
    uint32_t node;
    uint32_t previous;
};

/* Nodes and readings count from 1 here, so that a zeroed one is untouched. */
struct history {
    uint32_t writer;
    uint32_t last_reading;
};

struct race_finder {
    const struct step_graph *graph;
    const struct layout *layout;
    struct precedence precedence;
    struct history *histories; /* by slot */
    ARRAY_OF(struct reading) readings;
    uint32_t *last_asker; /* by node: 1 + the last that had to follow it */
};

static bool must_follow(struct race_finder *finder, uint32_t earlier, uint32_t later, uint32_t slot)
{
    const struct step_node *const nodes = finder->graph->nodes;

    if (nodes[earlier].chain == nodes[later].chain || finder->last_asker[earlier] == later + 1) {
        return true;
    }
    finder->last_asker[earlier] = later + 1;
    return precedence_ask(&finder->precedence, (struct conflict){earlier, later, slot, false});
}

static bool add_reading(struct race_finder *finder, uint32_t node, struct history *history)
{
    const struct step_node *const nodes = finder->graph->nodes;
    const struct reading *const readings = finder->readings.items;
    const size_t count = finder->readings.count;
    struct reading reading = {node, history->last_reading};

    /* A later read by the same block stands for both. */
    if (reading.previous != 0 &&
        nodes[readings[reading.previous - 1].node].chain == nodes[node].chain) {
        reading.previous = readings[reading.previous - 1].previous;
    }
    const bool is_known = count > 0 && readings[count - 1].node == node &&
                          readings[count - 1].previous == reading.previous;

    if (!is_known && !ARRAY_ADD(&finder->readings, reading)) {
        return false;
    }
    history->last_reading = (uint32_t)finder->readings.count;
    return true;
}

static bool note_reads(struct race_finder *finder, uint32_t node, struct slot_range range)
{
    bool ok = true;

    for (uint32_t slot = range.first; ok && range_holds(range, slot); slot++) {
        struct history *const history = &finder->histories[slot];

        ok = (history->writer == 0 || must_follow(finder, history->writer - 1, node, slot)) &&
             add_reading(finder, node, history);
    }
    return ok;
}

static bool note_writes(struct race_finder *finder, uint32_t node, struct slot_range range)
{
    uint32_t followed_list = 0;
    bool ok = true;

    for (uint32_t slot = range.first; ok && range_holds(range, slot); slot++) {
        const struct history history = finder->histories[slot];
        uint32_t link = history.last_reading == followed_list ? 0 : history.last_reading;

        ok = history.writer == 0 || must_follow(finder, history.writer - 1, node, slot);
        for (; ok && link != 0; link = finder->readings.items[link - 1].previous) {
            ok = must_follow(finder, finder->readings.items[link - 1].node, node, slot);
        }
        followed_list = history.last_reading;
        finder->histories[slot] = (struct history){.writer = node + 1};
    }
    return ok;
}

struct touch {
    bool writes;
    struct chunk_place chunk; /* as the step names it */
};

static struct touch touch_of(const struct race_finder *finder, uint32_t node, uint32_t slot)
{
    const struct block_step *const step = finder->graph->nodes[node].step;
    const struct operands operands =
        operands_of(finder->layout, chain_of(finder->graph, node)->gpu, step);
    const bool writes = range_holds(operands.target, slot);
    struct chunk_place chunk = writes ? step->target : step->source;

    chunk.offset += (int32_t)(slot - (writes ? operands.target : operands.source).first);
    return (struct touch){writes, chunk};
}

static void describe_race(const struct race_finder *finder, const struct conflict *conflict,
                          struct proof *proof)
{
    const struct touch own = touch_of(finder, conflict->later, conflict->slot);
    const struct touch other = touch_of(finder, conflict->earlier, conflict->slot);
    struct flaw_site site = node_site(finder->graph, conflict->later);
    const struct phrase alias =
        phrase_of(" as %s, the same chunk in place",
                  chunk_phrase(finder->graph->algorithm, site.gpu, other.chunk).text);

    site.chunk = own.chunk;
    proof_describe(proof, FLAW_RACE, site,
                   "it %s this chunk, and %s %s it%s, but no dependency or message orders the two",
                   own.writes ? "writes" : "reads",
                   node_phrase(finder->graph, conflict->earlier).text,
                   other.writes ? "writes" : "reads",
                   other.chunk.buffer == own.chunk.buffer ? "" : alias.text);
}

/* A GPU's threads copy all chunks of a step at once, so only an exact overlap is safe. */
static void check_overlap(const struct race_finder *finder, uint32_t node, struct operands operands,
                          struct proof *proof)
{
    const struct algorithm *const algorithm = finder->graph->algorithm;
    const struct block_step *const step = finder->graph->nodes[node].step;
    const uint32_t slot = max32(operands.source.first, operands.target.first);

    if (operands.source.first != operands.target.first && range_holds(operands.source, slot) &&
        range_holds(operands.target, slot)) {
        struct flaw_site site = node_site(finder->graph, node);

        site.chunk = touch_of(finder, node, slot).chunk;
        REPORT(
            proof, FLAW_OVERLAP, site,
            "the %u chunks that it reads from %s on overlap those that it writes from %s on, and "
            "nothing orders the accesses within a step",
            step->count, chunk_phrase(algorithm, site.gpu, step->source).text,
            chunk_phrase(algorithm, site.gpu, step->target).text);
    }
}

static bool note_accesses(struct race_finder *finder, struct proof *proof)
{
    const struct step_graph *const graph = finder->graph;
    bool ok = true;

    for (uint32_t turn = 0; ok && turn < graph->node_count; turn++) {
        const uint32_t node = graph->order[turn];
        const struct operands operands =
            operands_of(finder->layout, chain_of(graph, node)->gpu, graph->nodes[node].step);

        check_overlap(finder, node, operands, proof);
        ok =
            note_reads(finder, node, operands.source) && note_writes(finder, node, operands.target);
    }
    return ok;
}

bool find_races(const struct step_graph *graph, const struct layout *layout, struct proof *proof)
{
    struct race_finder finder = {
        .graph = graph,
        .layout = layout,
        .histories = calloc(layout->slot_count + 1, sizeof(struct history)),
        .last_asker = calloc(graph->node_count + 1, sizeof(uint32_t)),
    };
    const bool ok =
        precedence_init(&finder.precedence, graph) && finder.histories && finder.last_asker &&
        note_accesses(&finder, proof) &&
        settle_conflicts(graph, finder.precedence.doubts.items, finder.precedence.doubts.count);

    for (size_t index = 0; ok && index < finder.precedence.doubts.count; index++) {
        const struct conflict *const conflict = &finder.precedence.doubts.items[index];

        if (!conflict->is_ordered && proof_count(proof, FLAW_RACE)) {
            describe_race(&finder, conflict, proof);
        }
    }
    precedence_destroy(&finder.precedence);
    free(finder.histories);
    free(finder.readings.items);
    free(finder.last_asker);
    return ok;
}
