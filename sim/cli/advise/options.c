#include "sim/cli/advise/options.h"
#include "sim/footprint.h"
#include "sim/parallel.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/advice/notation.h"
#include "sim/cli/cli.h"
#include "sim/cli/options/errata.h"

static const char USAGE[] =
    "usage: cclosim advise CALL... [OPTIONS]\n"
    "       cclosim advise SCENARIO.yaml [OPTIONS]\n"
    "\n"
    "Searches the eager limit, the rx buffers and the flat-tree thresholds for a mix of calls.\n"
    "Prints the fastest settings that meet no erratum, and their gain over the defaults.\n"
    "A CALL is an operation of `cclosim run`, then its size in bytes, a weight such as x10, and\n"
    "any of root=, func=, dtype=, wire-dtype= and placement=, with colons between them.\n"
    "The size is per rank where each has a block. Numbers may end in K, M or G.\n";

static const char EXAMPLES[] =
    "  cclosim advise --ranks 8 allreduce:64K:x10 bcast:4K barrier\n"
    "  cclosim advise --ranks 16 --topology leaf-spine gather:256K:root=3 reduce:1M:dtype=int32\n"
    "  cclosim advise --ranks 4 allreduce:16K --revision a0ba7ea --stock-driver --json\n"
    "  cclosim advise examples/early-messages.yaml --rx-memory 1M\n";

/* What a scenario says for itself. */
static const char *const OPTIONS_OF_CALLS[] = {
    "ranks", "root", "func", "dtype", "wire-dtype", "placement", "host-barriers",
};

struct values {
    int argc;
    char **argv;
    struct word_list subjects;
    uint64_t ranks;
    struct call_values call;
    uint64_t host_barriers;
    uint64_t stock_driver;
    uint64_t avoid_flat_sums;
    uint64_t seed;
    struct errata_values errata;
};

static bool gives(const struct values *values, const char *option)
{
    return options_give(values->argc, values->argv, option);
}

static enum parse_result read_values(struct values *values, struct advise_plan *plan)
{
    uint64_t *const call = values->call.each;
    const struct option_spec operand = words_option(
        "CALL", "", "a call such as allreduce:64K:x10, or a scenario's file", &values->subjects);
    const struct option_spec options[] = {
        number_option("ranks", "how many cards (2, or those of a topology's file)", &values->ranks,
                      1, MAX_RANKS),
        number_option("root", "the root, where a call has one and names none (0)", &call[CALL_ROOT],
                      0, UINT32_MAX),
        choice_option("func", "likewise, the reduction (sum)", &call[CALL_FUNC], function_names),
        choice_option("dtype", "the type of the elements (float32)", &call[CALL_DTYPE], type_names),
        choice_option("wire-dtype", "the type on the wire; float16 compresses float32",
                      &call[CALL_WIRE_DTYPE], type_names),
        choice_option("placement", "where buffers are; mixed has even ranks' in the host (card)",
                      &call[CALL_PLACEMENT], placement_names),
        flag_option("host-barriers", "no rank starts a call until all have ended the one before",
                    &values->host_barriers),
        number_option("rx-memory", "the most for all rx buffers of a card (64M)",
                      &plan->rules.rx_memory, LEAST_RX_MEMORY, UINT64_MAX),
        number_option("spare-memory", "the most for its three spare buffers (768M)",
                      &plan->rules.spare_memory, LEAST_SPARE_MEMORY, UINT64_MAX),
        flag_option("stock-driver", "only what holds with ACCL's hardware drivers, unchanged",
                    &values->stock_driver),
        flag_option("avoid-flat-sums", "avoid the flat reduction of three ranks or more too",
                    &values->avoid_flat_sums),
        revision_option(&values->errata),
        ignore_errata_option(&values->errata),
        fail_on_errata_option(&values->errata),
        number_option("seed", "picks the inputs, and the network's faults (1)", &values->seed, 0,
                      UINT64_MAX),
        NETWORK_OPTIONS(&plan->network),
        flag_option("no-payload", "do not confirm the advice with real data", &plan->no_payload),
        number_option("jobs", "threads, which change no result (one for each core)", &plan->jobs, 1,
                      MOST_WORKERS),
        flag_option("json", "report as JSON", &plan->json),
        {0},
    };

    return options_parse(&(struct command_line){USAGE, EXAMPLES, options, &operand}, values->argc,
                         values->argv);
}

static bool is_option_among(const char *word, const struct option_spec *options)
{
    for (; options->name; options++) {
        if (options_give(1, (char *[]){(char *)word}, options->name)) {
            return true;
        }
    }
    return false;
}

static bool keep_run_words(const struct values *values, struct advise_plan *plan)
{
    const struct option_spec shared[] = {
        NETWORK_OPTIONS(&plan->network),
        {.name = "seed"},
        {.name = "revision"},
        {.name = "ignore-errata"},
        {0},
    };
    bool is_value = false;

    for (int index = 0; index < values->argc; index++) {
        const char *const word = values->argv[index];
        const bool is_option = !is_value && is_option_among(word, shared);

        if ((is_option || is_value) && !ARRAY_ADD(&plan->run_words, word)) {
            return false;
        }
        is_value = is_option && !strchr(word, '=');
    }
    return true;
}

/* A mistyped call such as bcst:1.5K is no path. */
static bool names_scenario(const char *word)
{
    return !notation_names_call(word) && (strcmp(word, "-") == 0 || access(word, F_OK) == 0 ||
                                          strcspn(word, "./") < strcspn(word, ":"));
}

static bool read_scenario(const struct values *values, struct advise_plan *plan,
                          struct error *error)
{
    if (values->subjects.count > 1) {
        return FAIL(error, "a scenario is the whole mix; give %.200s alone", plan->scenario_path);
    }
    for (size_t index = 0; index < ARRAY_LENGTH(OPTIONS_OF_CALLS); index++) {
        if (gives(values, OPTIONS_OF_CALLS[index])) {
            return FAIL(error, "--%s goes with calls; a scenario says such things itself",
                        OPTIONS_OF_CALLS[index]);
        }
    }
    if (!scenario_read(plan->scenario_path, &plan->scenario, error)) {
        return false;
    }
    for (uint32_t run = 0; gives(values, "seed") && run < plan->scenario.run_count; run++) {
        plan->scenario.runs[run].job.seed = values->seed;
    }
    return (mix_add_scenario(&plan->mix, &plan->scenario) || FAIL(error, "out of memory")) &&
           (plan->mix.calls.count > 0 || FAIL(error, "%.200s has no calls", plan->scenario_path));
}

static bool read_calls(const struct values *values, struct advise_plan *plan, struct error *error)
{
    const uint32_t ranks = (uint32_t)values->ranks;

    plan->scenario.ranks =
        gives(values, "ranks") ? ranks : network_options_ranks(&plan->network, ranks);
    plan->mix.has_host_barriers = values->host_barriers;
    for (size_t index = 0; index < values->subjects.count; index++) {
        struct mix_call call;

        if (!notation_read(values->subjects.words[index], &values->call, plan->scenario.ranks,
                           &call, error)) {
            return false;
        }
        if (!mix_add(&plan->mix, call)) {
            return FAIL(error, "out of memory");
        }
    }
    return true;
}

static bool plan_mix(const struct values *values, struct advise_plan *plan, struct error *error)
{
    for (size_t index = 0; index < values->subjects.count; index++) {
        if (names_scenario(values->subjects.words[index])) {
            plan->scenario_path = values->subjects.words[index];
            return read_scenario(values, plan, error);
        }
    }
    return read_calls(values, plan, error);
}

/* The advice is about all the revision's errata, so the cards enact none. */
static bool plan_cluster(const struct values *values, struct advise_plan *plan, struct error *error)
{
    struct cluster_config *const cluster = &plan->mix.cluster;
    struct strictness strictness;

    *cluster = scenario_cluster(&plan->scenario);
    cluster->card.enacted = 0;
    if (gives(values, "revision")) {
        cluster->card.revision = (enum revision)values->errata.revision;
    }
    if (gives(values, "seed")) {
        cluster->fabric.seed = values->seed;
    }
    if (!errata_options_read(&values->errata, &cluster->card.enacted, &strictness, error)) {
        return false;
    }
    plan->rules.ignored = strictness.ignored;
    plan->rules.has_stock_driver = values->stock_driver;
    plan->rules.avoids_flat_sums = values->avoid_flat_sums;
    plan->fails_on_errata = strictness.fails_on_errata;
    return footprint_check_cards(cluster, error) &&
           network_options_apply(&plan->network, cluster, error);
}

static bool make_plan(const struct values *values, struct advise_plan *plan, struct error *error)
{
    return network_options_load(&plan->network, error) && plan_mix(values, plan, error) &&
           plan_cluster(values, plan, error) &&
           (keep_run_words(values, plan) || FAIL(error, "out of memory"));
}

enum parse_result advise_options_parse(int argc, char **argv, struct advise_plan *plan)
{
    struct values values = {
        .argc = argc,
        .argv = argv,
        .ranks = 2,
        .call.each = {[CALL_DTYPE] = CCLO_FLOAT32, [CALL_WIRE_DTYPE] = SAME_WIRE_TYPE},
    };
    struct error error;

    *plan = (struct advise_plan){.rules = {.rx_memory = 64 * MIB, .spare_memory = 768 * MIB}};
    enum parse_result result = read_values(&values, plan);

    if (result == PARSED && !make_plan(&values, plan, &error)) {
        cli_say("%s", error.text);
        result = PARSE_FAILED;
    }
    free(values.subjects.words);
    return result;
}

void advise_plan_destroy(struct advise_plan *plan)
{
    mix_destroy(&plan->mix);
    free(plan->run_words.items);
    scenario_destroy(&plan->scenario);
    network_values_destroy(&plan->network);
}
