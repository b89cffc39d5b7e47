/* Failures by cause. The order in which results are added makes no difference. */
#ifndef SIM_EXPLORE_GROUPS_H
#define SIM_EXPLORE_GROUPS_H

#include "sim/explore/subject.h"

struct group {
    struct cause cause;
    bool has_baseline; /* it fails so with nothing varied, which is then its example */
    uint64_t seed_count;
    uint64_t first_seed;
    struct seed_result lightest; /* the example otherwise */
};

/* Zero it first, and free `each.items` in the end. */
struct groups {
    uint64_t tried;
    uint64_t failed;
    ARRAY_OF(struct group) each;
};

/* These return false when out of memory. */
bool groups_add_baseline(struct groups *groups, const struct attempt *baseline);
bool groups_add(struct groups *groups, const struct seed_result *result);

/* That of the baseline comes first, and the others by their first seeds. */
void groups_sort(struct groups *groups);

#endif
