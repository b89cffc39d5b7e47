/*
 * The processes of `cclosim exec`. It passes on their output and our signals, and ends them all
 * once one has failed.
 */
#ifndef SIM_CLI_EXEC_CREW_H
#define SIM_CLI_EXEC_CREW_H

#include "sim/cli/exec/relay.h"
#include "sim/cli/exec/spawn.h"

struct member {
    pid_t process; /* 0 before it starts */
    bool has_ended;
    int status; /* as waitpid gives it */
    struct relay output;
    struct relay errors;
};

struct crew_plan {
    char *const *command;
    bool are_ranks; /* each then gets CCLO_RANK */
    bool has_labels;
    int output; /* where their stdout goes */
};

struct crew {
    struct crew_plan plan;
    struct sink output;
    struct sink errors;
    int events; /* can be read when crew_tend has work */
    int signals;
    int stops; /* likewise, but only those that ask us to stop. It is polled, and never read */
    int timer;
    uint32_t size;
    uint32_t running;
    struct member *members;
    bool has_failed;
    int next_signal;  /* that the timer will send, or 0 */
    int interruption; /* the signal that asked us to stop, or 0 */
};

/* Call it before the process has threads. Whether or not it succeeds, end with crew_destroy. */
bool crew_init(struct crew *crew, uint32_t size, struct error *error);

bool crew_start(struct crew *crew, const struct crew_plan *plan, struct error *error);

void crew_tend(struct crew *crew);

/* Gives them a moment to end by themselves, then asks them, and then kills them. */
void crew_dismiss(struct crew *crew);

/* Kills what is left, waits for it, and passes on the last output. */
void crew_finish(struct crew *crew);
void crew_destroy(struct crew *crew);

#endif
