/* The options of the network and the timing, for the commands that simulate. */
#ifndef SIM_CLI_OPTIONS_NETWORK_H
#define SIM_CLI_OPTIONS_NETWORK_H

#include "sim/cli/options/timing.h"
#include "sim/scenario/topology_file.h"

enum {
    NETWORK_WORD_COUNT = 7
};

/* Zero it first, and end with network_values_destroy. */
struct network_values {
    bool reads_environment; /* set it before making the options */

    /* As typed. */
    const char *topology;
    const char *words[NETWORK_WORD_COUNT]; /* --roce, --congestion and the chances */
    struct word_list faults;
    const char *seed;
    struct timing_values timing;

    bool has_file;
    struct given_topology file; /* a cluster points to its graph, which the caller may take over */
};

struct option_spec network_option(struct network_values *values, size_t index);

/* The entries of a table of options. */
#define NETWORK_OPTIONS(values)                                                                    \
    network_option(values, 0), network_option(values, 1), network_option(values, 2),               \
        network_option(values, 3), network_option(values, 4), network_option(values, 5),           \
        network_option(values, 6), network_option(values, 7), network_option(values, 8),           \
        network_option(values, 9), network_option(values, 10)

/* For a command that has no --seed of its own. */
struct option_spec network_seed_option(struct network_values *values);

void network_values_destroy(struct network_values *values);

bool network_options_are_given(const struct network_values *values);

/* Whether --set names the setting. */
bool network_options_set(const struct network_values *values, const char *name);

/* Reads the files of the profile and the topology. Call it before those that follow. */
bool network_options_load(struct network_values *values, struct error *error);

/* The ranks of the topology's file, or else `usual`. */
uint32_t network_options_ranks(const struct network_values *values, uint32_t usual);

/* Refuses an output that would write over one of those files. The path may be NULL. */
bool network_options_spare(const struct network_values *values, const char *path,
                           struct error *error);

/* Changes the cluster, by the profile first and by --set last, and checks it. */
bool network_options_apply(const struct network_values *values, struct cluster_config *config,
                           struct error *error);

#endif
