/* Runs the steps once, on sums of input chunks in place of numbers. */
#include "sim/algorithm/proof/dataflow.h"

#include <stdlib.h>

#include "model/algorithm/home.h"

static void fill_as_input(struct dataflow *flow, uint32_t gpu, enum chunk_buffer buffer)
{
    const struct slot_range range = flow->layout->buffers[gpu][buffer];

    for (uint32_t index = 0; index < range.count; index++) {
        flow->slots[range.first + index].sum = sum_of_input((struct input_chunk){gpu, index});
    }
}

static void fill_inputs(struct dataflow *flow)
{
    const struct algorithm *const algorithm = flow->graph->algorithm;

    for (uint32_t gpu = 0; gpu < algorithm->gpu_count; gpu++) {
        if (input_chunks_of(algorithm, gpu) > 0) {
            fill_as_input(flow, gpu, BUFFER_INPUT);
        }
        /* Without a collective, any part of the output may be where the input lies. */
        if (algorithm->operation == OP_NOP && flow->layout->is_in_place) {
            fill_as_input(flow, gpu, BUFFER_OUTPUT);
        }
    }
}

/* One finding for an operand, at its first unwritten chunk. */
static void check_written(const struct dataflow *flow, uint32_t node, struct chunk_place place,
                          struct proof *proof)
{
    const struct step_graph *const graph = flow->graph;
    const struct slot_content *const slots =
        &flow->slots[slot_of(flow->layout, chain_of(graph, node)->gpu, place)];

    for (uint32_t index = 0; index < graph->nodes[node].step->count; index++) {
        if (slots[index].writer == 0 && slots[index].sum.term == UNDEFINED_TERM) {
            struct flaw_site site = node_site(graph, node);

            site.chunk = place_after(place, index);
            if (graph->algorithm->is_lowered && graph->nodes[node].receiver != NO_NODE) {
                REPORT(proof, FLAW_UNWRITTEN_READ, site,
                       "it sends this address to rank %d, but holds nothing there before this step",
                       chain_of(graph, node)->block->send_peer);
            } else {
                REPORT(proof, FLAW_UNWRITTEN_READ, site,
                       "it reads this chunk, which nothing has written before");
            }
            return;
        }
    }
}

static void add_slots(struct dataflow *flow, struct sum *chunks, struct slot_range range,
                      bool has_chunks)
{
    for (uint32_t index = 0; index < range.count; index++) {
        const struct sum held = flow->slots[range.first + index].sum;

        chunks[index] = has_chunks ? sums_add(&flow->sums, chunks[index], held) : held;
    }
}

static void store(struct dataflow *flow, uint32_t node, const struct sum *chunks,
                  struct slot_range target, struct proof *proof)
{
    const struct slot_range *const buffers =
        flow->layout->buffers[chain_of(flow->graph, node)->gpu];

    for (uint32_t index = 0; index < target.count; index++) {
        const uint32_t slot = target.first + index;

        flow->slots[slot] = (struct slot_content){chunks[index], node + 1};
        proof->overwrites_input |=
            range_holds(buffers[BUFFER_INPUT], slot) && !range_holds(buffers[BUFFER_OUTPUT], slot);
    }
}

/* The chunks that a step works on: its message, or else new ones. */
static struct sum *take_chunks(struct dataflow *flow, const struct step_node *node)
{
    if (node->sender == NO_NODE) {
        return calloc(node->step->count, sizeof(struct sum));
    }
    struct sum *const message = flow->messages[node->sender];

    flow->messages[node->sender] = NULL;
    return message;
}

static bool run_step(struct dataflow *flow, uint32_t node, struct proof *proof)
{
    const struct block_step *const step = flow->graph->nodes[node].step;
    const struct action_traits *const traits = &action_traits[step->action];
    const struct operands operands =
        operands_of(flow->layout, chain_of(flow->graph, node)->gpu, step);
    struct sum *const chunks = take_chunks(flow, &flow->graph->nodes[node]);

    if (!chunks) {
        return false;
    }
    if (traits->reads_source) {
        check_written(flow, node, step->source, proof);
        add_slots(flow, chunks, operands.source, traits->receives);
    }
    if (traits->reads_target) {
        check_written(flow, node, step->target, proof);
        add_slots(flow, chunks, operands.target, true);
    }
    store(flow, node, chunks, operands.target, proof);
    if (traits->sends) {
        flow->messages[node] = chunks;
    } else {
        free(chunks);
    }
    return true;
}

static bool run_steps(struct dataflow *flow, struct proof *proof)
{
    const struct step_graph *const graph = flow->graph;
    bool ok = true;

    fill_inputs(flow);
    for (uint32_t turn = 0; ok && turn < graph->node_count; turn++) {
        const uint32_t node = graph->order[turn];

        ok = graph->nodes[node].step->action == ACTION_NOP || run_step(flow, node, proof);
    }
    return ok;
}

bool follow_data(const struct step_graph *graph, const struct layout *layout, struct proof *proof)
{
    struct dataflow flow = {
        .graph = graph,
        .layout = layout,
        .slots = calloc(layout->slot_count + 1, sizeof(struct slot_content)),
        .messages = calloc(graph->node_count + 1, sizeof(struct sum *)),
    };
    const bool ok = sums_init(&flow.sums, graph->algorithm->gpu_count) && flow.slots &&
                    flow.messages && run_steps(&flow, proof);

    if (ok && graph->algorithm->operation != OP_NOP) {
        judge_outputs(&flow, proof);
    }
    proof->lacks_memory |= flow.sums.lacks_memory;
    for (uint32_t node = 0; flow.messages && node < graph->node_count; node++) {
        free(flow.messages[node]);
    }
    free(flow.messages);
    free(flow.slots);
    sums_destroy(&flow.sums);
    return ok;
}
