/* The network: every node's NIC on one store-and-forward switch, with a queue at each output. */
#ifndef NET_FABRIC_H
#define NET_FABRIC_H

#include "core/runtime.h"
#include "net/nic.h"

struct fabric_config {
    struct nic_config nic;
    uint32_t link_megabits_per_second;
    picoseconds cable_delay;
    picoseconds switch_delay;
    picoseconds stack_delay; /* paid in the sender's NIC, and again in the receiver's */
};

struct fabric;

struct fabric_config fabric_default_config(void);

/* Returns NULL when out of memory. */
struct fabric *fabric_create(struct runtime *runtime, const struct fabric_config *config,
                             uint32_t nodes);
void fabric_destroy(struct fabric *fabric);

struct nic *fabric_nic(struct fabric *fabric, uint32_t node);

/* What all NICs have sent. */
struct packet_counts fabric_counts(const struct fabric *fabric);

#endif
