/* What the fabric saw of one attempt: what faults can be aimed at, and what they did hit. */
#ifndef SIM_EXPLORE_CENSUS_H
#define SIM_EXPLORE_CENSUS_H

#include "core/array.h"
#include "sim/cluster.h"

struct flow {
    uint32_t source;
    uint32_t destination;
    uint64_t packets; /* of data; about as many acknowledgements come back */
};

/* Faults that each hit one packet. Only the first MOST_FAULTS are kept. */
struct hits {
    uint64_t count;
    struct fault each[MOST_FAULTS];
};

/* Zero it first, and end with census_destroy. */
struct census {
    ARRAY_OF(struct flow) flows;
    ARRAY_OF(struct link_name) links; /* those that carried anything */
    picoseconds end;
    struct hits by_packet_faults; /* seeded and scripted */
    struct hits by_outages;

    struct fabric_watcher watcher;
    const struct cluster *cluster; /* while it is being taken */
};

/* Before the cluster runs, and after. The second returns false when out of memory. */
void census_begin(struct census *census, struct cluster *cluster);
bool census_end(struct census *census);

void census_destroy(struct census *census);

#endif
