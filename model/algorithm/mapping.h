/*
 * Where an algorithm's messages land. It is worked out once, for all cards.
 *
 * Each chunk that is sent has a slot of its own in the receiver's inbox, so no send waits for room.
 * A message lands at home instead if it is stored as it is, and no other step writes there.
 */
#ifndef MODEL_ALGORITHM_MAPPING_H
#define MODEL_ALGORITHM_MAPPING_H

#include "model/algorithm/home.h"

/* What one GPU sends to another, over all channels. */
struct pair {
    uint32_t receiver;
    uint32_t sender;
    uint32_t regions;  /* a bit for each that its messages land in */
    uint32_t outbound; /* its position among the sender's pairs */
};

/* One queue of messages. */
struct connection {
    uint32_t receiver;
    uint32_t sender;
    uint32_t channel;
    uint32_t inbound;  /* its position among the receiver's connections */
    uint32_t outbound; /* and among the sender's */
    const struct pair *pair;
    uint64_t first_slot;
    uint64_t received_chunks;
};

struct step_mapping {
    bool receives_at_home;
    struct home landing; /* of what it sends; REGION_INBOX stands for the next slots */
};

struct block_mapping {
    const struct connection *inbound; /* NULL if no step receives */
    const struct connection *outbound;
    struct step_mapping *steps;
};

struct gpu_mapping {
    struct block_mapping *blocks;
    uint8_t *output_writers; /* how many steps write each chunk: 0, 1, or 2 for more */
    uint8_t *scratch_writers;
    bool changes_output;
    uint64_t inbox_chunks;
    uint32_t scratch_chunks; /* that it uses */

    const struct pair *inbound_pairs;
    uint32_t inbound_pair_count;
    uint32_t outbound_pair_count;
    uint32_t inbound_count; /* of connections */
    uint32_t outbound_count;
};

struct mapping {
    const struct algorithm *algorithm;
    struct gpu_mapping *gpus;
    uint64_t spare_chunks; /* the most that any GPU keeps in one spare buffer */

    /* Both are sorted by their first fields. */
    struct pair *pairs;
    size_t pair_count;
    struct connection *connections;
    size_t connection_count;
};

/*
 * The algorithm may be wrong, but its peers, awaited blocks and chunks must be in range. It must
 * outlive the mapping. Returns NULL when out of memory.
 */
struct mapping *mapping_create(const struct algorithm *algorithm);
void mapping_destroy(struct mapping *mapping);

/* These return NULL if there is none. */
const struct pair *mapping_pair(const struct mapping *mapping, uint32_t sender, uint32_t receiver);
const struct connection *mapping_connection(const struct mapping *mapping, uint32_t sender,
                                            uint32_t receiver, uint32_t channel);

#endif
