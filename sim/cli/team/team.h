/*
 * The processes that mpirun has started for one command. Each reads the command line and the files
 * for itself. Rank 0 leads: it hands out the tasks, and alone writes and prints. A process that was
 * started alone is a team of one.
 */
#ifndef SIM_CLI_TEAM_TEAM_H
#define SIM_CLI_TEAM_TEAM_H

#include "sim/cli/options/options.h"
#include "sim/cli/team/mpi_module.h"
#include "sim/cli/team/tasks.h"

struct team {
    const struct mpi_module *mpi; /* NULL for a process alone */
    bool is_leader;
    uint32_t size;    /* as the launcher says, which may be 0, and then as MPI does */
    bool has_started; /* MPI */
};

/* Its entry in a table of options. team_form looks for it by itself. */
struct option_spec no_mpi_option(uint64_t *value);

/* Call it first: it silences all but the leader. It says why if it fails. */
bool team_form(struct team *team, int argc, char **argv);

/* The leader waits for all, and checks that they have made the same of the command. */
bool team_gather(struct team *team, uint64_t fingerprint, struct error *error);

/* Any other has a child work, until the leader has no more to give. */
void team_follow(struct team *team, struct tasks *tasks);

/* A reply is a result, and then a text that is empty unless the child has died. */
static inline size_t reply_bytes(const struct tasks *tasks)
{
    return tasks->result_bytes + sizeof(struct error);
}

/* Each must come here, also if it has failed before it got to the two above. */
void team_disband(struct team *team);

/* The pause between two looks for a message, as MPI's own waits would keep a core busy. */
enum {
    TEAM_NAP_NS = 100000
};

#endif
