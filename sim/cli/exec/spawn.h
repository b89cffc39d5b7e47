/* Starts one rank of `cclosim exec`. */
#ifndef SIM_CLI_EXEC_SPAWN_H
#define SIM_CLI_EXEC_SPAWN_H

#include <sys/types.h>

#include "core/error.h"

struct spawned {
    pid_t process; /* leads a session of its own, so that all that it starts can be ended with it */
    int output;    /* these two do not block */
    int errors;
};

/* It gets our environment, and is killed if we are. Only with `reads_input` has it our stdin. */
bool spawn(char *const *command, bool reads_input, struct spawned *spawned, struct error *error);

#endif
