/*
 * A solution is lowered in two stages: to one list of tasks, and from that to thread blocks.
 *
 * A task waits only for earlier ones, each receive directly follows its send, and every block keeps
 * the order of the list. So the first task that has not run always can, even without FIFO room.
 */
#ifndef SIM_ALGORITHM_SOLVER_TASKS_H
#define SIM_ALGORITHM_SOLVER_TASKS_H

#include "sim/algorithm/solver/solution.h"

/* Tasks and links are numbered from 1. */
enum {
    NO_TASK = 0,
    NO_LINK = 0,
};

struct task_link {
    uint32_t task;
    uint32_t next;
};

/* A step that has no thread block yet. */
struct task {
    uint32_t rank;
    struct block_step step;
    uint32_t first_wait; /* a list of the tasks that it must follow; all are of its rank */
    uint32_t companion;  /* for local work, the receive that brought its data, or NO_TASK */
};

struct task_list {
    ARRAY_OF(struct task) tasks;
    ARRAY_OF(struct task_link) links;
};

/* Within the limits of as many runtimes as it can. False means out of memory. */
bool assign_tasks(const struct task_list *list, struct algorithm *algorithm);

#endif
