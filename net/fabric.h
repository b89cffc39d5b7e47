/* The network: NICs and store-and-forward switches, joined as a topology says. */
#ifndef NET_FABRIC_H
#define NET_FABRIC_H

#include <stdio.h>

#include "core/runtime.h"
#include "net/config.h"
#include "net/counters.h"
#include "net/nic.h"

struct fabric;

/* Whether such a fabric can be built: its topology, and the ranks and links that faults name. */
bool fabric_check_config(const struct fabric_config *config, uint32_t ranks, struct error *error);

/* The configuration must pass that check. Returns NULL when out of memory. */
struct fabric *fabric_create(struct runtime *runtime, const struct fabric_config *config,
                             uint32_t ranks);
void fabric_destroy(struct fabric *fabric);

struct nic *fabric_nic(struct fabric *fabric, uint32_t node);
const struct topology *fabric_topology(const struct fabric *fabric);

struct packet_counts fabric_counts(const struct fabric *fabric);
struct port_counters fabric_port_counters(const struct fabric *fabric, uint32_t port);

/* Queue pairs are made on first use, and numbered in that order. */
size_t fabric_queue_pair_count(const struct fabric *fabric);
struct queue_pair_counters fabric_queue_pair_counters(const struct fabric *fabric, size_t index);

enum passage {
    PASSAGE_LEAVES,  /* its first bit enters the link, before any fault there */
    PASSAGE_ARRIVES, /* it has come whole to the other end; a lost one never does */
};

/* Sees every frame on every link, in order of time. It must not change the simulation. */
struct fabric_watcher {
    void (*sees)(struct fabric_watcher *watcher, uint32_t port, enum passage passage,
                 const struct packet *packet);
    struct fabric_watcher *next; /* the fabric's */
};

void fabric_watch(struct fabric *fabric, struct fabric_watcher *watcher);

/*
 * The faults that have hit packets so far, seeded ones too, as a script that would hit the same
 * packets. Returns how many there were, of which the first MOST_FAULTS are in `script`.
 */
uint64_t fabric_hits(const struct fabric *fabric, const struct fault **script);

/* Whether the script has a fault at that index, below MOST_FAULTS, that has hit nothing so far. */
bool fabric_fault_has_missed(const struct fabric *fabric, uint32_t index,
                             struct error *description);

enum trouble_kind {
    TROUBLE_NONE,
    TROUBLE_PAUSE_DEADLOCK,
    TROUBLE_ACK_NEVER_CAME, /* a queue pair gave up on a packet that had arrived */
    TROUBLE_PACKET_NEVER_CAME,
    TROUBLE_NEVER_READY,
};

/* By enum trouble_kind, and then NULL. */
extern const char *const trouble_names[];

/* What keeps a fabric that has come to rest from working. The first is described, if any. */
enum trouble_kind fabric_trouble(const struct fabric *fabric, struct error *description);

/* Describes all of them, in indented lines. */
void fabric_explain_troubles(const struct fabric *fabric, FILE *out);

/* For a new run. A dead queue pair is a trouble again once it is given work. */
void fabric_forget_troubles(struct fabric *fabric);

#endif
