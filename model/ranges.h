/* A set of addresses, as sorted ranges that neither overlap nor touch. */
#ifndef MODEL_RANGES_H
#define MODEL_RANGES_H

#include <stdint.h>

#include "core/array.h"

struct range {
    uint64_t start;
    uint64_t end;
};

/* Zero it first, and free `list.items` in the end. */
struct ranges {
    ARRAY_OF(struct range) list;
};

/* These return false when out of memory. */
bool ranges_add(struct ranges *ranges, struct range added);
bool ranges_remove(struct ranges *ranges, struct range removed);

/* How many addresses in a row are in the set, from this one on. */
uint64_t ranges_run(const struct ranges *ranges, uint64_t address);

#endif
