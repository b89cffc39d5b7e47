/* What each link and queue pair has counted during one run, of several on the same fabric. */
#ifndef SIM_COUNTERS_TALLY_H
#define SIM_COUNTERS_TALLY_H

#include "core/array.h"
#include "net/fabric.h"
#include "net/frame.h"

/* One direction of a link. */
struct link_tally {
    struct link_name name;
    struct mac_address address; /* of the sender */
    uint32_t megabits_per_second;
    struct port_counters counters;
};

/* A zeroed one is empty. It does not need the fabric any more. */
struct tally {
    picoseconds span;                           /* of which use is a share */
    ARRAY_OF(struct link_tally) links;          /* by port */
    ARRAY_OF(struct queue_pair_counters) pairs; /* that did anything, by source and destination */
};

struct tally_keeper;

/* Starts to watch a fabric that has not run yet. Returns NULL when out of memory. */
struct tally_keeper *tally_keeper_create(struct fabric *fabric, const struct scheduler *scheduler);
void tally_keeper_destroy(struct tally_keeper *keeper);

/*
 * Takes all since the tally before. Its span is `call_time`, or if that is 0, the time from its
 * first data to its last.
 * Returns false when out of memory. Either way, end with tally_destroy.
 */
bool tally_take(struct tally_keeper *keeper, picoseconds call_time, struct tally *tally);
void tally_destroy(struct tally *tally);

/* From 0 to 1. */
double tally_use(const struct tally *tally, const struct link_tally *link);

#endif
