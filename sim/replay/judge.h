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
#include "core/error.h"
#include "sim/cluster.h"
#include "traces/event.h"

/* What is wrong with one rank's result of one call, as a TRACE_WRONG event would have it. */
struct wrong_result {
    uint64_t run;
    uint32_t rank;
    event_id call;
    struct trace_wrong first; /* the first wrong element, and how many there are */
    char description[160];    /* "is X, and should be Y" */
};

/* Zero it first, and free `items` in the end. */
struct wrong_results {
    ARRAY_OF(struct wrong_result) list;
};

/*
 * Replays a trace exactly, and adds the first thousand wrong results in the order in which their
 * calls ended. A trace that is cut off or damaged is judged as far as it goes. Fails if the trace
 * cannot be read, or does not replay.
 */
bool judge_trace(const char *path, struct wrong_results *wrong, struct error *error);

#endif
