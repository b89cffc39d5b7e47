#include "core/pool.h"

#include <assert.h>
#include <stdalign.h>
#include <sys/mman.h>

#include "core/machine.h"
#include "core/util.h"

#define FIRST_SLAB_BYTES   (256 * KIB)
#define HUGE_PAGE_BYTES    (2 * MIB)
#define LARGEST_SLAB_BYTES (16 * MIB)

struct pool_slab {
    struct pool_slab *next;
    size_t bytes;
    alignas(64) uint8_t items[];
};

static bool add_reserve(struct pool *pool, size_t bytes)
{
    /* The slab before this one has yet to be touched too. */
    const bool has_room = bytes < LARGEST_SLAB_BYTES || machine_has_room(2 * bytes);
    struct pool_slab *const slab =
        has_room ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                 : MAP_FAILED;

    if (slab == MAP_FAILED) {
        pool->reserve = NULL;
        *pool->out_of_memory = true;
        return false;
    }
    slab->next = pool->slabs;
    slab->bytes = bytes;
    pool->slabs = slab;
    pool->reserve = slab;
    return true;
}

static void open_reserve(struct pool *pool)
{
    struct pool_slab *const slab = pool->reserve;

    assert(slab && "someone went on taking after the pool ran out");
    if (slab->bytes >= HUGE_PAGE_BYTES) {
        /* Slabs fill from the front, so huge pages waste little and save most page faults. */
        madvise(slab, slab->bytes, MADV_HUGEPAGE);
    }
    pool->unused = slab->items;
    pool->unused_bytes = slab->bytes - sizeof *slab;
    add_reserve(pool, min64(2 * slab->bytes, LARGEST_SLAB_BYTES));
}

bool pool_init(struct pool *pool, size_t item_bytes, bool *out_of_memory)
{
    *pool = (struct pool){.item_bytes = round_up(item_bytes, alignof(max_align_t))};
    pool->out_of_memory = out_of_memory;
    return add_reserve(pool, FIRST_SLAB_BYTES);
}

void pool_destroy(struct pool *pool)
{
    while (pool->slabs) {
        struct pool_slab *const slab = pool->slabs;

        pool->slabs = slab->next;
        MARK_USABLE(slab, slab->bytes);
        munmap(slab, slab->bytes);
    }
}

void *pool_take_new(struct pool *pool)
{
    if (pool->unused_bytes < pool->item_bytes) {
        open_reserve(pool);
    }
    void *const item = pool->unused;

    pool->unused += pool->item_bytes;
    pool->unused_bytes -= pool->item_bytes;
    return item;
}
