#include "model/memory.h"

#include <stdlib.h>
#include <string.h>

#include "core/random.h"
#include "core/util.h"

enum {
    LINE_BYTES = 64,
    REGION_PAGES = 256,
    REGION_BYTES = REGION_PAGES * MEMORY_PAGE_BYTES,
    FIRST_REGION_SLOTS = 16,
};

struct page {
    uint8_t *bytes;
    uint64_t written_lines;
};

struct memory_region {
    uint64_t number;
    struct page pages[REGION_PAGES];
};

/* The slot that holds the region, or the empty one where it belongs. */
static struct memory_region **slot_of(struct memory_region **table, uint32_t slots, uint64_t number)
{
    uint64_t index = random_at(0, number) & (slots - 1);

    while (table[index] && table[index]->number != number) {
        index = (index + 1) & (slots - 1);
    }
    return &table[index];
}

static bool grow_table(struct memory *memory)
{
    const uint32_t slots = max32(2 * memory->region_slots, FIRST_REGION_SLOTS);
    struct memory_region **const table = calloc(slots, sizeof(struct memory_region *));

    if (!table) {
        return false;
    }
    for (uint32_t index = 0; index < memory->region_slots; index++) {
        if (memory->regions[index]) {
            *slot_of(table, slots, memory->regions[index]->number) = memory->regions[index];
        }
    }
    free(memory->regions);
    memory->regions = table;
    memory->region_slots = slots;
    return true;
}

static struct page *find_page(const struct memory *memory, uint64_t address)
{
    if (memory->region_count == 0) {
        return NULL;
    }
    struct memory_region *const region =
        *slot_of(memory->regions, memory->region_slots, address / REGION_BYTES);

    return region ? &region->pages[address % REGION_BYTES / MEMORY_PAGE_BYTES] : NULL;
}

static struct page *add_region(struct memory *memory, uint64_t address)
{
    if (2 * memory->region_count >= memory->region_slots && !grow_table(memory)) {
        return NULL;
    }
    struct memory_region *const region = calloc(1, sizeof *region);

    if (!region) {
        return NULL;
    }
    region->number = address / REGION_BYTES;
    *slot_of(memory->regions, memory->region_slots, region->number) = region;
    memory->region_count++;
    return find_page(memory, address);
}

static uint64_t unwritten_lines(const struct page *page, uint32_t offset, uint32_t bytes)
{
    const uint64_t from_first = UINT64_MAX << (offset / LINE_BYTES);
    const uint64_t up_to_last = UINT64_MAX >> (63 - (offset + bytes - 1) / LINE_BYTES);

    return from_first & up_to_last & ~page->written_lines;
}

static void count_written(struct memory *memory, struct page *page, uint32_t offset, uint32_t bytes)
{
    const uint64_t fresh = unwritten_lines(page, offset, bytes);

    if (fresh) {
        page->written_lines |= fresh;
        memory->written_bytes += (uint64_t)__builtin_popcountll(fresh) * LINE_BYTES;
    }
}

static bool write_in_page(struct memory *memory, uint64_t address, const uint8_t *data,
                          uint32_t bytes)
{
    const uint32_t offset = address % MEMORY_PAGE_BYTES;
    struct page *page = find_page(memory, address);

    if (!data) {
        if (page && page->bytes) {
            memset(page->bytes + offset, 0, bytes);
        }
        return true;
    }
    page = page ? page : add_region(memory, address);
    if (!page || *memory->pages->out_of_memory) {
        *memory->pages->out_of_memory = true;
        return false;
    }
    if (!page->bytes) {
        page->bytes = pool_take(memory->pages);
        if (bytes < MEMORY_PAGE_BYTES) {
            memset(page->bytes, 0, MEMORY_PAGE_BYTES);
        }
    }
    memcpy(page->bytes + offset, data, bytes);
    count_written(memory, page, offset, bytes);
    return true;
}

static uint32_t bytes_in_page(uint64_t address, uint64_t bytes)
{
    return clip(bytes, MEMORY_PAGE_BYTES - (uint32_t)(address % MEMORY_PAGE_BYTES));
}

bool memory_write(struct memory *memory, uint64_t address, const uint8_t *data, uint64_t bytes)
{
    for (uint64_t done = 0; done < bytes;) {
        const uint32_t part = bytes_in_page(address + done, bytes - done);

        if (!write_in_page(memory, address + done, data ? data + done : NULL, part)) {
            return false;
        }
        done += part;
    }
    return true;
}

bool memory_read(const struct memory *memory, uint64_t address, uint8_t *data, uint64_t bytes)
{
    bool is_written = true;

    for (uint64_t done = 0; done < bytes;) {
        const uint32_t part = bytes_in_page(address + done, bytes - done);
        const uint32_t offset = (address + done) % MEMORY_PAGE_BYTES;
        const struct page *const page = find_page(memory, address + done);

        if (page && page->bytes) {
            memcpy(data + done, page->bytes + offset, part);
            is_written &= unwritten_lines(page, offset, part) == 0;
        } else {
            memset(data + done, 0, part);
            is_written = false;
        }
        done += part;
    }
    return is_written;
}

bool memory_map(struct memory *memory, uint64_t address, uint64_t bytes)
{
    if (address > MEMORY_ADDRESS_LIMIT || bytes > MEMORY_ADDRESS_LIMIT - address) {
        return false;
    }
    memory->end = max64(memory->end, address + bytes);
    return true;
}

bool memory_allocate(struct memory *memory, uint64_t address, uint64_t bytes)
{
    if (!memory_map(memory, address, bytes)) {
        return false;
    }
    if (!ranges_add(&memory->buffers, (struct range){address, address + bytes})) {
        *memory->pages->out_of_memory = true;
    }
    return true;
}

void memory_release(struct memory *memory, uint64_t address, uint64_t bytes)
{
    if (memory_contains(memory, address, bytes) &&
        !ranges_remove(&memory->buffers, (struct range){address, address + bytes})) {
        *memory->pages->out_of_memory = true;
    }
}

void memory_clear(struct memory *memory)
{
    for (uint32_t slot = 0; slot < memory->region_slots; slot++) {
        struct memory_region *const region = memory->regions[slot];

        for (uint32_t index = 0; region && index < REGION_PAGES; index++) {
            if (region->pages[index].bytes) {
                pool_give(memory->pages, region->pages[index].bytes);
            }
        }
        free(region);
    }
    free(memory->regions);
    free(memory->buffers.list.items);
    *memory = (struct memory){.pages = memory->pages};
}
