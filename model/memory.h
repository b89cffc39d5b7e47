/*
 * The bytes of one memory, host or card. It is sparse: a page exists once it is written, and the
 * rest reads as zeros. An address is valid up to the highest byte that was allocated or written by
 * the host. Timing is in memory_port.h.
 *
 * A whole page passes between a memory and a payload without a copy. It is copied when one of
 * those who then share it writes to it.
 */
#ifndef MODEL_MEMORY_H
#define MODEL_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

#include "core/payload.h"
#include "core/registers.h"
#include "model/ranges.h"

enum {
    MEMORY_PAGE_BYTES = PAYLOAD_BLOCK_BYTES
};

struct memory_region;

/* Zero it, and set the pool: that of the payloads' large blocks. */
struct memory {
    struct pool *pages;
    uint64_t end;
    uint64_t written_bytes; /* distinct bytes that hold written data, in 64-byte lines */
    struct ranges buffers;

    struct memory_region *regions; /* a hash table */
    uint32_t region_slots;
    uint32_t region_count;
};

/* Forgets everything. The memory can be used again. */
void memory_clear(struct memory *memory);

/* Makes a range valid. Returns false if it passes MEMORY_ADDRESS_LIMIT. */
bool memory_map(struct memory *memory, uint64_t address, uint64_t bytes);

/* The same, and the range is a buffer until it is released. */
bool memory_allocate(struct memory *memory, uint64_t address, uint64_t bytes);
void memory_release(struct memory *memory, uint64_t address, uint64_t bytes);

static inline bool memory_has_buffer(const struct memory *memory, uint64_t address, uint64_t bytes)
{
    return ranges_run(&memory->buffers, address) >= bytes;
}

static inline bool memory_contains(const struct memory *memory, uint64_t address, uint64_t bytes)
{
    return address <= memory->end && bytes <= memory->end - address;
}

/* Returns false if some of it lies in a 64-byte line that nothing has written. */
bool memory_read(const struct memory *memory, uint64_t address, uint8_t *data, uint64_t bytes);

/* NULL data writes zeros. Returns false when the simulator is out of memory. */
bool memory_write(struct memory *memory, uint64_t address, const uint8_t *data, uint64_t bytes);
bool memory_write_slice(struct memory *memory, uint64_t address, const struct slice *slice);

/* A hold on these bytes, if they are one whole page and all written. Otherwise NULL. */
struct data_block *memory_lend_page(const struct memory *memory, uint64_t address, uint64_t bytes);

#endif
