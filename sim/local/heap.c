#include "sim/local/heap.h"

#include <stdlib.h>
#include <string.h>

#include "core/util.h"

enum {
    GUARD_BYTES = 64
};

struct allocation {
    struct allocation *next;
    uint64_t start;
    uint64_t end;
    uint8_t guard[GUARD_BYTES];
};

bool heap_allocate(struct heap *heap, uint64_t bytes, uint64_t *address)
{
    struct allocation **link = &heap->allocations;
    uint64_t start = MEMORY_PAGE_BYTES; /* address 0 is what an unset register holds */

    if (bytes > MEMORY_ADDRESS_LIMIT) {
        return false;
    }
    for (; *link && start + bytes + GUARD_BYTES > (*link)->start; link = &(*link)->next) {
        start = round_up((*link)->end + GUARD_BYTES, MEMORY_PAGE_BYTES);
    }
    struct allocation *const allocation = malloc(sizeof *allocation);

    if (!allocation || !memory_allocate(heap->memory, start, bytes)) {
        free(allocation);
        return false;
    }
    *allocation = (struct allocation){.next = *link, .start = start, .end = start + bytes};
    memory_read(heap->memory, allocation->end, allocation->guard, GUARD_BYTES);
    *link = allocation;
    *address = start;
    return true;
}

void heap_release(struct heap *heap, uint64_t address)
{
    for (struct allocation **link = &heap->allocations; *link; link = &(*link)->next) {
        struct allocation *const allocation = *link;

        if (allocation->start == address) {
            *link = allocation->next;
            free(allocation);
            return;
        }
    }
}

void heap_destroy(struct heap *heap)
{
    while (heap->allocations) {
        struct allocation *const allocation = heap->allocations;

        heap->allocations = allocation->next;
        free(allocation);
    }
}

bool heap_find_overrun(const struct heap *heap, uint64_t *address)
{
    for (const struct allocation *each = heap->allocations; each; each = each->next) {
        uint8_t guard[GUARD_BYTES];

        memory_read(heap->memory, each->end, guard, GUARD_BYTES);
        if (memcmp(guard, each->guard, GUARD_BYTES) != 0) {
            *address = each->end;
            return true;
        }
    }
    return false;
}
