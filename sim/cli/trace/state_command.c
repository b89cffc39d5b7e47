/* `cclosim state` */
#include <inttypes.h>

#include "core/text.h"
#include "sim/cli/options/options.h"
#include "sim/cli/trace/input.h"
#include "sim/cli/trace/state_report.h"
#include "traces/state_at.h"

#define ANY_RUN UINT64_MAX

struct state_options {
    const char *path;
    uint64_t rank;
    cycle cycle;
    uint64_t run;
    uint64_t json;
};

static enum parse_result parse(int argc, char **argv, struct state_options *values)
{
    const char *cycle_text = NULL;
    const struct option_spec operand =
        text_option("FILE", "FILE", "a trace, as --trace writes it", &values->path);
    const struct option_spec options[] = {
        number_option("rank", "only this rank (all)", &values->rank, 0, MAX_RANKS - 1),
        text_option("cycle", "C", "after all events of this cycle (the last)", &cycle_text),
        number_option("run", "at the end of this run, counted from 1", &values->run, 1, UINT32_MAX),
        flag_option("json", "write JSON", &values->json),
        {0},
    };
    const struct command_line line = {
        .usage = "usage: cclosim state FILE [OPTIONS]\n\n"
                 "Gives the communicators and rx buffers at a point of a trace, as ACCL's driver\n"
                 "would dump them, with the firmware's limits and the calls under way.\n",
        .examples = "  cclosim state run.trace\n"
                    "  cclosim state run.trace --rank 1 --cycle 18204\n"
                    "  cclosim state run.trace --run 1 --json\n",
        .options = options,
        .operand = &operand,
    };
    const enum parse_result result = options_parse(&line, argc, argv);

    if (result != PARSED || !cycle_text) {
        return result;
    }
    if (!parse_cycle(cycle_text, &values->cycle)) {
        cli_say("--cycle takes one cycle, such as 18204 or 18,204, not '%s'", cycle_text);
        return PARSE_FAILED;
    }
    if (values->run != ANY_RUN) {
        cli_say("--cycle and --run each name a point in time: give only one");
        return PARSE_FAILED;
    }
    return PARSED;
}

static void print_text(const struct trace_header *header, const struct trace_state *state,
                       cycle now)
{
    const char *gap = "";

    for (uint32_t rank = 0; rank < state->rank_count; rank++) {
        if (trace_state_keeps(state, rank)) {
            fputs(gap, stdout);
            print_rank_state(header, state, rank, now);
            gap = "\n";
        }
    }
}

static void print_json(struct trace_reader *reader, const struct trace_state *state, cycle now)
{
    yajl_gen json = json_begin();

    json_number(json, "cycle", now);
    json_boolean(json, "complete", cli_trace_is_complete(reader));
    json_array(json, "ranks");
    for (uint32_t rank = 0; rank < state->rank_count; rank++) {
        if (trace_state_keeps(state, rank)) {
            json_rank_state(json, trace_reader_header(reader), state, rank);
        }
    }
    yajl_gen_array_close(json);
    json_end(json);
}

/* The cycle that was asked for, if the trace gets that far. */
static cycle cycle_to_name(const struct state_options *options, cycle reached, cycle last)
{
    if (options->cycle == NEVER) {
        return reached;
    }
    if (options->cycle > last) {
        cli_say("the trace ends at cycle %s, so this is the state then", grouped(last).text);
    }
    return min64(options->cycle, last);
}

static enum exit_status report(const struct state_options *options, struct trace_reader *reader,
                               struct trace_state *state)
{
    const struct trace_header *const header = trace_reader_header(reader);
    const picoseconds reached =
        trace_state_at(reader, end_of_cycle(header, options->cycle), options->run, state);

    trace_reader_skip_rest(reader);
    const struct trace_extent extent = trace_reader_extent(reader);

    if (state->out_of_memory) {
        cli_say("out of memory; with --rank it needs less");
        return EXIT_NO_ROOM;
    }
    if (options->run != ANY_RUN && options->run > extent.run) {
        cli_say("there is no run %" PRIu64 ": %s has %" PRIu64 " run%s", options->run,
                options->path, extent.run, plural(extent.run));
        return EXIT_USAGE;
    }
    const cycle now =
        cycle_to_name(options, trace_cycle(header, reached), trace_cycle(header, extent.time));

    if (options->json) {
        print_json(reader, state, now);
    } else {
        print_text(header, state, now);
    }
    return EXIT_OK;
}

static enum exit_status find_state(const struct state_options *options, struct trace_reader *reader)
{
    const struct trace_header *const header = trace_reader_header(reader);

    if (options->rank != NO_RANK && !cli_check_rank(header, options->rank)) {
        return EXIT_USAGE;
    }
    struct trace_state *const state = trace_state_create(header);

    if (!state) {
        cli_say("out of memory");
        return EXIT_NO_ROOM;
    }
    state->only_rank = (uint32_t)options->rank;
    const enum exit_status status = report(options, reader, state);

    trace_state_destroy(state);
    return status;
}

enum exit_status state_command(int argc, char **argv)
{
    struct state_options options = {.rank = NO_RANK, .cycle = NEVER, .run = ANY_RUN};
    const enum parse_result parsed = parse(argc, argv, &options);

    if (parsed != PARSED) {
        return parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;
    }
    struct trace_reader *const reader = cli_open_trace(options.path);

    return reader ? cli_close_trace(reader, find_state(&options, reader)) : EXIT_USAGE;
}
