/* A cluster: cards on a fabric. Card N is rank N of the world. */
#ifndef SIM_CLUSTER_H
#define SIM_CLUSTER_H

#include <xxhash.h>

#include "core/runtime.h"
#include "model/card.h"
#include "net/fabric.h"

struct engines;
struct loaded_algorithm;

struct cluster_config {
    uint32_t ranks;
    struct card_config card;
    struct fabric_config fabric;
    const struct engines *engines; /* NULL for the model alone; they must outlive the cluster */
    const struct loaded_algorithm *algorithm; /* or NULL; likewise */
};

/* Of the collective that the cluster's algorithm is for. */
struct algorithm_calls {
    uint64_t served;
    uint64_t unfit; /* for their ranks, root or count */
};

struct kernels;
struct monitors;

struct cluster {
    struct cluster_config config;
    struct runtime runtime;
    struct fabric *fabric;
    struct monitors *monitors;
    struct kernels *kernels;    /* NULL if no rank has one */
    struct path_tracker *paths; /* NULL unless paths are followed */
    XXH3_state_t *digest;       /* of what the hosts have read, and of when their calls ended */
    struct algorithm_calls algorithm_calls;
    uint32_t ranks;
    struct card *cards[];
};

struct cluster_config cluster_default_config(uint32_t ranks);

/* Extends exchange memory only if a real card's has no room for the world, with usual settings. */
void cluster_fit_world(struct cluster_config *config);

/*
 * Returns NULL when out of memory. The observer must outlive the cluster. If RTL or firmware cannot
 * start, the cluster comes with its runtime halted.
 */
struct cluster *cluster_create(const struct cluster_config *config, struct card_observer *observer);
void cluster_destroy(struct cluster *cluster);

cycle cluster_cycle(const struct cluster *cluster);

/* The distinct bytes of all host and card memories that have been written, in 64-byte lines. */
uint64_t cluster_written_bytes(const struct cluster *cluster);

#endif
