#include "sim/cli/timing_options.h"

#include <string.h>

#include "sim/settings.h"

struct option_spec profile_option(struct timing_values *values)
{
    return text_option("profile", "NAME", "the timing: default, or ideal for the least delays",
                       &values->profile);
}

struct option_spec set_option(struct timing_values *values)
{
    return words_option("set", "NAME=VALUE",
                        "change a timing (docs/replay.md) or the network (docs/network.md)",
                        &values->assignments);
}

static bool use_profile(const char *name, struct cluster_config *config, struct error *error)
{
    for (enum profile profile = 0; profile_names[profile]; profile++) {
        if (strcmp(name, profile_names[profile]) == 0) {
            settings_use_profile(config, profile);
            return true;
        }
    }
    return FAIL(error, "--profile must be default or ideal, not '%s'", name);
}

bool timing_options_apply(const struct timing_values *values, struct cluster_config *config,
                          struct error *error)
{
    struct error cause;

    if (values->profile && !use_profile(values->profile, config, error)) {
        return false;
    }
    for (size_t index = 0; index < values->assignments.count; index++) {
        if (!settings_assign(config, values->assignments.words[index], &cause)) {
            return FAIL(error, "--set: %s", cause.text);
        }
    }
    return true;
}
