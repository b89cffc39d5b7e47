/* Pairs sends with receives: on each connection, the m-th send meets the m-th receive. */
#include <stdlib.h>

#include "core/text.h"
#include "model/algorithm/connections.h"
#include "sim/algorithm/proof/stages.h"

static uint32_t node_at(const struct step_graph *graph, const struct connection_end *end,
                        uint32_t position)
{
    return graph->chains[end->serial].first + position;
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

/* Reports the transfers from `position` on, which follow `matched` that have a partner. */
static void report_unmatched(const struct step_graph *graph, const struct connection_end *end,
                             uint32_t position, uint32_t matched, struct proof *proof)
{
    for (uint32_t number = matched + 1; is_transfer(end, position); number++) {
        const struct flaw_site site =
            transfer_site(graph, node_at(graph, end, position), end->receives);

        if (end->receives) {
            REPORT(proof, FLAW_UNMATCHED_RECEIVE, site,
                   "it waits for ever for message %u from GPU %u on channel %u, where that GPU "
                   "sends %u message%s",
                   number, end->sender, end->channel, matched, plural(matched));
        } else {
            REPORT(proof, FLAW_UNMATCHED_SEND, site,
                   "it sends message %u to GPU %u on channel %u, where that GPU receives %u "
                   "message%s",
                   number, end->receiver, end->channel, matched, plural(matched));
        }
        position = next_transfer(end, position + 1);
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
    uint32_t send = next_transfer(sender, 0);
    uint32_t receive = next_transfer(receiver, 0);
    uint32_t matched = 0;

    for (; is_transfer(sender, send) && is_transfer(receiver, receive); matched++) {
        link_message(graph, node_at(graph, sender, send), node_at(graph, receiver, receive), proof);
        send = next_transfer(sender, send + 1);
        receive = next_transfer(receiver, receive + 1);
    }
    report_unmatched(graph, sender, send, matched, proof);
    report_unmatched(graph, receiver, receive, matched, proof);
}

static uint32_t first_node(const struct step_graph *graph, const struct connection_end *end)
{
    return node_at(graph, end, next_transfer(end, 0));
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
                proof, FLAW_SHARED_CONNECTION,
                transfer_site(graph, first_node(graph, end), end->receives),
                "it %s the connection from GPU %u to GPU %u on channel %u, and so does %s. Which "
                "message meets which receive depends on timing: give each block its own channel",
                end->receives ? "receives from" : "sends on", end->sender, end->receiver,
                end->channel, node_phrase(graph, first_node(graph, end - 1)).text);
        }
    }
    if (count == 1) {
        report_unmatched(graph, ends, next_transfer(ends, 0), 0, proof);
    } else if (!is_shared) {
        pair_transfers(graph, &ends[0], &ends[1], proof);
    }
}

bool link_messages(struct step_graph *graph, struct proof *proof)
{
    connection_ends ends = {0};
    const bool ok = list_connection_ends(graph->algorithm, BY_SENDER, &ends);

    for (size_t first = 0, count = 0; ok && first < ends.count; first += count) {
        count = count_connection_ends(&ends, first);
        link_connection(graph, &ends.items[first], count, proof);
    }
    free(ends.items);
    return ok;
}
