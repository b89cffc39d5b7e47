/* Pooled bytes that payloads and memories share. Only a sole holder may change them. */
#ifndef CORE_BLOCK_H
#define CORE_BLOCK_H

#include <stdalign.h>

#include "core/pool.h"

struct data_block {
    struct pool *pool;
    uint64_t holders;
    alignas(64) uint8_t data[];
};

static inline bool block_pool_init(struct pool *pool, size_t bytes, bool *out_of_memory)
{
    return pool_init(pool, sizeof(struct data_block) + bytes, out_of_memory);
}

/* Its bytes are undefined. */
static inline struct data_block *block_take(struct pool *pool)
{
    struct data_block *const block = pool_take(pool);

    block->pool = pool;
    block->holders = 1;
    return block;
}

static inline struct data_block *block_hold(struct data_block *block)
{
    block->holders++;
    return block;
}

static inline void block_release(struct data_block *block)
{
    if (--block->holders == 0) {
        pool_give(block->pool, block);
    }
}

static inline bool block_is_shared(const struct data_block *block)
{
    return block->holders > 1;
}

#endif
