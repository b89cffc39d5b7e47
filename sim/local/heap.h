/* Hands out addresses in one simulated memory, and notices writes just past an allocation. */
#ifndef SIM_LOCAL_HEAP_H
#define SIM_LOCAL_HEAP_H

#include "model/memory.h"

struct allocation;

/* Zero it, and set the memory. */
struct heap {
    struct memory *memory;
    struct allocation *allocations; /* by address */
};

bool heap_allocate(struct heap *heap, uint64_t bytes, uint64_t *address);
void heap_release(struct heap *heap, uint64_t address);
void heap_destroy(struct heap *heap);

/* Finds the end of an allocation whose next 64 bytes have changed since it was made. */
bool heap_find_overrun(const struct heap *heap, uint64_t *address);

#endif
