/*
 * DCQCN's reaction point: the rate of one sender, by section 3.1 of Zhu et al., "Congestion Control
 * for Large-Scale RDMA Deployments" (SIGCOMM 2015). Its two timers cost no events, since each
 * function first makes up for the time that has passed.
 */
#ifndef NET_DCQCN_H
#define NET_DCQCN_H

#include "net/config.h"

enum {
    ALPHA_ONE = 1 << 24,
};

struct dcqcn {
    uint64_t line_rate; /* all three in kilobits per second */
    uint64_t rate;
    uint64_t target;
    uint32_t alpha;

    /* Since the last CNP. The timers start with the first. */
    picoseconds alpha_due;
    picoseconds increase_due;
    uint64_t bytes;
    uint64_t timer_steps;
    uint64_t byte_steps;
};

/* A flow starts at the rate of its link. */
struct dcqcn dcqcn_start(uint32_t megabits_per_second);

void dcqcn_catch_up(struct dcqcn *flow, const struct dcqcn_config *config, picoseconds now);
void dcqcn_take_cnp(struct dcqcn *flow, const struct dcqcn_config *config, picoseconds now);

/* Counts a packet that leaves now. Returns when the next may. */
picoseconds dcqcn_send(struct dcqcn *flow, const struct dcqcn_config *config, uint64_t wire_bytes,
                       picoseconds now);

uint32_t dcqcn_megabits_per_second(const struct dcqcn *flow);

#endif
