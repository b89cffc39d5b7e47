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
    struct data_block *block; /* NULL until it is written */
    uint64_t written_lines;
};

/* A slot of the hash table. It has the number, so that a search touches no region. */
struct memory_region {
    uint64_t number;
    struct page *pages; /* REGION_PAGES of them, or NULL in an empty slot */
};

/* The slot that holds the region, or the empty one where it belongs. */
static struct memory_region *slot_of(struct memory_region *table, uint32_t slots, uint64_t number)
{
    uint64_t index = random_at(0, number) & (slots - 1);

    while (table[index].pages && table[index].number != number) {
        index = (index + 1) & (slots - 1);
    }
    return &table[index];
}

static bool grow_table(struct memory *memory)
{
    const uint32_t slots = max32(2 * memory->region_slots, FIRST_REGION_SLOTS);
    struct memory_region *const table = calloc(slots, sizeof *table);

    if (!table) {
        return false;
    }
    for (uint32_t index = 0; index < memory->region_slots; index++) {
        if (memory->regions[index].pages) {
            *slot_of(table, slots, memory->regions[index].number) = memory->regions[index];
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
    struct page *const pages =
        slot_of(memory->regions, memory->region_slots, address / REGION_BYTES)->pages;

    return pages ? &pages[address % REGION_BYTES / MEMORY_PAGE_BYTES] : NULL;
}

static SELDOM struct page *add_region(struct memory *memory, uint64_t address)
{
    if (2 * memory->region_count >= memory->region_slots && !grow_table(memory)) {
        return NULL;
    }
    const struct memory_region region = {address / REGION_BYTES,
                                         calloc(REGION_PAGES, sizeof(struct page))};

    if (!region.pages) {
        return NULL;
    }
    *slot_of(memory->regions, memory->region_slots, region.number) = region;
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

/* NULL when the simulator is out of memory. */
static struct page *page_to_write(struct memory *memory, uint64_t address)
{
    struct page *page = find_page(memory, address);

    page = page ? page : add_region(memory, address);
    if (!page || *memory->pages->out_of_memory) {
        *memory->pages->out_of_memory = true;
        return NULL;
    }
    return page;
}

static void replace_block(struct page *page, struct data_block *block)
{
    if (page->block) {
        block_release(page->block);
    }
    page->block = block;
}

/* Where these bytes of the page may be written, with no other holder seeing it. */
static uint8_t *open_for_writing(struct memory *memory, struct page *page, uint32_t offset,
                                 uint32_t bytes)
{
    if (!page->block || block_is_shared(page->block)) {
        static const uint8_t zeros[MEMORY_PAGE_BYTES];
        const uint8_t *const former = page->block ? page->block->data : zeros;
        struct data_block *const own = block_take(memory->pages);
        const uint32_t end = offset + bytes;

        memcpy(own->data, former, offset);
        memcpy(own->data + end, former + end, MEMORY_PAGE_BYTES - end);
        replace_block(page, own);
    }
    return page->block->data + offset;
}

static bool write_in_page(struct memory *memory, uint64_t address, const uint8_t *data,
                          uint32_t bytes)
{
    const uint32_t offset = address % MEMORY_PAGE_BYTES;
    struct page *const page = page_to_write(memory, address);

    if (page) {
        memcpy(open_for_writing(memory, page, offset, bytes), data, bytes);
        count_written(memory, page, offset, bytes);
    }
    return page != NULL;
}

static bool clear_in_page(struct memory *memory, uint64_t address, uint32_t bytes)
{
    struct page *const page = find_page(memory, address);

    if (!page || !page->block) {
        return true;
    }
    if (*memory->pages->out_of_memory) {
        return false;
    }
    memset(open_for_writing(memory, page, address % MEMORY_PAGE_BYTES, bytes), 0, bytes);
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
        const bool is_done = data ? write_in_page(memory, address + done, data + done, part)
                                  : clear_in_page(memory, address + done, part);

        if (!is_done) {
            return false;
        }
        done += part;
    }
    return true;
}

static bool ends_block_and_page(const struct slice *slice, uint32_t offset)
{
    return slice->block && offset + slice->bytes == MEMORY_PAGE_BYTES &&
           slice->data - slice->block->data == offset;
}

static bool begins_alike(const struct page *page, const struct data_block *block, uint32_t bytes)
{
    return bytes == 0 || (page->block && memcmp(page->block->data, block->data, bytes) == 0);
}

/*
 * A page that would equal the slice's block shares it. A header moves a message's last beat into
 * the next packet, so such a page often comes in two parts.
 */
bool memory_write_slice(struct memory *memory, uint64_t address, const struct slice *slice)
{
    const uint32_t offset = address % MEMORY_PAGE_BYTES;

    if (!ends_block_and_page(slice, offset)) {
        return memory_write(memory, address, slice->data, slice->bytes);
    }
    struct page *const page = page_to_write(memory, address);

    if (!page) {
        return false;
    }
    if (begins_alike(page, slice->block, offset)) {
        replace_block(page, block_hold(slice->block));
    } else {
        memcpy(open_for_writing(memory, page, offset, slice->bytes), slice->data, slice->bytes);
    }
    count_written(memory, page, offset, slice->bytes);
    return true;
}

struct data_block *memory_lend_page(const struct memory *memory, uint64_t address, uint64_t bytes)
{
    const bool is_whole = address % MEMORY_PAGE_BYTES == 0 && bytes == MEMORY_PAGE_BYTES;
    const struct page *const page = is_whole ? find_page(memory, address) : NULL;

    return page && page->written_lines == UINT64_MAX ? block_hold(page->block) : NULL;
}

bool memory_read(const struct memory *memory, uint64_t address, uint8_t *data, uint64_t bytes)
{
    bool is_written = true;

    for (uint64_t done = 0; done < bytes;) {
        const uint32_t part = bytes_in_page(address + done, bytes - done);
        const uint32_t offset = (address + done) % MEMORY_PAGE_BYTES;
        const struct page *const page = find_page(memory, address + done);

        if (page && page->block) {
            memcpy(data + done, page->block->data + offset, part);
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
        struct page *const pages = memory->regions[slot].pages;

        for (uint32_t index = 0; pages && index < REGION_PAGES; index++) {
            if (pages[index].block) {
                block_release(pages[index].block);
            }
        }
        free(pages);
    }
    free(memory->regions);
    free(memory->buffers.list.items);
    *memory = (struct memory){.pages = memory->pages};
}
