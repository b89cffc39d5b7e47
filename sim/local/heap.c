#include "sim/local/heap.h"

#include <stdlib.h>

#include "core/util.h"
#include "model/memory.h"

enum {
    GUARD_BYTES = 64
};

struct allocation {
    struct allocation *next;
    uint64_t start;
    uint64_t bytes;
    uint64_t span;
};

uint64_t heap_span(const struct heap *heap, uint64_t bytes)
{
    return round_up(bytes + GUARD_BYTES, heap->page_bytes ? heap->page_bytes : MEMORY_PAGE_BYTES);
}

bool heap_allocate(struct heap *heap, uint64_t bytes, uint64_t *address)
{
    struct allocation **link = &heap->allocations;
    const uint64_t span = heap_span(heap, min64(bytes, MEMORY_ADDRESS_LIMIT));
    uint64_t start = heap_span(heap, 0); /* address 0 is what an unset register holds */

    for (; *link && start + span > (*link)->start; link = &(*link)->next) {
        start = (*link)->start + (*link)->span;
    }
    struct allocation *const allocation =
        start + span <= MEMORY_ADDRESS_LIMIT ? malloc(sizeof *allocation) : NULL;

    if (!allocation) {
        return false;
    }
    *allocation = (struct allocation){.next = *link, .start = start, .bytes = bytes, .span = span};
    *link = allocation;
    *address = start;
    return true;
}

uint64_t heap_release(struct heap *heap, uint64_t address)
{
    for (struct allocation **link = &heap->allocations; *link; link = &(*link)->next) {
        struct allocation *const allocation = *link;
        const uint64_t bytes = allocation->bytes;

        if (allocation->start == address) {
            *link = allocation->next;
            free(allocation);
            return bytes;
        }
    }
    return 0;
}

void heap_destroy(struct heap *heap)
{
    while (heap->allocations) {
        heap_release(heap, heap->allocations->start);
    }
}
