/* Compares the messages of two sides, for each pair of ranks that both can have seen. */
#ifndef SIM_CAPTURE_COMPARISON_H
#define SIM_CAPTURE_COMPARISON_H

#include "sim/capture/traffic.h"
#include "traces/diff.h"

/* Where a capture seems to have been taken. */
struct vantage {
    uint32_t rank; /* the one card that is at an end of every frame, or NO_RANK */
    bool sees_outbound;
    bool sees_inbound;
};

struct compared_pair {
    struct rank_pair ranks;
    const struct route *routes[DIFF_SIDES];

    /* The first messages that differ. One is NULL if its side has no more. */
    bool differs;
    enum strand strand;
    size_t agreeing; /* before them in that strand */
    const struct sent_message *messages[DIFF_SIDES];
};

/* A zeroed one is empty. It points into the sides. */
struct comparison {
    const struct traffic *sides[DIFF_SIDES];
    struct vantage vantages[DIFF_SIDES];
    ARRAY_OF(struct compared_pair) pairs;
    ARRAY_OF(struct rank_pair) unseen; /* pairs with messages that a capture has no sight of */
    struct traffic_counts totals[DIFF_SIDES];
    size_t differing;
    const struct compared_pair *first; /* to differ, or NULL */
};

/* With `demands_all`, no pair counts as out of sight. Gives false when out of memory. */
bool compare_traffic(struct traffic sides[DIFF_SIDES], bool demands_all,
                     struct comparison *comparison);

void comparison_free(struct comparison *comparison);

#endif
