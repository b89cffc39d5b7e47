/* How to apply the advice. */
#include "sim/advice/notation.h"
#include "sim/cli/advise/report.h"
#include "sim/cli/cli.h"
#include "sim/cli/explain/blame.h"

/* The settings' defaults follow one another, so they are all given. The thresholds' do not. */
static bool needs_giving(const struct tuning *tuning, enum knob knob)
{
    const struct tuning usual = tuning_with(tuning->settings);

    return knob < KNOB_THRESHOLDS || knob_of(tuning, knob) != knob_of(&usual, knob);
}

static bool changes_thresholds(const struct tuning *tuning)
{
    const struct tuning usual = tuning_with(tuning->settings);

    return !tunings_are_same(tuning, &usual);
}

void write_tuning_options(FILE *out, const struct tuning *tuning)
{
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        if (!needs_giving(tuning, knob)) {
            continue;
        }
        fputs(" --", out);
        for (const char *letter = knob_keys[knob]; *letter; letter++) {
            fputc(*letter == '_' ? '-' : *letter, out);
        }
        fprintf(out, " %s", size_text(knob_of(tuning, knob)).text);
    }
}

static void write_data_options(FILE *out, const struct job_call *call)
{
    fprintf(out, " --count %s --dtype %s", size_text(call->count).text, type_names[call->type]);
    if (call->root != 0) {
        fprintf(out, " --root %u", call->root);
    }
    if (call->function != CCLO_SUM) {
        fprintf(out, " --func %s", function_names[call->function]);
    }
    if (call->compress) {
        fprintf(out, " --wire-dtype %s", type_names[CCLO_FLOAT16]);
    }
    if (call->placement != PLACE_CARD) {
        fprintf(out, " --placement %s", placement_names[call->placement]);
    }
}

void write_run_command(FILE *out, const struct advise_plan *plan, const struct mix_call *call,
                       const struct tuning *tuning)
{
    fprintf(out, "cclosim run %s --ranks %u", job_call_name(&call->call), plan->mix.cluster.ranks);
    if (job_call_has_data(&call->call)) {
        write_data_options(out, &call->call);
    }
    for (size_t index = 0; index < plan->run_words.count; index++) {
        fputc(' ', out);
        cli_write_for_shell(out, plan->run_words.items[index]);
    }
    write_tuning_options(out, tuning);
}

static void print_for_simulator(const struct advise_plan *plan, const struct tuning *tuning)
{
    if (!plan->scenario_path) {
        printf("\nto repeat %s\n  ", plan->mix.calls.count > 1 ? "the first call" : "it");
        write_run_command(stdout, plan, plan->mix.calls.items, tuning);
        putchar('\n');
        return;
    }
    puts("\nto repeat it, give the scenario's cluster these, and its runs no settings or `enact`");
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        if (needs_giving(tuning, knob)) {
            printf("  %s: %s\n", knob_keys[knob], size_text(knob_of(tuning, knob)).text);
        }
    }
}

static void print_fields(const struct tuning *tuning, enum knob first, enum knob end)
{
    for (enum knob knob = first; knob < end; knob++) {
        if (needs_giving(tuning, knob)) {
            printf("      .%s = %u,\n", knob_keys[knob], knob_of(tuning, knob));
        }
    }
}

static void print_for_libcclo(const struct tuning *tuning)
{
    puts("\nwith libcclo\n  cclo_open(&(struct cclo_settings){");
    print_fields(tuning, 0, KNOB_THRESHOLDS);
    puts("  }, &cclo);");
    if (changes_thresholds(tuning)) {
        puts("  cclo_set_thresholds(cclo, &(struct cclo_thresholds){");
        print_fields(tuning, KNOB_THRESHOLDS, KNOB_COUNT);
        puts("  });");
    }
}

static void print_accl_thresholds(const struct tuning *tuning)
{
    static const char *const words[THRESHOLD_COUNT] = {
        "BCAST_FLAT_TREE_MAX_RANKS",  "REDUCE_FLAT_TREE_MAX_RANKS", "REDUCE_FLAT_TREE_MAX_COUNT",
        "GATHER_FLAT_TREE_MAX_FANIN", "GATHER_FLAT_TREE_MAX_COUNT",
    };

    puts("  Its thresholds are fixed in its code. End ACCL::configure_tuning_parameters with:");
    for (enum knob knob = KNOB_THRESHOLDS; knob < KNOB_COUNT; knob++) {
        if (needs_giving(tuning, knob)) {
            printf("    cclo->write(CCLO_ADDR::%s_OFFSET, %u);\n", words[knob - KNOB_THRESHOLDS],
                   knob_of(tuning, knob));
        }
    }
}

static void print_for_accl(const struct advice *advice, const struct tuning *tuning)
{
    const struct cclo_settings *const settings = &tuning->settings;

    printf("\nwith ACCL's driver\n"
           "  for (auto &rank : ranks) rank.max_segment_size = %u;\n"
           "  accl.initialize(ranks, local_rank, %u, %u, %u, %u);\n",
           settings->max_segment_bytes, settings->rx_buffers, settings->rx_buffer_bytes,
           settings->max_eager_bytes, settings->spare_bytes);
    if (changes_thresholds(tuning)) {
        print_accl_thresholds(tuning);
    }
    say("  ",
        "On hardware it does not pass the eager limit on (%s): the card keeps 32K, or takes the "
        "count of an earlier call. %s",
        errata[CONFIG_COUNT_NOT_WRITTEN].name,
        advice->rules.has_stock_driver ? "The times are for 32K."
                                       : "Make it write the count register in config calls.");
    if (advice->stock_driver_errata) {
        advise_print_errata("  Unchanged, it would meet ", advice->stock_driver_errata);
        puts("  --stock-driver searches only what holds without a change.");
    } else {
        puts("  Unchanged, it meets no further erratum with 32K or any count of this mix.");
    }
}

void advise_print_recipes(const struct advise_plan *plan, const struct advice *advice)
{
    const struct tuning *const tuning = &advice->showings[SHOWING_ADVISED].tuning;

    print_for_simulator(plan, tuning);
    print_for_libcclo(tuning);
    print_for_accl(advice, tuning);
}
