/*
 * Judges the results of calls without the program that made them. It copies a call's sources when
 * it starts and its result when it ends, and once every rank's part has ended, checks them against
 * the reference.
 *
 * It leaves unjudged: calls with kernel streams or operands of mixed types, calls that fail or
 * whose parts do not match, and all calls of a cluster that skips the payload.
 */
#ifndef SIM_REPLAY_JUDGE_H
#define SIM_REPLAY_JUDGE_H

#include "core/array.h"
#include "sim/cluster.h"
#include "traces/event.h"

/* What is wrong with one rank's result of one call, as a TRACE_WRONG event would have it. */
struct wrong_result {
    uint64_t run;
    uint32_t rank;
    event_id call;
    struct trace_wrong first; /* the first wrong element, and how many there are */
    char description[160];    /* "element 1 of allreduce's result is X, and should be Y" */
};

/* Zero it first, and free `list.items` in the end. */
struct wrong_results {
    ARRAY_OF(struct wrong_result) list;
};

/* What the judge needs of its owner, and tells it. */
struct judge_listener {
    /* Whether the machine can spare that much more memory. */
    bool (*has_room)(struct judge_listener *listener, uint64_t bytes);
    void (*found)(struct judge_listener *listener, const struct wrong_result *wrong);

    uint64_t calls; /* that have data, counting each rank's part */
    uint64_t judged;
};

struct judge;

/* Returns NULL when out of memory. Later it raises the cluster's `out_of_memory`. */
struct judge *judge_create(struct cluster *cluster, struct judge_listener *listener);
void judge_destroy(struct judge *judge);

/* To be shown every event as it happens, and told which run is under way. */
void judge_see(struct judge *judge, const struct trace_event *event, uint64_t run);

#endif
