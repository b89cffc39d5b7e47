/* The three kinds of YAML: scenarios, timing profiles and topologies. */
#include "sim/profile/profile.h"
#include "sim/scenario/scenario.h"
#include "sim/scenario/topology_file.h"
#include "sim/settings.h"
#include "tests/fuzz/readers.h"

enum {
    MOST_WRITTEN_STEPS = 200 /* more are only slower */
};

static struct contents scenario_text(const struct scenario *scenario)
{
    struct contents text;
    struct error error;
    FILE *const out = open_text(&text);

    assert_read(scenario_write(scenario, out, &error), &error);
    fclose(out);
    return text;
}

static bool is_short(const struct scenario *scenario)
{
    uint64_t steps = scenario->run_count;

    for (uint32_t run = 0; run < scenario->run_count; run++) {
        steps += scenario->runs[run].job.step_count;
    }
    return steps <= MOST_WRITTEN_STEPS;
}

static bool try_scenario(const char *path)
{
    struct scenario scenario;
    struct error error = {""};
    const bool ok = is_taken(scenario_read(path, &scenario, &error), &error);

    if (ok && is_short(&scenario)) {
        const struct cluster_config config = scenario_cluster(&scenario);
        const struct contents text = scenario_text(&scenario);
        struct scenario again;

        is_taken(settings_check(&config, &error), &error);
        assert_read(scenario_read(file_of(&text), &again, &error), &error);
        assert_same_text(text, scenario_text(&again));
        scenario_destroy(&again);
    }
    scenario_destroy(&scenario);
    return ok;
}

static struct contents profile_text(const struct profile *profile)
{
    struct contents text;
    struct error error;
    FILE *const out = open_text(&text);

    assert_read(profile_write(profile, out, &error), &error);
    fclose(out);
    return text;
}

static bool try_profile(const char *path)
{
    struct cluster_config config = cluster_default_config(2);
    struct profile profile;
    struct error error = {""};

    if (!is_taken(profile_read(path, &profile, &error), &error)) {
        return false;
    }
    const struct contents text = profile_text(&profile);

    profile_apply(&profile, &config);
    is_taken(settings_check(&config, &error), &error);
    assert_read(profile_read(file_of(&text), &profile, &error), &error);
    assert_same_text(text, profile_text(&profile));
    return true;
}

static void try_topology(const char *path)
{
    struct given_topology given;
    struct error error = {""};

    if (is_taken(topology_file_read(path, &given, &error), &error)) {
        struct cluster_config config = cluster_default_config(given_topology_ranks(&given, 4));

        given_topology_apply(&given, &config.fabric);
        is_taken(settings_check(&config, &error), &error);
    }
    free(given.graph);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const char *const path = fuzz_file(bytes, length);

    if (!try_scenario(path) && !try_profile(path)) {
        try_topology(path);
    }
    return 0;
}
