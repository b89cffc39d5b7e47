/*
 * A pool of items of one size.
 *
 * Taking an item cannot fail, which keeps the hot paths free of checks. The pool always holds one
 * slab in reserve. When it cannot get the next, it raises `*out_of_memory`, and the reserve lasts
 * until the current event ends. A loop that takes without bound must watch that flag.
 */
#ifndef CORE_POOL_H
#define CORE_POOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/sanitizer.h"

struct pool_slab;

struct pool_item {
    struct pool_item *next;
};

struct pool {
    struct pool_item *free_items;
    size_t item_bytes;
    size_t in_use;
    uint8_t *unused;
    size_t unused_bytes;
    struct pool_slab *slabs;
    struct pool_slab *reserve;
    bool *out_of_memory;
};

bool pool_init(struct pool *pool, size_t item_bytes, bool *out_of_memory);

/* Frees all items, taken or not. Safe on a zeroed pool. */
void pool_destroy(struct pool *pool);

void *pool_take_new(struct pool *pool);

/* The item's bytes are undefined. */
static inline void *pool_take(struct pool *pool)
{
    struct pool_item *const item = pool->free_items;

    pool->in_use++;
    if (!item) {
        return pool_take_new(pool);
    }
    MARK_USABLE(item, pool->item_bytes);
    pool->free_items = item->next;
    return item;
}

static inline void pool_give(struct pool *pool, void *taken)
{
    struct pool_item *const item = taken;

    pool->in_use--;
    item->next = pool->free_items;
    pool->free_items = item;
    MARK_UNUSABLE(item, pool->item_bytes);
}

#endif
