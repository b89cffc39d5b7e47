#include "sim/cli/calibrate/options.h"

#include <stdlib.h>

static const char USAGE[] =
    "usage: cclosim calibrate FILE... [OPTIONS]\n"
    "\n"
    "Fits a timing profile to measurements, reports its error on sizes and rank counts that it\n"
    "held out, and says which numbers the data cannot determine. A FILE is a table with a header\n"
    "such as op,ranks,bytes,time_us, the CSV of `cclosim sweep`, a profile_RANK.csv of ACCL's\n"
    "benchmark (Test,Param,Cycles), or an acclRANK.log of its Coyote test.\n"
    "The options from --op to --gather-fan-in-bytes say what a file does not. PATH=VALUE says it\n"
    "of one file, or of those in one folder.\n";

static const char EXAMPLES[] =
    "  cclosim calibrate examples/measurements.csv -o card.yaml\n"
    "  cclosim run allreduce --ranks 16 --count 256K --profile card.yaml\n"
    "  cclosim calibrate accl0.log accl1.log --fix link_megabits_per_second\n"
    "  cclosim calibrate two/profile_*.csv four/profile_*.csv --ranks two=2 --ranks four=4\n"
    "  cclosim calibrate host.csv --op allreduce --ranks 4 --host-overhead fit --json\n";

static const char *const MARKS[] = {"auto", "point", "comma", NULL};

static struct option_spec column_option(struct calibrate_values *values, enum column column,
                                        const char *placeholder, const char *help)
{
    return words_option(column_name(column), placeholder, help, &values->columns[column]);
}

enum parse_result calibrate_values_parse(int argc, char **argv, struct calibrate_values *values)
{
    *values = (struct calibrate_values){.held_out_percent = 20, .seed = 1};
    const struct option_spec operand =
        words_option("FILE", "FILE", "a file of measurements", &values->files);
    const struct option_spec options[] = {
        with_letter('o',
                    text_option("output", "FILE", "write the fitted profile", &values->output)),
        words_option("fix", "NAME,...", "keep these numbers as they start, or all", &values->fixed),
        words_option("free", "NAME,...", "fit these too, or in spite of --fix all", &values->freed),
        text_option("host-overhead", "TIME", "what the host adds to a table's times, or fit (0)",
                    &values->host_overhead),
        number_option("hold-out", "the percentage of sizes, and of rank counts, to test on (20)",
                      &values->held_out_percent, 0, 50),
        number_option("seed", "picks those (1)", &values->seed, 0, UINT64_MAX),
        column_option(values, COLUMN_OP, "OP", "the operation"),
        column_option(values, COLUMN_RANKS, "N", "how many cards took part"),
        column_option(values, COLUMN_RANK, "R", "whose times they are; all is the whole call's"),
        column_option(values, COLUMN_ROOT, "R", "the root (0)"),
        column_option(values, COLUMN_TYPE, "TYPE", "the type of the elements (float32)"),
        column_option(values, COLUMN_WIRE_TYPE, "TYPE", "the type on the wire"),
        column_option(values, COLUMN_FUNC, "NAME", "the reduction (sum)"),
        column_option(values, COLUMN_PLACEMENT, "NAME", "where buffers are, as for run (card)"),
        column_option(values, COLUMN_PROTOCOL, "NAME", "auto, eager or rendezvous (auto)"),
        column_option(values, COLUMN_RX_BUFFERS, "N", "rx buffers on each card (16)"),
        column_option(values, COLUMN_RX_BUFFER_BYTES, "N", "the size of each (1K)"),
        column_option(values, COLUMN_MAX_EAGER_BYTES, "N", "larger calls use rendezvous"),
        column_option(values, COLUMN_MAX_SEGMENT_BYTES, "N", "the largest eager message"),
        column_option(values, COLUMN_SPARE_BYTES, "N", "each of three spare buffers (4M)"),
        column_option(values, COLUMN_BCAST_FLAT_RANKS, "N", "most ranks of a flat bcast (3)"),
        column_option(values, COLUMN_REDUCE_FLAT_RANKS, "N", "most ranks of a flat reduction (4)"),
        column_option(values, COLUMN_REDUCE_FLAT_BYTES, "N", "or most bytes of one (32K)"),
        column_option(values, COLUMN_GATHER_FAN_IN, "N", "writers at once in a large gather (2)"),
        column_option(values, COLUMN_GATHER_FAN_IN_BYTES, "N", "above which it is large (32K)"),
        text_option("time-column", "NAME", "the column of a table that has the times",
                    &values->time_column),
        text_option("time-unit", "UNIT", "of times that name none: ns, us, ms, s or cycles",
                    &values->time_unit),
        choice_option("decimal-mark", "for numbers such as 1,234 (auto)", &values->decimal_mark,
                      MARKS),
        NETWORK_OPTIONS(&values->network),
        with_letter('j', number_option("jobs", "threads to use (one for each core)", &values->jobs,
                                       1, 4096)),
        flag_option("json", "report as JSON", &values->json),
        {0},
    };

    return options_parse(&(struct command_line){USAGE, EXAMPLES, options, &operand}, argc, argv);
}

void calibrate_values_destroy(struct calibrate_values *values)
{
    for (enum column column = 0; column < OPTION_COLUMN_COUNT; column++) {
        free(values->columns[column].words);
    }
    free(values->files.words);
    free(values->fixed.words);
    free(values->freed.words);
    network_values_destroy(&values->network);
}
