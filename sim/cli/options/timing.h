/* `--profile` and `--set`, for the commands that simulate. */
#ifndef SIM_CLI_OPTIONS_TIMING_H
#define SIM_CLI_OPTIONS_TIMING_H

#include "sim/cli/options/options.h"
#include "sim/profile/profile.h"

/* Zero it first, and free `assignments.words` in the end. */
struct timing_values {
    const char *profile; /* as typed, or NULL */
    struct word_list assignments;
    struct profile loaded; /* that profile, or else the default */
};

struct option_spec profile_option(struct timing_values *values);
struct option_spec set_option(struct timing_values *values);

/* Fills `loaded`. */
bool timing_options_load(struct timing_values *values, struct error *error);

/* The file that the profile comes from, or NULL. */
const char *timing_options_file(const struct timing_values *values);

/* For a scenario with no version. Only a person at a terminal is told; scripts get what they got.
 */
void timing_options_note_old_timing(const struct timing_values *values, const char *scenario);

/* Applies each --set. */
bool timing_options_assign(const struct timing_values *values, struct cluster_config *config,
                           struct error *error);

#endif
