#include "sim/cli/explore/options.h"
#include "sim/parallel.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/cli/fingerprint.h"
#include "sim/cli/options/borrowed.h"
#include "sim/cli/options/engine.h"
#include "sim/cli/team/team.h"
#include "sim/explore/vary.h"

enum {
    DEFAULT_SEEDS = 1000,
};

static const char USAGE[] =
    "usage: cclosim explore OP [OPTIONS]\n"
    "       cclosim explore SCENARIO.yaml [OPTIONS]\n"
    "\n"
    "Runs an operation or a scenario under many seeds, each with its own late ranks, delays and\n"
    "faults. Groups the failures by cause, and writes a small scenario that repeats each.\n"
    "It also takes the options of `cclosim run` that describe the call, the cards and the\n"
    "network, and --firmware, with which it has one thread. It records nothing, and runs on the\n"
    "model engine only. Under mpirun, all processes share the seeds.\n"
    "\n"
    "The kinds of --vary are:\n"
    "  timing  late, pause, slow-rank, slow-pair\n"
    "  faults  link-down, drop, duplicate, reorder, delay, corrupt\n"
    "  none    each seed only draws the chances of --loss and the like anew\n";

static const char EXAMPLES[] =
    "  cclosim explore allreduce --ranks 4 --roce coyote-v1\n"
    "  cclosim explore barrier --ranks 16 --enact notification-queue-overflow\n"
    "  cclosim explore examples/tour.yaml --vary timing,drop --seeds 10K --output found --json\n";

static const char RECORDS_NOTHING[] = "it records nothing; give that to the `run` that it prints";
static const char MODEL_ONLY[] = "it runs on the model engine only";

static const struct refusal refusals[] = {
    {"trace", RECORDS_NOTHING},
    {"traffic", RECORDS_NOTHING},
    {"pcap", RECORDS_NOTHING},
    {"counters", RECORDS_NOTHING},
    {"plot", RECORDS_NOTHING},
    {"junit", RECORDS_NOTHING},
    {"wave", RECORDS_NOTHING},
    {"output-rank", RECORDS_NOTHING},
    {"critical-path", RECORDS_NOTHING},
    {"plugin", MODEL_ONLY},
    {"input", "the scenarios that it writes cannot hold a table"},
    {0},
};

/* `next` is NULL after the last word. */
static bool check_engine(const char *word, const char *next, struct error *error)
{
    const char *const equals = strchr(word, '=');
    const char *const value = equals ? equals + 1 : next;

    return !word_is_option(word, "engine", "=") || !value || strcmp(value, "model") == 0 ||
           FAIL(error, "explore does not take --engine %s: %s", value, MODEL_ONLY);
}

static bool check_values(const char *variations, struct words others, struct explore_plan *plan,
                         struct error *error)
{
    struct error cause;

    if (!borrowed_options_check("explore", refusals, others, error)) {
        return false;
    }
    for (int index = 0; index < others.count; index++) {
        if (!check_engine(others.each[index], others.each[index + 1], error)) {
            return false;
        }
    }
    if (!variations_parse(variations, &plan->variations, &cause)) {
        return FAIL(error, "--vary: %.300s", cause.text);
    }
    if (plan->seeds - 1 > UINT64_MAX - plan->first_seed) {
        return FAIL(error, "--seeds %" PRIu64 " from --seed %" PRIu64 " go past the last seed",
                    plan->seeds, plan->first_seed);
    }
    return plan->folder[0] || FAIL(error, "--output needs the name of a folder");
}

static uint64_t fingerprint_of(const struct explore_plan *plan, struct words others)
{
    uint64_t fingerprint = fingerprint_of_words(others.each, (size_t)others.count);

    if (plan->run.scenario_path) {
        fingerprint = fingerprint_add_file(fingerprint, plan->run.scenario_path);
    }
    fingerprint = fingerprint_add_number(fingerprint, plan->first_seed);
    fingerprint = fingerprint_add_number(fingerprint, plan->seeds);
    return fingerprint_add_number(fingerprint, plan->variations);
}

static enum parse_result parse(int argc, char **argv, struct words *others,
                               struct explore_plan *plan)
{
    const char *variations = "all";
    uint64_t json = 0;
    uint64_t no_mpi = 0;
    const struct option_spec options[] = {
        number_option("seeds", "how many to try (1000)", &plan->seeds, 1, UINT64_MAX),
        number_option("seed", "the first of them (1)", &plan->first_seed, 0, UINT64_MAX),
        text_option("vary", "KIND,...", "what the seeds may change (all)", &variations),
        number_option("jobs", "threads, which change no result (one for each core)", &plan->jobs, 1,
                      MOST_WORKERS),
        text_option("output", "DIR", "the folder for the scenarios (failures)", &plan->folder),
        no_mpi_option(&no_mpi),
        flag_option("json", "report as JSON", &json),
        {0},
    };
    struct error error;
    const enum parse_result result = borrowed_options_parse(
        &(struct command_line){USAGE, EXAMPLES, options, NULL}, argc, argv, others);

    if (result != PARSED) {
        return result;
    }
    plan->json = json;
    if (!check_values(variations, *others, plan, &error)) {
        cli_say("%s", error.text);
        return PARSE_FAILED;
    }
    const enum parse_result run_result = run_plan_parse(others->count, others->each, &plan->run);

    plan->fingerprint = fingerprint_of(plan, *others);
    return run_result;
}

enum parse_result explore_options_parse(int argc, char **argv, struct explore_plan *plan)
{
    struct words others;

    *plan = (struct explore_plan){.first_seed = 1, .seeds = DEFAULT_SEEDS, .folder = "failures"};
    const enum parse_result result = parse(argc, argv, &others, plan);

    free(others.each);
    return result;
}

void explore_plan_destroy(struct explore_plan *plan)
{
    cli_close_engines(plan->run.engines, EXIT_OK);
    run_plan_destroy(&plan->run);
}
