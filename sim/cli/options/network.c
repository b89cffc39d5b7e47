#include "sim/cli/options/network.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/file.h"
#include "net/fault_text.h"
#include "sim/settings.h"

/* Each changes the setting of its name. */
static const struct {
    const char *name;
    const char *variable;
    const char *placeholder;
    const char *help;
} word_options[NETWORK_WORD_COUNT] = {
    {"roce", "CCLOSIM_ROCE", "NAME", "the cards' stack: standard or coyote-v1 (standard)"},
    {"congestion", "CCLOSIM_CONGESTION", "NAME,...", "none, or any of pfc, ecn, cnp, dcqcn (pfc)"},
    {"loss", "CCLOSIM_LOSS", "P", "the chance that a link loses a packet, as in 0.01 or 1% (0)"},
    {"duplicate", "CCLOSIM_DUPLICATE", "P", "that it delivers one twice (0)"},
    {"reorder", "CCLOSIM_REORDER", "P", "that one is late, and later ones pass it (0)"},
    {"delay", "CCLOSIM_DELAY", "P", "that one is late, and later ones wait for it (0)"},
    {"corrupt", "CCLOSIM_CORRUPT", "P", "that a bit of one flips (0)"},
};

static struct option_spec with_environment(const struct network_values *values,
                                           const char *variable, struct option_spec option)
{
    return with_variable(values->reads_environment ? variable : NULL, option);
}

static struct option_spec word_option(struct network_values *values, size_t index)
{
    return with_environment(values, word_options[index].variable,
                            text_option(word_options[index].name, word_options[index].placeholder,
                                        word_options[index].help, &values->words[index]));
}

struct option_spec network_option(struct network_values *values, size_t index)
{
    const struct option_spec options[] = {
        with_environment(values, "CCLOSIM_TOPOLOGY",
                         text_option("topology", "NAME|FILE",
                                     "star, leaf-spine, fat-tree, or a YAML file (star)",
                                     &values->topology)),
        word_option(values, 0),
        word_option(values, 1),
        word_option(values, 2),
        word_option(values, 3),
        word_option(values, 4),
        word_option(values, 5),
        word_option(values, 6),
        with_environment(values, "CCLOSIM_FAULT",
                         words_option("fault", "TEXT",
                                      "a scripted fault, such as 'drop ack from=1 nth=3', or none",
                                      &values->faults)),
        with_environment(values, "CCLOSIM_PROFILE", profile_option(&values->timing)),
        with_environment(values, "CCLOSIM_SET", set_option(&values->timing)),
    };

    assert(index < ARRAY_LENGTH(options));
    return options[index];
}

struct option_spec network_seed_option(struct network_values *values)
{
    return with_environment(
        values, "CCLOSIM_SEED",
        text_option("seed", "N", "picks the network's faults and ECN's marks", &values->seed));
}

void network_values_destroy(struct network_values *values)
{
    free(values->faults.words);
    free(values->timing.assignments.words);
    free(values->file.graph);
}

bool network_options_are_given(const struct network_values *values)
{
    bool is_given = values->topology || values->faults.count > 0 || values->seed ||
                    values->timing.profile || values->timing.assignments.count > 0;

    for (size_t index = 0; index < NETWORK_WORD_COUNT; index++) {
        is_given |= values->words[index] != NULL;
    }
    return is_given;
}

bool network_options_set(const struct network_values *values, const char *name)
{
    for (size_t index = 0; index < values->timing.assignments.count; index++) {
        const char *const assignment = values->timing.assignments.words[index];

        if (strncmp(assignment, name, strlen(name)) == 0 && assignment[strlen(name)] == '=') {
            return true;
        }
    }
    return false;
}

static bool is_shape(const char *name)
{
    for (enum topology_kind kind = 0; kind < TOPOLOGY_GRAPH; kind++) {
        if (strcmp(name, topology_names[kind]) == 0) {
            return true;
        }
    }
    return false;
}

static bool load_topology(struct network_values *values, struct error *error)
{
    const char *const name = values->topology;

    values->has_file = name && !is_shape(name);
    if (!values->has_file) {
        return true;
    }
    if (!strpbrk(name, "./") && strcmp(name, "-") != 0 && access(name, F_OK) != 0) {
        return FAIL(error, "--topology must be star, leaf-spine, fat-tree or a YAML file, not '%s'",
                    name);
    }
    return topology_file_read(name, &values->file, error);
}

bool network_options_load(struct network_values *values, struct error *error)
{
    return timing_options_load(&values->timing, error) && load_topology(values, error);
}

uint32_t network_options_ranks(const struct network_values *values, uint32_t usual)
{
    return given_topology_ranks(&values->file, usual);
}

bool network_options_spare(const struct network_values *values, const char *path,
                           struct error *error)
{
    const char *const profile = timing_options_file(&values->timing);

    if (path && profile && file_is_same(path, profile)) {
        return FAIL(error, "%s is the profile, and would be written over", path);
    }
    return !values->has_file || !path || !file_is_same(path, values->topology) ||
           FAIL(error, "%s is the topology, and would be written over", path);
}

/* The text may be NULL. */
static bool apply_word(const char *name, const char *text, struct cluster_config *config,
                       struct error *error)
{
    struct error cause;

    return !text || settings_set(config, name, text, &cause) || FAIL(error, "--%s", cause.text);
}

static bool apply_seed(const char *text, struct fabric_config *fabric, struct error *error)
{
    return !text || parse_size(text, &fabric->seed) ||
           FAIL(error, "--seed takes a whole number of up to 64 bits, not '%s'", text);
}

/* They take the place of a scenario's or a trace's script. */
static bool apply_faults(const struct word_list *texts, struct fault_config *faults,
                         struct error *error)
{
    struct error cause;

    if (texts->count > 0) {
        faults->count = 0;
    }
    for (size_t index = 0; index < texts->count; index++) {
        if (strcmp(texts->words[index], "none") != 0 &&
            !fault_script_add(faults, texts->words[index], &cause)) {
            return FAIL(error, "--fault: %s", cause.text);
        }
    }
    return true;
}

static bool check_is_heeded(const struct network_values *values, const char *setting, bool is_used,
                            struct error *error)
{
    return is_used || !network_options_set(values, setting) ||
           FAIL(error, "--set %s would change nothing: the topology gives every link its own",
                setting);
}

static bool check_graph_heeds_settings(const struct network_values *values,
                                       const struct topology_config *topology, struct error *error)
{
    bool uses_rate = false;
    bool uses_delay = false;

    if (topology->kind != TOPOLOGY_GRAPH) {
        return true;
    }
    for (uint32_t index = 0; index < topology->graph->link_count; index++) {
        uses_rate |= topology->graph->links[index].megabits_per_second == USUAL_RATE;
        uses_delay |= topology->graph->links[index].delay == USUAL_DELAY;
    }
    return check_is_heeded(values, "link_megabits_per_second", uses_rate, error) &&
           check_is_heeded(values, "cable_delay_ps", uses_delay, error);
}

bool network_options_apply(const struct network_values *values, struct cluster_config *config,
                           struct error *error)
{
    if (values->timing.profile) {
        profile_apply(&values->timing.loaded, config);
    }
    if (values->has_file) {
        given_topology_apply(&values->file, &config->fabric);
    } else if (!apply_word("topology", values->topology, config, error)) {
        return false;
    }
    for (size_t index = 0; index < NETWORK_WORD_COUNT; index++) {
        if (!apply_word(word_options[index].name, values->words[index], config, error)) {
            return false;
        }
    }
    return apply_seed(values->seed, &config->fabric, error) &&
           apply_faults(&values->faults, &config->fabric.faults, error) &&
           timing_options_assign(&values->timing, config, error) && settings_check(config, error) &&
           check_graph_heeds_settings(values, &config->fabric.topology, error);
}
