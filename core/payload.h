/*
 * Bytes on their way through a card or the fabric.
 *
 * A payload is a chain of slices of pooled blocks. Cutting and joining payloads moves no bytes.
 * Others may hold the same blocks, a memory among them, so unshare a payload before changing it.
 */
#ifndef CORE_PAYLOAD_H
#define CORE_PAYLOAD_H

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

#include "core/block.h"

enum {
    PAYLOAD_BLOCK_BYTES = 4096
};

struct slice {
    struct slice *next;
    struct data_block *block;
    uint8_t *data;  /* NULL in a blank slice, which has a length and stands for zeros */
    uint64_t stamp; /* for whoever holds the payload; both halves of a cut slice keep it */
    uint32_t bytes;
};

/* A zeroed payload is empty. It has one owner, who must clear it or pass it on. */
struct payload {
    struct slice *first;
    struct slice *last;
    uint64_t bytes;
};

struct payload_pools {
    struct pool slices;
    struct pool small_blocks;
    struct pool large_blocks;
};

bool payload_pools_init(struct payload_pools *pools, bool *out_of_memory);
void payload_pools_destroy(struct payload_pools *pools);

/* What passes a payload by value is inline: through memory, each such copy stalls the processor. */

static inline void payload_append(struct payload *payload, struct payload tail)
{
    if (!tail.first) {
        return;
    }
    if (payload->last) {
        payload->last->next = tail.first;
    } else {
        payload->first = tail.first;
    }
    payload->last = tail.last;
    payload->bytes += tail.bytes;
}

static inline void payload_extend_blank(struct payload_pools *pools, struct payload *payload,
                                        uint32_t bytes)
{
    struct slice *const slice = pool_take(&pools->slices);

    *slice = (struct slice){.bytes = bytes};
    payload_append(payload, (struct payload){.first = slice, .last = slice, .bytes = bytes});
}

/* Adds 1 to PAYLOAD_BLOCK_BYTES bytes at the end, for the caller to fill. */
uint8_t *payload_extend(struct payload_pools *pools, struct payload *payload, uint32_t bytes);

/* Adds the first bytes of a block, and takes over the caller's hold on it. */
void payload_extend_with(struct payload_pools *pools, struct payload *payload,
                         struct data_block *block, uint32_t bytes);

/* Another payload of the same blocks. */
struct payload payload_share(struct payload_pools *pools, const struct payload *payload);

/* Copies what others hold too, so that its bytes may be changed. */
void payload_unshare(struct payload_pools *pools, struct payload *payload);

/* For payload_take: the slice that ends after so many bytes, which it may have to split off. */
struct slice *payload_find_end(struct payload_pools *pools, struct payload *payload,
                               uint64_t bytes);

/* Cuts off the first `bytes` bytes, and returns them. */
static inline struct payload payload_take(struct payload_pools *pools, struct payload *payload,
                                          uint64_t bytes)
{
    if (bytes == 0) {
        return (struct payload){0};
    }
    struct slice *const first = payload->first;
    struct slice *const last =
        bytes == payload->bytes ? payload->last : payload_find_end(pools, payload, bytes);

    assert(last);
    payload->first = last->next;
    payload->last = last->next ? payload->last : NULL;
    payload->bytes -= bytes;
    last->next = NULL;
    return (struct payload){first, last, bytes};
}

void payload_truncate(struct payload_pools *pools, struct payload *payload, uint64_t bytes);
void payload_clear(struct payload_pools *pools, struct payload *payload);

/* Copies out the first `bytes` bytes. */
void payload_read(const struct payload *payload, uint8_t *destination, uint64_t bytes);

#endif
