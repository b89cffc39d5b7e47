#include "net/queue_pair.h"

#include <stdlib.h>
#include <string.h>

#include "net/state.h"

struct queue_pair *queue_pair_create(struct nic *sender, struct nic *receiver)
{
    const struct topology *const topology = &sender->fabric->topology;
    const uint32_t psn = sender->config.first_psn;
    uint32_t ports[2 * MOST_HOPS];
    const uint32_t forward = topology_route(topology, sender->node, receiver->node, ports);
    const uint32_t back = topology_route(topology, receiver->node, sender->node, ports + forward);
    const size_t port_bytes = (forward + back) * sizeof *ports;
    struct queue_pair *const pair = malloc(sizeof *pair + port_bytes);

    if (!pair) {
        return NULL;
    }
    *pair = (struct queue_pair){
        .sender = sender,
        .receiver = receiver,
        .requester =
            {
                .oldest_psn = psn,
                .next_psn = psn,
                .flow = dcqcn_start(sender->uplink->megabits_per_second),
            },
        .responder = {.expected_psn = psn},
        .forward = {.ports = pair->ports, .length = forward},
        .back = {.ports = pair->ports + forward, .length = back},
        .counters = {.source = sender->node, .destination = receiver->node},
    };
    memcpy(pair->ports, ports, port_bytes);
    return pair;
}
