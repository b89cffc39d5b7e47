/* Tries seeds, and shrinks examples, on several threads. How many changes no result. */
#ifndef SIM_EXPLORE_WORKERS_H
#define SIM_EXPLORE_WORKERS_H

#include "sim/explore/shrink.h"

struct workers {
    uint32_t count; /* the calling thread is one */

    /* Once it is set no more seeds are begun, and examples stay as far shrunk as they are. */
    const atomic_bool *stop;

    /* Called on the calling thread, now and then. It may be NULL. */
    void (*tell)(struct workers *workers, uint64_t done, uint64_t total);
};

/* These return false when out of memory. */

/* Adds the seeds' results, and sorts the groups. Those tried before a stop are the first ones. */
bool workers_search(struct workers *workers, const struct subject *subject, uint64_t first_seed,
                    uint64_t seeds, struct groups *groups);

/* Gives an example for each group. Zero them first, and destroy them whatever it returns. */
bool workers_shrink(struct workers *workers, const struct subject *subject,
                    const struct groups *groups, struct example *examples);

#endif
