/* `--algorithm`, for the commands that simulate, and what they say of it. */
#ifndef SIM_CLI_OPTIONS_ALGORITHM_H
#define SIM_CLI_OPTIONS_ALGORITHM_H

#include "sim/algorithm/loaded.h"
#include "sim/cli/json.h"
#include "sim/cli/options/engine.h"
#include "sim/cli/options/watch.h"
#include "sim/cluster.h"

static inline struct option_spec algorithm_option(const char **path)
{
    return text_option("algorithm", "FILE", "run this MSCCL algorithm in place of the built-in one",
                       path);
}

/* The files that every such command may write. */
struct recordings {
    const char *trace;
    const struct engine_values *engines;
    const struct watch_values *watch;
};

/*
 * Loads the algorithm, if there is a path. Says on stderr what its reader has noted, and warns if
 * it is wrong. `hints` may be NULL. End with algorithm_unload.
 */
bool algorithm_options_load(const char *path, const struct algorithm_hints *hints,
                            struct recordings recordings, struct loaded_algorithm **loaded,
                            struct error *error);

/* Warns of calls that the built-in firmware has carried out after all. */
void say_unserved_calls(const struct cluster *cluster);

/* These add nothing for a cluster without an algorithm. */
void print_algorithm(const struct loaded_algorithm *loaded);
void json_algorithm(yajl_gen json, const struct cluster *cluster);

#endif
