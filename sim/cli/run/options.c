#include "sim/cli/run/options.h"

#include <stdlib.h>

#include "sim/scenario/scenario.h"

static const char USAGE[] =
    "usage: cclosim run OP [OPTIONS]\n"
    "       cclosim run SCENARIO.yaml [OPTIONS]\n"
    "\n"
    "Simulates one call on every rank, or a scenario, and checks each element of the results.\n"
    "OP is nop, copy, combine, sendrecv (from rank 0 to the last), bcast, scatter, gather,\n"
    "reduce, allgather, allreduce, reduce_scatter, barrier or alltoall.\n"
    "Numbers may end in K, M or G, as powers of 1024.\n";

static const char EXAMPLES[] =
    "  cclosim run allreduce --ranks 8 --count 256K\n"
    "  cclosim run bcast --ranks 5 --root 2 --wire-dtype float16 --traffic\n"
    "  cclosim run allreduce --ranks 256 --count 256K --rx-buffer-bytes 1M --json\n"
    "  cclosim run reduce_scatter --func max --input table.csv --output result.csv\n"
    "  cclosim run alltoall --ranks 16 --topology fat-tree --loss 1% --seed 7\n"
    "  cclosim run sendrecv --roce coyote-v1 --fault 'drop ack from=1 nth=2'\n"
    "  cclosim run bcast --ranks 4 --pcap run.pcap --pcap-links r3\n"
    "  cclosim run alltoall --ranks 16 --count 64K --topology leaf-spine --counters --plot "
    "run.png\n"
    "  cclosim run allreduce --algorithm examples/algorithms/ring-allreduce.xml --count 1M\n"
    "  cclosim run allreduce --ranks 8 --count 64K --critical-path\n"
    "  cclosim run examples/second-run.yaml --trace run.trace\n"
    "  cclosim run examples/tour.yaml --fail-on-findings --junit tour.xml\n"
    "  cclosim run allreduce --ranks 64 --engine rtl:5 --wave rank5.fst\n"
    "  cclosim run reduce --engine lockstep --plugin ./my_reducer.so\n";

/* What a scenario says for itself. */
static const char *const OPTIONS_OF_ONE_OPERATION[] = {
    "ranks",
    "root",
    "count",
    "func",
    "dtype",
    "wire-dtype",
    "placement",
    "rx-buffers",
    "rx-buffer-bytes",
    "max-eager-bytes",
    "max-segment-bytes",
    "spare-bytes",
    THRESHOLD_OPTION_NAMES,
    "input",
    "output",
    "output-rank",
};

bool run_values_give(const struct run_values *values, const char *option)
{
    return options_give(values->argc, values->argv, option);
}

/* Without `error` it prints any, and has a help. */
static enum parse_result read_values(struct run_values *values, struct error *error)
{
    struct option_spec operand = text_option("OP", "", "", &values->subject);
    const struct option_spec options[] = {
        number_option("ranks", "how many cards (2, or those of an algorithm or a topology's file)",
                      &values->ranks, 1, MAX_RANKS),
        number_option("root", "the root, where the operation has one (0)", &values->root, 0,
                      UINT32_MAX),
        number_option("count", "elements, per rank where each has a block (1K)", &values->count, 0,
                      UINT32_MAX),
        choice_option("func", "the reduction (sum)", &values->function, function_names),
        choice_option("dtype", "the type of the elements (float32)", &values->type, type_names),
        choice_option("wire-dtype", "the type on the wire; float16 compresses float32",
                      &values->wire_type, type_names),
        choice_option("placement", "where buffers are; mixed has even ranks' in the host (card)",
                      &values->placement, placement_names),
        algorithm_option(&values->algorithm),
        number_option("rx-buffers", "rx buffers on each card (16)", &values->rx_buffers, 1,
                      CCLO_MAX_RX_BUFFERS),
        number_option("rx-buffer-bytes", "the size of each (1K, or the eager limit if less)",
                      &values->rx_buffer_bytes, CCLO_MIN_BUFFER_BYTES, GIB),
        number_option("max-eager-bytes", "larger calls use rendezvous (the rx buffer size)",
                      &values->max_eager_bytes, CCLO_MIN_BUFFER_BYTES, UINT32_MAX - 1),
        number_option("max-segment-bytes", "the largest eager message (the rx buffer size)",
                      &values->max_segment_bytes, CCLO_MIN_BUFFER_BYTES, UINT32_MAX),
        number_option("spare-bytes", "each of three spare buffers (4M, or twice the eager limit)",
                      &values->spare_bytes, 1, UINT32_MAX),
        THRESHOLD_OPTIONS(&values->thresholds),
        words_option("input", "FILE", "a table of numbers: once for all ranks, or once for each",
                     &values->inputs),
        text_option("output", "FILE", "write one rank's result as CSV", &values->output),
        number_option("output-rank", "whose result that is (the first that has one)",
                      &values->output_rank, 0, MAX_RANKS - 1),
        number_option("runs", "run the whole program this often on the same cards (1)",
                      &values->runs, 1, MOST_RUNS),
        number_option("seed", "picks the inputs, and the network's faults (1)", &values->seed, 0,
                      UINT64_MAX),
        revision_option(&values->errata),
        enact_option(&values->errata),
        ignore_errata_option(&values->errata),
        fail_on_errata_option(&values->errata),
        fail_on_findings_option(&values->errata),
        NETWORK_OPTIONS(&values->network),
        ENGINE_OPTIONS(&values->engines),
        flag_option("no-payload", "skip the bytes and their check, and keep the timing",
                    &values->no_payload),
        text_option("trace", "FILE", "record every event", &values->trace),
        CAPTURE_OPTIONS(&values->watch),
        COUNTER_OPTIONS(&values->watch),
        flag_option("critical-path", "report where the time goes, and what halving it gains",
                    &values->critical_path),
        flag_option("traffic", "report every message, and the sequence numbers", &values->traffic),
        flag_option("json", "report as JSON", &values->json),
        text_option("junit", "FILE", "also report as JUnit XML, with a test case for each run",
                    &values->junit),
        {0},
    };
    const struct command_line line = {USAGE, EXAMPLES, options, &operand};

    operand.choices = operation_names;
    if (!error) {
        return options_parse(&line, values->argc, values->argv);
    }
    return options_read(&line, values->argc, values->argv, error) ? PARSED : PARSE_FAILED;
}

static struct run_values usual_values(int argc, char **argv)
{
    return (struct run_values){
        .argc = argc,
        .argv = argv,
        .ranks = 2,
        .count = KIB,
        .type = CCLO_FLOAT32,
        .wire_type = NOT_GIVEN,
        .runs = 1,
        .seed = 1,
    };
}

enum parse_result run_values_parse(int argc, char **argv, struct run_values *values)
{
    *values = usual_values(argc, argv);
    return read_values(values, NULL);
}

bool run_values_read(int argc, char **argv, struct run_values *values, struct error *error)
{
    *values = usual_values(argc, argv);
    return read_values(values, error) == PARSED;
}

bool run_values_suit_scenario(const struct run_values *values, struct error *error)
{
    for (size_t index = 0; index < ARRAY_LENGTH(OPTIONS_OF_ONE_OPERATION); index++) {
        if (run_values_give(values, OPTIONS_OF_ONE_OPERATION[index])) {
            return FAIL(error, "--%s goes with an operation; a scenario says such things itself",
                        OPTIONS_OF_ONE_OPERATION[index]);
        }
    }
    return true;
}

void run_values_destroy(struct run_values *values)
{
    free(values->inputs.words);
    network_values_destroy(&values->network);
    engine_values_destroy(&values->engines);
}
