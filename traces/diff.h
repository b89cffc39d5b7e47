/*
 * Compares two runs, or two whole traces, by what does not depend on timing.
 *
 * Each rank's calls are paired in the rank's own order. What a call moved and sent is compared as a
 * set, without times, ids or addresses, so the order in which peers answered counts for nothing.
 */
#ifndef TRACES_DIFF_H
#define TRACES_DIFF_H

#include "core/array.h"
#include "core/error.h"
#include "core/registers.h"
#include "traces/event.h"
#include "traces/line.h"

enum {
    DIFF_SIDES = 2
};

struct diff_input {
    const char *path; /* it is read more than once */
    uint64_t run;     /* 0 for all */
};

/* One thing that differs, on all the ranks where it differs alike. */
struct difference {
    const char *topic;
    struct description subject;
    struct description sides[DIFF_SIDES];
    event_id calls[DIFF_SIDES]; /* on the first of the ranks, or 0 */
    uint32_t rank_count;        /* 0 if it concerns the whole cluster */
    uint64_t ranks[MAX_RANKS / 64];
};

struct difference_list {
    ARRAY_OF(struct difference) each;
    bool is_partial; /* there are more */
};

struct trace_diff {
    uint64_t runs[DIFF_SIDES]; /* of whole traces: the first run whose calls differ, or 0 */
    uint32_t ranks;            /* that both have */
    bool is_identical;
    bool is_cut_short; /* so only the calls that both have ended were compared */

    /* These matter. The calls are in the order in which they came to differ. */
    struct difference_list calls;
    struct difference_list outcomes;

    /* These may explain them, but do not matter alone. */
    struct difference_list start;
    struct difference_list settings;
    uint64_t call_cycles[DIFF_SIDES]; /* of the rank that spent longest in calls */
    bool has_same_inputs;
    bool has_same_results;

    bool is_out_of_memory;
};

/* Free the diff even if this fails. */
bool trace_diff(const struct diff_input inputs[DIFF_SIDES], struct trace_diff *diff,
                struct error *error);
void trace_diff_free(struct trace_diff *diff);

static inline bool trace_diff_matters(const struct trace_diff *diff)
{
    return diff->calls.each.count + diff->outcomes.each.count > 0;
}

static inline bool difference_has_rank(const struct difference *difference, uint32_t rank)
{
    return rank < MAX_RANKS && (difference->ranks[rank / 64] >> rank % 64 & 1) != 0;
}

#endif
