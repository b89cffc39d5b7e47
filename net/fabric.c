#include "net/fabric.h"

#include <stdlib.h>

struct node {
    struct nic nic;
    struct wire uplink;
    struct wire downlink;
};

struct fabric {
    struct pool packets;
    uint32_t node_count;
    struct node nodes[];
};

static void forward(void *context, struct packet *packet)
{
    struct fabric *const fabric = context;

    link_send(&fabric->nodes[packet->destination].downlink, packet);
}

/* The stacks and the switch are pipelines of fixed length, so they add to the links' delays. */
static bool connect_node(struct fabric *fabric, struct runtime *runtime,
                         const struct fabric_config *config, uint32_t index)
{
    struct node *const node = &fabric->nodes[index];

    node->uplink = (struct wire){
        .scheduler = &runtime->scheduler,
        .megabits_per_second = config->link_megabits_per_second,
        .delay = config->stack_delay + config->cable_delay + config->switch_delay,
        .receive = forward,
        .context = fabric,
    };
    node->downlink = (struct wire){
        .scheduler = &runtime->scheduler,
        .megabits_per_second = config->link_megabits_per_second,
        .delay = config->cable_delay + config->stack_delay,
        .receive = nic_receive,
        .context = &node->nic,
    };
    node->nic = (struct nic){
        .runtime = runtime,
        .packet_pool = &fabric->packets,
        .uplink = &node->uplink,
        .config = config->nic,
        .node = index,
        .nodes = fabric->node_count,
    };
    return link_start(&node->uplink) && link_start(&node->downlink) && nic_start(&node->nic);
}

struct fabric *fabric_create(struct runtime *runtime, const struct fabric_config *config,
                             uint32_t nodes)
{
    struct fabric *const fabric = calloc(1, sizeof *fabric + nodes * sizeof(struct node));

    if (!fabric) {
        return NULL;
    }
    fabric->node_count = nodes;
    bool ok = pool_init(&fabric->packets, sizeof(struct packet), &runtime->out_of_memory);

    for (uint32_t index = 0; ok && index < nodes; index++) {
        ok = connect_node(fabric, runtime, config, index);
    }
    if (!ok) {
        fabric_destroy(fabric);
        return NULL;
    }
    return fabric;
}

void fabric_destroy(struct fabric *fabric)
{
    if (!fabric) {
        return;
    }
    for (uint32_t index = 0; index < fabric->node_count; index++) {
        nic_destroy(&fabric->nodes[index].nic);
    }
    pool_destroy(&fabric->packets);
    free(fabric);
}

struct nic *fabric_nic(struct fabric *fabric, uint32_t node)
{
    return &fabric->nodes[node].nic;
}

struct packet_counts fabric_counts(const struct fabric *fabric)
{
    struct packet_counts total = {0};

    for (uint32_t index = 0; index < fabric->node_count; index++) {
        const struct packet_counts *const counts = &fabric->nodes[index].nic.counts;

        total.data += counts->data;
        total.ack += counts->ack;
    }
    return total;
}
