/* `cclosim diff` */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "sim/cli/capture/diff.h"
#include "sim/cli/capture/input.h"
#include "sim/cli/options/options.h"
#include "sim/cli/trace/diff_report.h"
#include "sim/cli/trace/input.h"

struct diff_options {
    struct word_list paths;
    const char *runs;
    struct capture_diff_options capture;
    uint64_t json;
};

static enum parse_result parse(int argc, char **argv, struct diff_options *values)
{
    const struct option_spec operand =
        words_option("FILE", "FILE", "a trace, or a pcap or pcapng capture", &values->paths);
    const struct option_spec options[] = {
        text_option("runs", "N,M", "the runs to compare (1,2 of one trace; all of two)",
                    &values->runs),
        number_option("run", "with a capture: only this run of the trace (all)",
                      &values->capture.run, 1, UINT32_MAX),
        words_option("host", "IP=RANK,...", "with a capture: which host is which rank",
                     &values->capture.hosts),
        flag_option("all-pairs", "with a capture: a pair of ranks that it lacks is a difference",
                    &values->capture.all_pairs),
        flag_option("json", "write JSON", &values->json),
        {0},
    };
    const struct command_line line = {
        .usage = "usage: cclosim diff FILE [FILE] [OPTIONS]\n\n"
                 "Compares two traces, or two runs of one, leaving aside times and addresses.\n"
                 "Or compares the messages in a capture with those of a trace or another capture.\n"
                 "It exits with 1 if a difference matters.\n",
        .examples = "  cclosim diff run.trace\n"
                    "  cclosim diff run.trace --runs 1,3\n"
                    "  cclosim diff good.trace bad.trace --json\n"
                    "  cclosim diff card0.pcap run.trace\n"
                    "  cclosim diff card0.pcap run.trace --run 2 --host 10.1.0.5=0,10.1.0.6=1\n",
        .options = options,
        .operand = &operand,
    };

    return options_parse(&line, argc, argv);
}

static bool parse_runs(const char *text, struct diff_input inputs[DIFF_SIDES])
{
    const char *const comma = strchr(text, ',');
    struct short_text first = {""};

    if (comma) {
        snprintf(first.text, sizeof first.text, "%.*s", (int)(comma - text), text);
    }
    if (!comma || !parse_size(first.text, &inputs[0].run) ||
        !parse_size(comma + 1, &inputs[1].run) || inputs[0].run == 0 || inputs[1].run == 0) {
        cli_say("--runs takes two runs, counted from 1, such as 1,3, not '%s'", text);
        return false;
    }
    return true;
}

static bool choose_inputs(const struct diff_options *options, struct diff_input inputs[DIFF_SIDES])
{
    const size_t count = options->paths.count;

    if (count == 0 || count > DIFF_SIDES) {
        cli_say("diff takes one trace or two, not %zu", count);
        return false;
    }
    inputs[0] = (struct diff_input){options->paths.words[0], count == 1 ? 1 : 0};
    inputs[1] = (struct diff_input){options->paths.words[count - 1], count == 1 ? 2 : 0};
    return !options->runs || parse_runs(options->runs, inputs);
}

static bool can_compare(const struct diff_input *input, struct trace_reader *reader)
{
    if (!is_trace_file(input->path)) {
        cli_say("%s is not a regular file, and diff must read it twice", input->path);
        return false;
    }
    cli_read_rest(reader);
    const uint64_t runs = trace_reader_extent(reader).run;

    if (input->run > runs) {
        cli_say("%s has %" PRIu64 " run%s, so no run %" PRIu64
                "; give two traces, or choose with --runs",
                input->path, runs, plural(runs), input->run);
    }
    return input->run <= runs;
}

static enum exit_status compare(const struct diff_input inputs[DIFF_SIDES], struct trace_reader *a,
                                struct trace_reader *b, bool as_json)
{
    struct trace_diff diff;
    struct error error;
    enum exit_status status = EXIT_USAGE;

    if (!can_compare(&inputs[0], a) || !can_compare(&inputs[1], b)) {
        return status;
    }
    if (trace_diff(inputs, &diff, &error)) {
        status = trace_diff_matters(&diff) ? EXIT_FAILED : EXIT_OK;
        if (as_json) {
            print_diff_json(&diff, cli_trace_is_complete(a) && cli_trace_is_complete(b));
        } else {
            print_diff(inputs, &diff);
        }
    } else {
        cli_say("%s", error.text);
    }
    trace_diff_free(&diff);
    return status;
}

static enum exit_status open_and_compare(const struct diff_options *options)
{
    struct diff_input inputs[DIFF_SIDES];
    struct trace_reader *const a =
        choose_inputs(options, inputs) ? cli_open_trace_instead(inputs[0].path) : NULL;

    if (!a) {
        return EXIT_USAGE;
    }
    if (options->paths.count == 1) {
        return cli_close_trace(a, compare(inputs, a, a, options->json));
    }
    struct trace_reader *const b = cli_open_trace_instead(inputs[1].path);

    return cli_close_trace(a, b ? cli_close_trace(b, compare(inputs, a, b, options->json))
                                : EXIT_USAGE);
}

static bool has_capture(const struct word_list *paths)
{
    for (size_t index = 0; index < paths->count; index++) {
        if (is_capture_file(paths->words[index])) {
            return true;
        }
    }
    return false;
}

static enum exit_status diff(const struct diff_options *options, int argc, char **argv)
{
    static const char *const for_captures[] = {"run", "host", "all-pairs", NULL};

    if (!has_capture(&options->paths)) {
        return cli_lacks_options(argc, argv, for_captures,
                                 "is for captures; between traces, --runs chooses what to compare")
                   ? open_and_compare(options)
                   : EXIT_USAGE;
    }
    if (options->paths.count != DIFF_SIDES) {
        cli_say("diff compares a capture with one other file: a trace, or another capture");
        return EXIT_USAGE;
    }
    if (options->runs) {
        cli_say("a capture has no runs; --run N chooses one of the trace's");
        return EXIT_USAGE;
    }
    return diff_captures(options->paths.words, &options->capture, options->json);
}

enum exit_status diff_command(int argc, char **argv)
{
    struct diff_options options = {0};
    const enum parse_result parsed = parse(argc, argv, &options);
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;

    if (parsed == PARSED) {
        status = diff(&options, argc, argv);
    }
    free(options.paths.words);
    free(options.capture.hosts.words);
    return status;
}
