#include "sim/cli/options/timing.h"

#include <unistd.h>

#include "core/file.h"
#include "sim/cli/cli.h"
#include "sim/scenario/format.h"
#include "sim/settings.h"

struct option_spec profile_option(struct timing_values *values)
{
    return text_option("profile", "NAME|FILE",
                       "the timing: default, ideal, u55c-1, u55c-2, or a YAML file",
                       &values->profile);
}

struct option_spec set_option(struct timing_values *values)
{
    return words_option("set", "NAME=VALUE",
                        "change a timing (docs/timing.md) or the network (docs/network.md)",
                        &values->assignments);
}

bool timing_options_load(struct timing_values *values, struct error *error)
{
    struct error cause;

    if (!values->profile) {
        profile_builtin(PROFILE_DEFAULT, &values->loaded);
        return true;
    }
    return profile_load(values->profile, &values->loaded, &cause) ||
           FAIL(error, "--profile: %s", cause.text);
}

const char *timing_options_file(const struct timing_values *values)
{
    const bool is_file = values->profile && profile_named(values->profile) == BUILTIN_PROFILE_COUNT;

    return is_file ? file_behind(values->profile) : NULL;
}

void timing_options_note_old_timing(const struct timing_values *values, const char *scenario)
{
    if (!values->profile && isatty(STDERR_FILENO)) {
        cli_say("%s gives no version, so it has the timing of version 1, %s; for the default "
                "timing, add 'version: %d'",
                scenario, profile_names[profile_of_version(1)], SCENARIO_VERSION);
    }
}

bool timing_options_assign(const struct timing_values *values, struct cluster_config *config,
                           struct error *error)
{
    struct error cause;

    for (size_t index = 0; index < values->assignments.count; index++) {
        if (!settings_assign(config, values->assignments.words[index], &cause)) {
            return FAIL(error, "--set: %s", cause.text);
        }
    }
    return true;
}
