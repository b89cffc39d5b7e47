/* Pairs sends with receives: on each connection, the m-th send meets the m-th receive. */
#include <stdlib.h>

#include "core/text.h"
#include "sim/algorithm/proof/stages.h"

/* A thread block that sends on a connection, or receives from it. */
struct connection_end {
    uint32_t from;
    uint32_t to;
    uint32_t channel;
    bool receives;
    uint32_t first; /* of the block's steps that do so */
};

static bool is_same_connection(const struct connection_end *a, const struct connection_end *b)
{
    return a->from == b->from && a->to == b->to && a->channel == b->channel;
}

static int compare_ends(const void *first, const void *second)
{
    const struct connection_end *const a = first;
    const struct connection_end *const b = second;
    const int orders[] = {
        compare32(a->from, b->from),       compare32(a->to, b->to),
        compare32(a->channel, b->channel), compare32(a->receives, b->receives),
        compare32(a->first, b->first),
    };

    for (size_t index = 0; index < ARRAY_LENGTH(orders); index++) {
        if (orders[index] != 0) {
            return orders[index];
        }
    }
    return 0;
}

/* The first step from `node` on in its block that receives, or that sends. */
static uint32_t next_transfer(const struct step_graph *graph, uint32_t node, bool receives)
{
    for (; node != NO_NODE; node = next_in_chain(graph, node)) {
        const struct action_traits *const traits = &action_traits[graph->nodes[node].step->action];

        if (receives ? traits->receives : traits->sends) {
            break;
        }
    }
    return node;
}

/* False if the block does not use that end, or has a peer that is a finding already. */
static bool find_end(const struct step_graph *graph, const struct chain *chain, bool receives,
                     struct connection_end *end)
{
    const uint32_t peer =
        (uint32_t)(receives ? chain->block->receive_peer : chain->block->send_peer);

    if (chain->first == chain->end || peer >= graph->algorithm->gpu_count || peer == chain->gpu) {
        return false;
    }
    *end = (struct connection_end){
        .from = receives ? peer : chain->gpu,
        .to = receives ? chain->gpu : peer,
        .channel = chain->block->channel,
        .receives = receives,
        .first = next_transfer(graph, chain->first, receives),
    };
    return end->first != NO_NODE;
}

static struct flaw_site transfer_site(const struct step_graph *graph, uint32_t node, bool receives)
{
    const struct block_step *const step = graph->nodes[node].step;
    struct flaw_site site = node_site(graph, node);

    if (receives && action_traits[step->action].writes_target) {
        site.chunk = step->target;
    }
    return site;
}

/* Reports the transfers from `node` on, which follow `matched` that have a partner. */
static void report_unmatched(const struct step_graph *graph, const struct connection_end *end,
                             uint32_t node, uint32_t matched, struct proof *proof)
{
    for (uint32_t number = matched + 1; node != NO_NODE; number++) {
        const struct flaw_site site = transfer_site(graph, node, end->receives);

        if (end->receives) {
            REPORT(proof, FLAW_UNMATCHED_RECEIVE, site,
                   "it waits for ever for message %u from GPU %u on channel %u, where that GPU "
                   "sends %u message%s",
                   number, end->from, end->channel, matched, plural(matched));
        } else {
            REPORT(proof, FLAW_UNMATCHED_SEND, site,
                   "it sends message %u to GPU %u on channel %u, where that GPU receives %u "
                   "message%s",
                   number, end->to, end->channel, matched, plural(matched));
        }
        node = next_transfer(graph, next_in_chain(graph, node), end->receives);
    }
}

static void link_message(struct step_graph *graph, uint32_t send, uint32_t receive,
                         struct proof *proof)
{
    const uint32_t sent = graph->nodes[send].step->count;
    const uint32_t received = graph->nodes[receive].step->count;

    graph->nodes[send].receiver = receive;
    graph->nodes[receive].sender = send;
    if (sent != received) {
        REPORT(proof, FLAW_COUNT_MISMATCH, transfer_site(graph, receive, true),
               "it receives %u chunk%s, but its message has %u, from %s", received,
               plural(received), sent, node_phrase(graph, send).text);
    }
}

static void pair_transfers(struct step_graph *graph, const struct connection_end *sender,
                           const struct connection_end *receiver, struct proof *proof)
{
    uint32_t send = sender->first;
    uint32_t receive = receiver->first;
    uint32_t matched = 0;

    for (; send != NO_NODE && receive != NO_NODE; matched++) {
        link_message(graph, send, receive, proof);
        send = next_transfer(graph, next_in_chain(graph, send), false);
        receive = next_transfer(graph, next_in_chain(graph, receive), true);
    }
    report_unmatched(graph, sender, send, matched, proof);
    report_unmatched(graph, receiver, receive, matched, proof);
}

/* `ends` are all of one connection, senders first. */
static void link_connection(struct step_graph *graph, const struct connection_end *ends,
                            size_t count, struct proof *proof)
{
    bool is_shared = false;

    for (const struct connection_end *end = ends + 1; end < ends + count; end++) {
        if (end->receives == end[-1].receives) {
            is_shared = true;
            REPORT(
                proof, FLAW_SHARED_CONNECTION, transfer_site(graph, end->first, end->receives),
                "it %s the connection from GPU %u to GPU %u on channel %u, and so does %s. Which "
                "message meets which receive depends on timing: give each block its own channel",
                end->receives ? "receives from" : "sends on", end->from, end->to, end->channel,
                node_phrase(graph, end[-1].first).text);
        }
    }
    if (count == 1) {
        report_unmatched(graph, ends, ends->first, 0, proof);
    } else if (!is_shared) {
        pair_transfers(graph, &ends[0], &ends[1], proof);
    }
}

bool link_messages(struct step_graph *graph, struct proof *proof)
{
    struct connection_end *const ends = calloc(2 * (size_t)graph->chain_count + 1, sizeof *ends);
    size_t count = 0;

    if (!ends) {
        return false;
    }
    for (uint32_t chain = 0; chain < graph->chain_count; chain++) {
        count += find_end(graph, &graph->chains[chain], false, &ends[count]);
        count += find_end(graph, &graph->chains[chain], true, &ends[count]);
    }
    qsort(ends, count, sizeof *ends, compare_ends);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && is_same_connection(&ends[first], &ends[end])) {
            end++;
        }
        link_connection(graph, &ends[first], end - first, proof);
    }
    free(ends);
    return true;
}
