/* The points of a sweep, as tasks for a team. */
#ifndef SIM_CLI_SWEEP_TASKS_H
#define SIM_CLI_SWEEP_TASKS_H

#include "sim/cli/sweep/options.h"
#include "sim/cli/team/team.h"
#include "sim/sweep/journal.h"

/*
 * Has each point that is not done measured, and adds it to the journal. One whose worker dies, or
 * runs out of memory, gets an error for its result but stays undone, to be tried again.
 */
bool sweep_lead(struct team *team, struct sweep_plan *plan, struct journal *journal,
                struct error *error);

void sweep_follow(struct team *team, struct sweep_plan *plan);

size_t sweep_count_done(const struct sweep *sweep);

#endif
