#include "sim/cli/explore_options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "sim/cli/engine_options.h"
#include "sim/explore/vary.h"

enum {
    DEFAULT_SEEDS = 1000,
    MOST_JOBS = 1024,
};

static const char USAGE[] =
    "usage: cclosim explore OP [OPTIONS]\n"
    "       cclosim explore SCENARIO.yaml [OPTIONS]\n"
    "\n"
    "Runs an operation or a scenario under many seeds, each with its own late ranks, delays and\n"
    "faults. Groups the failures by cause, and writes a small scenario that repeats each.\n"
    "It also takes the options of `cclosim run` that describe the call, the cards and the\n"
    "network, and --firmware, with which it has one thread. It records nothing, and runs on the\n"
    "model engine only.\n"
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

/* Options of `run`. Each stands for all whose names begin with it and a hyphen, too. */
static const struct {
    const char *name;
    const char *reason;
} refused[] = {
    {"trace", RECORDS_NOTHING}, {"traffic", RECORDS_NOTHING},
    {"pcap", RECORDS_NOTHING},  {"counters", RECORDS_NOTHING},
    {"plot", RECORDS_NOTHING},  {"junit", RECORDS_NOTHING},
    {"wave", RECORDS_NOTHING},  {"output-rank", RECORDS_NOTHING},
    {"plugin", MODEL_ONLY},     {"input", "the scenarios that it writes cannot hold a table"},
};

/* Whether the word is --NAME, alone or with one of the characters that may follow. */
static bool is_option(const char *word, const char *name, const char *followers)
{
    const size_t length = strlen(name);

    return strncmp(word, "--", 2) == 0 && strncmp(word + 2, name, length) == 0 &&
           strchr(followers, word[2 + length]);
}

/* `next` is NULL after the last word. */
static bool check_word(const char *word, const char *next, struct error *error)
{
    const char *const equals = strchr(word, '=');
    const char *const value = equals ? equals + 1 : next;

    for (size_t index = 0; index < ARRAY_LENGTH(refused); index++) {
        if (is_option(word, refused[index].name, "=-")) {
            return FAIL(error, "explore does not take %.*s: %s", (int)strcspn(word, "="), word,
                        refused[index].reason);
        }
    }
    return !is_option(word, "engine", "=") || !value || strcmp(value, "model") == 0 ||
           FAIL(error, "explore does not take --engine %s: %s", value, MODEL_ONLY);
}

struct words {
    char **each;
    int count;
};

/* How many words, from this one on, make one of these options. A slip of one letter counts too. */
static int words_of_option(const struct option_spec *options, const char *word)
{
    const bool is_long = strncmp(word, "--", 2) == 0;

    for (const struct option_spec *option = options; is_long && option->name; option++) {
        if (edit_distance(word + 2, strcspn(word + 2, "="), option->name) <= 1) {
            return option->kind == OPTION_FLAG || strchr(word, '=') ? 1 : 2;
        }
    }
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static void share_out(const struct option_spec *options, struct words all, struct words *own,
                      struct words *others)
{
    int own_left = 0;

    for (int index = 0; index < all.count; index++) {
        own_left = own_left > 0 ? own_left : words_of_option(options, all.each[index]);
        struct words *const taker = own_left > 0 ? own : others;

        taker->each[taker->count++] = all.each[index];
        own_left -= own_left > 0;
    }
}

static bool check_values(const char *variations, struct words others, struct explore_plan *plan,
                         struct error *error)
{
    struct error cause;

    for (int index = 0; index < others.count; index++) {
        if (!check_word(others.each[index], others.each[index + 1], error)) {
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

static enum parse_result parse(struct words all, struct words *own, struct words *others,
                               struct explore_plan *plan)
{
    const char *variations = "all";
    uint64_t json = 0;
    const struct option_spec options[] = {
        number_option("seeds", "how many to try (1000)", &plan->seeds, 1, UINT64_MAX),
        number_option("seed", "the first of them (1)", &plan->first_seed, 0, UINT64_MAX),
        text_option("vary", "KIND,...", "what the seeds may change (all)", &variations),
        number_option("jobs", "threads, which change no result (one for each core)", &plan->jobs, 1,
                      MOST_JOBS),
        text_option("output", "DIR", "the folder for the scenarios (failures)", &plan->folder),
        flag_option("json", "report as JSON", &json),
        {0},
    };
    struct error error;

    share_out(options, all, own, others);
    const enum parse_result result = options_parse(
        &(struct command_line){USAGE, EXAMPLES, options, NULL}, own->count, own->each);

    if (result != PARSED) {
        return result;
    }
    plan->json = json;
    if (!check_values(variations, *others, plan, &error)) {
        cli_say("%s", error.text);
        return PARSE_FAILED;
    }
    return run_plan_parse(others->count, others->each, &plan->run);
}

enum parse_result explore_options_parse(int argc, char **argv, struct explore_plan *plan)
{
    struct words own = {calloc((size_t)argc + 1, sizeof(char *)), 0};
    struct words others = {calloc((size_t)argc + 1, sizeof(char *)), 0};
    enum parse_result result = PARSE_FAILED;

    *plan = (struct explore_plan){.first_seed = 1, .seeds = DEFAULT_SEEDS, .folder = "failures"};
    if (own.each && others.each) {
        result = parse((struct words){argv, argc}, &own, &others, plan);
    } else {
        cli_say("out of memory");
    }
    free(own.each);
    free(others.each);
    return result;
}

void explore_plan_destroy(struct explore_plan *plan)
{
    cli_close_engines(plan->run.engines, EXIT_OK);
    run_plan_destroy(&plan->run);
}
