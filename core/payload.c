#include "core/payload.h"

#include <assert.h>
#include <string.h>

#include "core/util.h"

enum {
    SMALL_BLOCK_BYTES = 256
};

bool payload_pools_init(struct payload_pools *pools, bool *out_of_memory)
{
    return pool_init(&pools->slices, sizeof(struct slice), out_of_memory) &&
           block_pool_init(&pools->small_blocks, SMALL_BLOCK_BYTES, out_of_memory) &&
           block_pool_init(&pools->large_blocks, PAYLOAD_BLOCK_BYTES, out_of_memory);
}

void payload_pools_destroy(struct payload_pools *pools)
{
    pool_destroy(&pools->slices);
    pool_destroy(&pools->small_blocks);
    pool_destroy(&pools->large_blocks);
}

void payload_extend_with(struct payload_pools *pools, struct payload *payload,
                         struct data_block *block, uint32_t bytes)
{
    payload_extend_blank(pools, payload, bytes);
    payload->last->block = block;
    payload->last->data = block->data;
}

static struct data_block *take_block(struct payload_pools *pools, uint32_t bytes)
{
    assert(bytes > 0 && bytes <= PAYLOAD_BLOCK_BYTES);
    return block_take(bytes <= SMALL_BLOCK_BYTES ? &pools->small_blocks : &pools->large_blocks);
}

uint8_t *payload_extend(struct payload_pools *pools, struct payload *payload, uint32_t bytes)
{
    payload_extend_with(pools, payload, take_block(pools, bytes), bytes);
    return payload->last->data;
}

void payload_unshare(struct payload_pools *pools, struct payload *payload)
{
    for (struct slice *slice = payload->first; slice; slice = slice->next) {
        if (slice->block && block_is_shared(slice->block)) {
            struct data_block *const own = take_block(pools, slice->bytes);

            memcpy(own->data, slice->data, slice->bytes);
            block_release(slice->block);
            slice->block = own;
            slice->data = own->data;
        }
    }
}

struct payload payload_share(struct payload_pools *pools, const struct payload *payload)
{
    struct payload shared = {0};

    for (const struct slice *slice = payload->first; slice; slice = slice->next) {
        struct slice *const copy = pool_take(&pools->slices);

        *copy = *slice;
        copy->next = NULL;
        if (copy->block) {
            block_hold(copy->block);
        }
        payload_append(&shared, (struct payload){copy, copy, copy->bytes});
    }
    return shared;
}

/* Leaves `bytes` bytes in the slice, and the rest in a new one behind it. */
static void split(struct payload_pools *pools, struct slice *slice, uint32_t bytes)
{
    struct slice *const rest = pool_take(&pools->slices);

    *rest = *slice;
    rest->bytes -= bytes;
    if (rest->block) {
        block_hold(rest->block);
        rest->data += bytes;
    }
    slice->bytes = bytes;
    slice->next = rest;
}

struct slice *payload_find_end(struct payload_pools *pools, struct payload *payload, uint64_t bytes)
{
    struct slice *slice = payload->first;

    assert(bytes > 0 && bytes < payload->bytes);
    for (; slice->bytes < bytes; slice = slice->next) {
        bytes -= slice->bytes;
    }
    if (slice->bytes > bytes) {
        split(pools, slice, (uint32_t)bytes);
        if (payload->last == slice) {
            payload->last = slice->next;
        }
    }
    return slice;
}

void payload_truncate(struct payload_pools *pools, struct payload *payload, uint64_t bytes)
{
    if (bytes < payload->bytes) {
        const struct payload front = payload_take(pools, payload, bytes);

        payload_clear(pools, payload);
        *payload = front;
    }
}

void payload_clear(struct payload_pools *pools, struct payload *payload)
{
    struct slice *slice = payload->first;

    while (slice) {
        struct slice *const next = slice->next;

        if (slice->block) {
            block_release(slice->block);
        }
        pool_give(&pools->slices, slice);
        slice = next;
    }
    *payload = (struct payload){0};
}

void payload_read(const struct payload *payload, uint8_t *destination, uint64_t bytes)
{
    assert(bytes <= payload->bytes);
    for (const struct slice *slice = payload->first; bytes > 0; slice = slice->next) {
        const uint32_t part = clip(bytes, slice->bytes);

        if (slice->data) {
            memcpy(destination, slice->data, part);
        } else {
            memset(destination, 0, part);
        }
        destination += part;
        bytes -= part;
    }
}
