/* The seeds of `cclosim explore`, as tasks for the processes that mpirun has started. */
#ifndef SIM_CLI_EXPLORE_TEAM_H
#define SIM_CLI_EXPLORE_TEAM_H

#include "sim/cli/explore/options.h"
#include "sim/cli/progress.h"
#include "sim/cli/team/team.h"
#include "sim/explore/groups.h"

/* As workers_search, with the progress's `stop`. */
bool explore_lead(struct team *team, const struct explore_plan *plan, const struct subject *subject,
                  struct progress *progress, struct groups *groups, struct error *error);

void explore_follow(struct team *team, const struct explore_plan *plan,
                    const struct subject *subject);

#endif
