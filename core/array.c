#include "core/array.h"

#include <stdlib.h>
#include <string.h>

#include "core/util.h"

bool array_reserve(void *items, size_t *capacity, size_t count, size_t item_bytes)
{
    if (count <= *capacity) {
        return true;
    }
    const size_t larger = max64(max64(2 * *capacity, count), 8);
    void *memory = NULL;

    memcpy(&memory, items, sizeof memory);
    memory = reallocarray(memory, larger, item_bytes);
    if (!memory) {
        return false;
    }
    memcpy(items, &memory, sizeof memory);
    *capacity = larger;
    return true;
}
