/*
 * Settles conflicts with vector clocks, in sweeps that each give lanes to a few strands. A strand
 * is a thread block, or several of which each starts only when the one before has ended.
 */
#include <stdlib.h>

#include "sim/algorithm/proof/precedence.h"

enum {
    LANES = 16,
    WORD_BITS = 64,
};

/* For each lane's strand, 1 + the turn of its last step in question that precedes this one. */
struct clock {
    uint32_t lanes[LANES];
};

struct strand_member {
    uint32_t first; /* of the chains in its strand */
    bool is_continued;
    uint32_t lane; /* of the first: counted on through all sweeps, from LANES; 0 for none */
};

struct sweeper {
    const struct step_graph *graph;
    struct conflict *conflicts;
    struct strand_member *members; /* by chain */
    uint32_t sweep_count;
    uint32_t *first_conflict; /* by sweep: a list of 1 + their indices */
    uint32_t *next_conflict;
    uint32_t sweep;
    struct clock *clocks; /* by turn, like the next two */
    uint32_t *sweep_of_clock;
    uint64_t *pending; /* bits: the clock has yet to be passed on */
};

static void join_strand(struct sweeper *sweeper, uint32_t node)
{
    const struct step_graph *const graph = sweeper->graph;
    struct strand_member *const own = &sweeper->members[graph->nodes[node].chain];
    struct neighbours predecessors = predecessors_of(graph, node);

    own->first = graph->nodes[node].chain;
    for (uint32_t before = 0; (before = next_neighbour(graph, &predecessors)) != NO_NODE;) {
        struct strand_member *const other = &sweeper->members[graph->nodes[before].chain];

        if (next_in_chain(graph, before) == NO_NODE && !other->is_continued) {
            other->is_continued = true;
            own->first = other->first;
            return;
        }
    }
}

static void form_strands(struct sweeper *sweeper)
{
    const struct step_graph *const graph = sweeper->graph;

    for (uint32_t turn = 0; turn < graph->node_count; turn++) {
        if (previous_in_chain(graph, graph->order[turn]) == NO_NODE) {
            join_strand(sweeper, graph->order[turn]);
        }
    }
}

static uint32_t *lane_of(const struct sweeper *sweeper, const struct conflict *conflict)
{
    const uint32_t chain = sweeper->graph->nodes[conflict->earlier].chain;

    return &sweeper->members[sweeper->members[chain].first].lane;
}

/* Strands get their lanes as they come up, so those of one sweep tend to be near each other. */
static void plan_sweeps(struct sweeper *sweeper, size_t count)
{
    uint32_t next_lane = LANES;

    for (uint32_t index = 0; index < count; index++) {
        const struct conflict *const conflict = &sweeper->conflicts[index];

        if (*lane_of(sweeper, conflict) == 0) {
            *lane_of(sweeper, conflict) = next_lane++;
        }
        const uint32_t sweep = *lane_of(sweeper, conflict) / LANES;

        sweeper->next_conflict[index] = sweeper->first_conflict[sweep];
        sweeper->first_conflict[sweep] = index + 1;
        sweeper->sweep_count = max32(sweeper->sweep_count, sweep);
    }
}

static struct clock *touch_clock(struct sweeper *sweeper, uint32_t turn)
{
    if (sweeper->sweep_of_clock[turn] != sweeper->sweep) {
        sweeper->sweep_of_clock[turn] = sweeper->sweep;
        sweeper->clocks[turn] = (struct clock){0};
        sweeper->pending[turn / WORD_BITS] |= UINT64_C(1) << turn % WORD_BITS;
    }
    return &sweeper->clocks[turn];
}

static void pass_on(struct sweeper *sweeper, uint32_t turn, uint32_t last_turn)
{
    const struct step_graph *const graph = sweeper->graph;
    const struct clock own = sweeper->clocks[turn];
    struct neighbours successors = successors_of(graph, graph->order[turn]);

    for (uint32_t next = 0; (next = next_neighbour(graph, &successors)) != NO_NODE;) {
        if (graph->nodes[next].turn <= last_turn) {
            struct clock *const clock = touch_clock(sweeper, graph->nodes[next].turn);

            for (int lane = 0; lane < LANES; lane++) {
                clock->lanes[lane] = max32(clock->lanes[lane], own.lanes[lane]);
            }
        }
    }
}

static void spread_clocks(struct sweeper *sweeper, uint32_t first_turn, uint32_t last_turn)
{
    for (uint32_t word = first_turn / WORD_BITS; word <= last_turn / WORD_BITS; word++) {
        while (sweeper->pending[word] != 0) {
            const uint32_t bit = (uint32_t)__builtin_ctzll(sweeper->pending[word]);

            sweeper->pending[word] &= sweeper->pending[word] - 1;
            pass_on(sweeper, word * WORD_BITS + bit, last_turn);
        }
    }
}

static void run_sweep(struct sweeper *sweeper)
{
    const struct step_node *const nodes = sweeper->graph->nodes;
    const uint32_t first = sweeper->first_conflict[sweeper->sweep];
    uint32_t first_turn = UINT32_MAX;
    uint32_t last_turn = 0;

    for (uint32_t link = first; link != 0; link = sweeper->next_conflict[link - 1]) {
        const struct conflict *const conflict = &sweeper->conflicts[link - 1];
        struct clock *const clock = touch_clock(sweeper, nodes[conflict->earlier].turn);

        clock->lanes[*lane_of(sweeper, conflict) % LANES] = nodes[conflict->earlier].turn + 1;
        first_turn = min32(first_turn, nodes[conflict->earlier].turn);
        last_turn = max32(last_turn, nodes[conflict->later].turn);
    }
    spread_clocks(sweeper, first_turn, last_turn);
    for (uint32_t link = first; link != 0; link = sweeper->next_conflict[link - 1]) {
        struct conflict *const conflict = &sweeper->conflicts[link - 1];
        const uint32_t turn = nodes[conflict->later].turn;

        conflict->is_ordered = sweeper->sweep_of_clock[turn] == sweeper->sweep &&
                               sweeper->clocks[turn].lanes[*lane_of(sweeper, conflict) % LANES] >
                                   nodes[conflict->earlier].turn;
    }
}

bool settle_conflicts(const struct step_graph *graph, struct conflict *conflicts, size_t count)
{
    if (count == 0) {
        return true;
    }
    struct sweeper sweeper = {
        .graph = graph,
        .conflicts = conflicts,
        .members = calloc(graph->chain_count, sizeof(struct strand_member)),
        .first_conflict = calloc(graph->chain_count / LANES + 2, sizeof(uint32_t)),
        .next_conflict = calloc(count, sizeof(uint32_t)),
        .clocks = calloc(graph->node_count, sizeof(struct clock)),
        .sweep_of_clock = calloc(graph->node_count, sizeof(uint32_t)),
        .pending = calloc(graph->node_count / WORD_BITS + 1, sizeof(uint64_t)),
    };
    const bool ok = sweeper.members && sweeper.first_conflict && sweeper.next_conflict &&
                    sweeper.clocks && sweeper.sweep_of_clock && sweeper.pending;

    if (ok) {
        form_strands(&sweeper);
        plan_sweeps(&sweeper, count);
        for (sweeper.sweep = 1; sweeper.sweep <= sweeper.sweep_count; sweeper.sweep++) {
            run_sweep(&sweeper);
        }
    }
    free(sweeper.members);
    free(sweeper.first_conflict);
    free(sweeper.next_conflict);
    free(sweeper.clocks);
    free(sweeper.sweep_of_clock);
    free(sweeper.pending);
    return ok;
}
