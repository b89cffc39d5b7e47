#include "sim/cli/run/files.h"

#include <string.h>

#include "core/file.h"

static bool is_input(const char *written, const char *input)
{
    return written && file_is_same(written, file_behind(input));
}

static bool check_not_read(const struct run_values *values, const char *written,
                           struct error *error)
{
    bool is_read = is_input(written, values->subject) ||
                   (values->algorithm && is_input(written, values->algorithm));

    for (size_t index = 0; index < values->inputs.count; index++) {
        is_read |= is_input(written, values->inputs.words[index]);
    }
    return (!is_read || FAIL(error, "%s is an input, and would be written over", written)) &&
           network_options_spare(&values->network, written, error);
}

bool run_files_spare_inputs(const struct run_values *values, struct error *error)
{
    return check_not_read(values, values->trace, error) &&
           check_not_read(values, values->output, error) &&
           check_not_read(values, values->engines.wave, error);
}

static bool check_watching(const struct run_values *values, const struct run_plan *plan,
                           struct error *error)
{
    const struct watch_values *const watch = &values->watch;

    for (size_t index = 0; index < values->inputs.count; index++) {
        if (!watch_options_spare(watch, values->inputs.words[index], error)) {
            return false;
        }
    }
    return watch_options_check(watch, &values->network, &values->engines, plan->engines, error) &&
           watch_options_spare(watch, plan->scenario_path, error) &&
           watch_options_spare(watch, values->trace, error) &&
           watch_options_spare(watch, values->output, error);
}

static bool check_junit(const struct run_values *values, const struct run_plan *plan,
                        struct error *error)
{
    const char *const junit = values->junit;

    if (!junit) {
        return true;
    }
    if (!junit[0] || strcmp(junit, "-") == 0) {
        return FAIL(error, "--junit needs a file; stdout is for the report");
    }
    return check_not_read(values, junit, error) &&
           option_spares("junit", junit, values->trace, error) &&
           option_spares("junit", junit, values->output, error) &&
           engine_options_spare(&values->engines, junit, error) &&
           engines_spare_plugins(plan->engines, junit, error) &&
           watch_options_spare(&values->watch, junit, error);
}

bool run_files_check_outputs(const struct run_values *values, const struct run_plan *plan,
                             struct error *error)
{
    return engines_spare_plugins(plan->engines, values->output, error) &&
           check_watching(values, plan, error) && check_junit(values, plan, error);
}
