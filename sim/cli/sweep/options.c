#include "sim/cli/sweep/options.h"
#include "sim/parallel.h"

#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "sim/cli/run/options.h"
#include "sim/cli/team/team.h"
#include "sim/settings_table.h"

static const char USAGE[] =
    "usage: cclosim sweep OP [OPTIONS]\n"
    "\n"
    "Times an operation at each size and each combination of the values given, and prints a table\n"
    "like that of nccl-tests. OP may be a list too. A list is like 2,4,8 or 64,1K..1M. A range\n"
    "doubles, unless it ends in a step, as in 1K..1M:x4 or 2..8:+1.\n"
    "It also takes the options of `cclosim run` that hold for all points, such as --no-payload.\n"
    "After a kill, the same command goes on where it was, if it has --csv, --plot or --journal.\n"
    "Under mpirun, all processes share the points.\n";

static const char EXAMPLES[] =
    "  cclosim sweep allreduce --ranks 2,4,8 --bytes 1K..1M --csv allreduce.csv\n"
    "  cclosim sweep bcast --ranks 8 --protocol eager,rendezvous --plot bcast.svg\n"
    "  cclosim sweep reduce --ranks 2..16:+1 --bytes 8K,128K --plot ranks=-\n"
    "  cclosim sweep allreduce --algorithm built-in,ring.xml --plot bars=compared.png\n"
    "  cclosim sweep sendrecv --bytes 4M --set stack_delay_ps=250ns..4us --json\n"
    "  mpirun -n 32 cclosim sweep alltoall --ranks 16..256 --no-payload --csv large.csv\n";

static const char RECORDS_NOTHING[] = "it records nothing; give that to `run`, for one point";

static const struct refusal refusals[] = {
    {"trace", RECORDS_NOTHING},
    {"traffic", RECORDS_NOTHING},
    {"pcap", RECORDS_NOTHING},
    {"counters", RECORDS_NOTHING},
    {"critical-path", RECORDS_NOTHING},
    {"junit", RECORDS_NOTHING},
    {"wave", RECORDS_NOTHING},
    {"output", RECORDS_NOTHING},
    {"input", "a table has one size"},
    {"runs", "each point is one run, and would come out the same again"},
    {0},
};

/* Those with a default are the usual axes, in their order. */
static const struct axis_option {
    const char *option;
    const char *column; /* if it is not named after the option */
    enum axis_kind kind;
    const char *usual;
    const char *placeholder;
    const char *help;
} axis_options[] = {
    {"ranks", NULL, AXIS_AMOUNTS, "", "N,...",
     "how many cards (2, or those of the algorithms or the topologies' files)"},
    {"dtype", "type", AXIS_NAMES, "float32", "NAME,...",
     "float16, float32, float64, int32 or int64 (float32)"},
    {"func", NULL, AXIS_NAMES, "sum", "NAME,...", "the reduction: sum or max (sum)"},
    {"root", NULL, AXIS_INDICES, "0", "N,...", "the root, where the operation has one (0)"},
    {"placement", NULL, AXIS_NAMES, "card", "NAME,...",
     "card, host, src-host, dst-host or mixed (card)"},
    {"protocol", NULL, AXIS_NAMES, "auto", "NAME,...",
     "moves the eager limit as need be: auto, eager or rendezvous (auto)"},
    {"algorithm", NULL, AXIS_FILES, BUILT_IN_ALGORITHM, "FILE,...",
     "MSCCL algorithms, and built-in for the firmware's own (built-in)"},
    {"firmware", NULL, AXIS_FILES, BUILT_IN_FIRMWARE, "FILE,...",
     "your own firmware, as shared objects, and built-in (built-in)"},
    {"topology", NULL, AXIS_FILES, "star", "NAME|FILE,...",
     "star, leaf-spine, fat-tree, or a YAML file (star)"},
    {"profile", NULL, AXIS_FILES, "default", "NAME|FILE,...",
     "the timing: default, ideal, or a YAML file (default)"},
    {"wire-dtype", "wire_type", AXIS_NAMES, NULL, "NAME,...",
     "the type on the wire: float32 or float16"},
    {"rx-buffers", NULL, AXIS_AMOUNTS, NULL, "N,...", "rx buffers on each card"},
    {"rx-buffer-bytes", NULL, AXIS_AMOUNTS, NULL, "N,...", "the size of each"},
    {"max-eager-bytes", NULL, AXIS_AMOUNTS, NULL, "N,...", "larger calls use rendezvous"},
    {"max-segment-bytes", NULL, AXIS_AMOUNTS, NULL, "N,...", "the largest eager message"},
    {"spare-bytes", NULL, AXIS_AMOUNTS, NULL, "N,...", "each of three spare buffers"},
    {"bcast-flat-ranks", NULL, AXIS_AMOUNTS, NULL, "N,...", "a bcast is flat up to these ranks"},
    {"reduce-flat-ranks", NULL, AXIS_AMOUNTS, NULL, "N,...", "a reduction, likewise"},
    {"reduce-flat-bytes", NULL, AXIS_AMOUNTS, NULL, "N,...", "and up to this size"},
    {"gather-fan-in", NULL, AXIS_AMOUNTS, NULL, "N,...", "how many write at once in a gather"},
    {"gather-fan-in-bytes", NULL, AXIS_AMOUNTS, NULL, "N,...", "above this size"},
    {"roce", NULL, AXIS_NAMES, NULL, "NAME,...", "the cards' stack: standard or coyote-v1"},
    {"congestion", NULL, AXIS_PHRASES, NULL, "NAME,...",
     "none, or any of pfc, ecn, cnp, dcqcn; give it again for another value"},
    {"loss", NULL, AXIS_AMOUNTS, NULL, "P,...", "the chance that a link loses a packet"},
    {"seed", NULL, AXIS_INDICES, NULL, "N,...", "picks the inputs and faults; ranges count by one"},
};

#define AXIS_OPTION_COUNT ARRAY_LENGTH(axis_options)

/* As typed. */
struct typed {
    struct word_list axes[AXIS_OPTION_COUNT];
    struct word_list bytes;
    struct word_list counts;
    struct word_list settings;
    uint64_t no_mpi;
};

static struct sweep_axis *new_axis(struct sweep *sweep, const char *name, enum axis_kind kind)
{
    struct sweep_axis *const axis = &sweep->axes[sweep->axis_count++];

    assert(sweep->axis_count <= MOST_AXES);
    axis->kind = kind;
    snprintf(axis->name, sizeof axis->name, "%s", name);
    for (char *hyphen = axis->name; (hyphen = strchr(hyphen, '-'));) {
        *hyphen = '_';
    }
    return axis;
}

static struct sweep_axis *find_axis(struct sweep *sweep, const char *name)
{
    for (uint32_t index = 0; index < sweep->axis_count; index++) {
        if (strcmp(sweep->axes[index].name, name) == 0) {
            return &sweep->axes[index];
        }
    }
    return NULL;
}

static bool add_list(struct sweep_axis *axis, const char *label, const char *list,
                     struct error *error)
{
    struct error cause;

    axis->is_given = true;
    if (!axis_add(axis, list, &cause)) {
        return FAIL(error, "--%s: %s", label, cause.text);
    }
    if (axis_list_may_be_one_size(axis, list)) {
        cli_say("--%s %s is taken as a list; for one number, leave out the commas", label, list);
    }
    return true;
}

static bool add_lists(struct sweep_axis *axis, const char *label, const struct word_list *lists,
                      struct error *error)
{
    for (size_t index = 0; index < lists->count; index++) {
        if (!add_list(axis, label, lists->words[index], error)) {
            return false;
        }
    }
    return true;
}

static bool read_axis_options(const struct typed *typed, struct sweep *sweep, struct error *error)
{
    for (size_t index = 0; index < AXIS_OPTION_COUNT; index++) {
        const struct axis_option *const spec = &axis_options[index];

        if (!spec->usual && typed->axes[index].count == 0) {
            continue;
        }
        struct sweep_axis *const axis =
            new_axis(sweep, spec->column ? spec->column : spec->option, spec->kind);

        axis->option = spec->option;
        if (!add_lists(axis, spec->option, &typed->axes[index], error)) {
            return false;
        }
    }
    return true;
}

static struct sweep_axis *axis_of_setting(struct sweep *sweep, const struct setting *setting)
{
    static const enum axis_kind kinds[] = {
        [SETTING_NUMBER] = AXIS_AMOUNTS,     [SETTING_TIME] = AXIS_TIMES,
        [SETTING_CHANCE] = AXIS_AMOUNTS,     [SETTING_CHOICE] = AXIS_NAMES,
        [SETTING_CONGESTION] = AXIS_PHRASES, [SETTING_ERRATA] = AXIS_PHRASES,
    };
    struct sweep_axis *const axis = find_axis(sweep, setting->name);

    return axis ? axis : new_axis(sweep, setting->name, kinds[setting->kind]);
}

static bool read_setting(const char *assignment, struct sweep *sweep, struct error *error)
{
    const size_t length = strcspn(assignment, "=");
    struct error cause;

    if (assignment[length] == '\0') {
        return FAIL(error, "--set: '%.60s' is not of the form NAME=VALUE,...", assignment);
    }
    const struct setting *const setting = setting_find(assignment, length, false, &cause);

    if (!setting) {
        return FAIL(error, "--set: %s", cause.text);
    }
    return add_list(axis_of_setting(sweep, setting), "set", assignment + length + 1, error);
}

static bool read_sizes(const struct typed *typed, struct sweep *sweep, struct error *error)
{
    const char *const label = typed->counts.count > 0 ? "count" : "bytes";
    struct sweep_axis *const sizes = &sweep->sizes;

    sizes->kind = AXIS_AMOUNTS;
    sweep->sizes_are_counts = typed->counts.count > 0;
    if (sweep->sizes_are_counts && typed->bytes.count > 0) {
        return FAIL(error, "give --bytes or --count, not both");
    }
    if (!add_lists(sizes, label, sweep->sizes_are_counts ? &typed->counts : &typed->bytes, error)) {
        return false;
    }
    for (size_t index = 0; index < sizes->values.count; index++) {
        if (!parse_whole(sizes->values.items[index], &(uint64_t){0})) {
            return FAIL(error, "--%s takes whole numbers, which may end in K, M or G, not '%.60s'",
                        label, sizes->values.items[index]);
        }
    }
    return sizes->is_given || axis_add(sizes, "64..4M", error);
}

static bool read_axes(const struct typed *typed, const char *operations, struct sweep *sweep,
                      struct error *error)
{
    struct error cause;

    if (!axis_add(new_axis(sweep, "op", AXIS_NAMES), operations, &cause)) {
        return FAIL(error, "OP: %s", cause.text);
    }
    bool ok = read_axis_options(typed, sweep, error) && read_sizes(typed, sweep, error);

    for (size_t index = 0; ok && index < typed->settings.count; index++) {
        ok = read_setting(typed->settings.words[index], sweep, error);
    }
    for (uint32_t axis = AXIS_TYPE; ok && axis < USUAL_AXES; axis++) {
        ok = sweep->axes[axis].is_given ||
             axis_add(&sweep->axes[axis], axis_options[axis - AXIS_RANKS].usual, error);
    }
    return ok;
}

/* Without it, a row whose eager limit was moved would not tell what size its rx buffers had. */
static bool add_buffer_column(struct sweep *sweep, struct error *error)
{
    if (!sweep->axes[AXIS_PROTOCOL].is_given || !find_axis(sweep, "max_eager_bytes") ||
        find_axis(sweep, "rx_buffer_bytes")) {
        return true;
    }
    return axis_add(new_axis(sweep, "rx_buffer_bytes", AXIS_AMOUNTS), "0", error);
}

/* OP is the word that `run` takes for its operand. */
static const char *take_operations(struct words *others, struct error *error)
{
    struct run_values values;
    const bool ok = run_values_read(others->count, others->each, &values, error);
    const char *const operations = values.subject;
    int kept = 0;

    run_values_destroy(&values);
    for (int index = 0; index < others->count; index++) {
        if (others->each[index] != operations) {
            others->each[kept++] = others->each[index];
        }
    }
    others->count = kept;
    return ok ? operations : NULL;
}

static bool read_typed(const struct typed *typed, struct sweep_plan *plan, struct error *error)
{
    if (!borrowed_options_check("sweep", refusals, plan->others, error)) {
        return false;
    }
    const char *const operations = take_operations(&plan->others, error);

    plan->sweep.has_payload = !options_give(plan->others.count, plan->others.each, "no-payload");
    return operations && read_axes(typed, operations, &plan->sweep, error) &&
           add_buffer_column(&plan->sweep, error);
}

static enum parse_result parse(int argc, char **argv, struct typed *typed, struct sweep_plan *plan)
{
    const struct option_spec sizes[] = {
        words_option("bytes", "N,...", "sizes, of all ranks' blocks together (64..4M)",
                     &typed->bytes),
        words_option("count", "N,...", "or counts of elements, as in a call", &typed->counts),
    };
    const struct option_spec rest[] = {
        words_option("set", "NAME=VALUE,...", "values of any number of the timing or the network",
                     &typed->settings),
        text_option("csv", "FILE", "also write the table as CSV; with -, only that",
                    &plan->csv_path),
        flag_option("json", "report as JSON", &plan->json),
        words_option("plot", "[KIND=]FILE",
                     "draw to .svg, .png, .txt or -; KIND is size, bars, or a column of numbers",
                     &plan->plots),
        text_option("title", "TEXT", "of the plots", &plan->title),
        text_option("journal", "FILE", "keep the points here, for later sweeps too",
                    &plan->journal_path),
        number_option("jobs", "workers, which change no result (one for each core)", &plan->jobs, 1,
                      MOST_WORKERS),
        no_mpi_option(&typed->no_mpi),
        {0},
    };
    struct option_spec options[ARRAY_LENGTH(sizes) + AXIS_OPTION_COUNT + ARRAY_LENGTH(rest)];
    struct option_spec *const axes = mempcpy(options, sizes, sizeof sizes);

    for (size_t index = 0; index < AXIS_OPTION_COUNT; index++) {
        const struct axis_option *const spec = &axis_options[index];

        axes[index] =
            words_option(spec->option, spec->placeholder, spec->help, &typed->axes[index]);
    }
    memcpy(axes + AXIS_OPTION_COUNT, rest, sizeof rest);
    return borrowed_options_parse(&(struct command_line){USAGE, EXAMPLES, options, NULL}, argc,
                                  argv, &plan->others);
}

enum parse_result sweep_options_parse(int argc, char **argv, struct sweep_plan *plan)
{
    struct typed typed = {0};
    struct error error;

    *plan = (struct sweep_plan){0};
    enum parse_result result = parse(argc, argv, &typed, plan);

    if (result == PARSED && !read_typed(&typed, plan, &error)) {
        cli_say("%s", error.text);
        result = PARSE_FAILED;
    }
    for (size_t index = 0; index < AXIS_OPTION_COUNT; index++) {
        free(typed.axes[index].words);
    }
    free(typed.bytes.words);
    free(typed.counts.words);
    free(typed.settings.words);
    return result;
}

void sweep_plan_destroy(struct sweep_plan *plan)
{
    for (size_t index = 0; index < plan->algorithms.count; index++) {
        algorithm_unload(plan->algorithms.items[index].loaded);
    }
    free(plan->algorithms.items);
    free(plan->others.each);
    free(plan->plots.words);
    sweep_destroy(&plan->sweep);
}
