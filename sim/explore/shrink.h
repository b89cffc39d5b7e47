/* Makes the example of a group as small as it can, while it fails for the same cause. */
#ifndef SIM_EXPLORE_SHRINK_H
#define SIM_EXPLORE_SHRINK_H

#include <stdatomic.h>

#include "sim/explore/groups.h"

/* It borrows from the subject. */
struct example {
    struct draft draft;
    struct scenario scenario; /* the draft, put together */
    struct error details;     /* of how it fails */
    uint32_t attempts;
    bool is_minimal; /* no edit is left to try; otherwise a limit or a stop came first */
};

/* Returns false when out of memory. Either way, end with example_destroy. */
bool shrink_group(const struct subject *subject, const struct group *group, const atomic_bool *stop,
                  struct example *example);
void example_destroy(struct example *example);

#endif
