/* `--profile` and `--set`, for the commands that simulate. */
#ifndef SIM_CLI_TIMING_OPTIONS_H
#define SIM_CLI_TIMING_OPTIONS_H

#include "sim/cli/options.h"
#include "sim/cluster.h"

/* Zero it first, and free `assignments.words` in the end. */
struct timing_values {
    const char *profile;
    struct word_list assignments;
};

struct option_spec profile_option(struct timing_values *values);
struct option_spec set_option(struct timing_values *values);

/* Applies the profile, if one was given, and then each assignment. */
bool timing_options_apply(const struct timing_values *values, struct cluster_config *config,
                          struct error *error);

#endif
