#include "sim/cli/explain/trace.h"

#include "sim/cli/explain/trace_report.h"
#include "sim/cli/options/engine.h"
#include "sim/cli/options/options.h"
#include "sim/cli/trace/input.h"
#include "sim/firmware/record.h"

static const char USAGE[] =
    "usage: cclosim explain FILE.trace [OPTIONS]\n"
    "\n"
    "Follows the first wrong element of a trace back to the first bad move, or says why a run\n"
    "hung. With --rank, --call or --element it follows any element of a result, wrong or not.\n"
    "The exit status is 1 if something is wrong that it cannot explain.\n";

static const char EXAMPLES[] = "  cclosim explain run.trace\n"
                               "  cclosim explain run.trace --run 2 --rank 1 --element 7 --json\n";

static enum exit_status explain(struct trace_reader *reader, const char *path,
                                const struct engines *engines, const struct origin_choice *choice,
                                bool json)
{
    const struct trace_header *const header = trace_reader_header(reader);
    struct origin origin;
    struct error error;
    enum exit_status status = EXIT_USAGE;

    if (choice->rank != UNCHOSEN && !cli_check_rank(header, choice->rank)) {
        return EXIT_USAGE;
    }
    cli_read_rest(reader);
    if (origin_find(path, header, engines, choice, &origin, &error)) {
        if (json) {
            origin_print_json(&origin, header, cli_trace_is_complete(reader));
        } else {
            origin_print_text(&origin, header);
        }
        status = origin_is_wrong(&origin) && !origin_is_explained(&origin) ? EXIT_FAILED : EXIT_OK;
    } else {
        cli_say("%s: %s", path, error.text);
    }
    origin_destroy(&origin);
    return status;
}

static enum exit_status open_and_explain(const char *path, struct engine_values *values,
                                         const struct origin_choice *choice, bool json)
{
    struct trace_reader *const reader = cli_open_trace(path);
    struct engines *engines = NULL;
    struct error error;

    if (!reader) {
        return EXIT_USAGE;
    }
    const struct trace_header *const header = trace_reader_header(reader);

    if (values->firmwares.count > 0 && header->ranks >= 1 && header->ranks <= MAX_RANKS) {
        values->patience = firmware_record_patience(header);
        values->no_interlock = firmware_record_lacks_interlock(header);
        engines = engine_options_open(values, header->ranks, NULL, &error);
        if (!engines) {
            cli_say("%s", error.text);
            return cli_close_trace(reader, EXIT_USAGE);
        }
    }
    return cli_close_engines(engines,
                             cli_close_trace(reader, explain(reader, path, engines, choice, json)));
}

enum exit_status explain_trace_command(int argc, char **argv)
{
    const char *path = NULL;
    struct origin_choice choice = {UNCHOSEN, UNCHOSEN, UNCHOSEN, UNCHOSEN};
    struct engine_values engines = {0};
    uint64_t json = 0;
    const struct option_spec operand =
        text_option("FILE", "FILE", "a trace, as --trace writes it", &path);
    const struct option_spec options[] = {
        number_option("run", "only this run, counted from 1", &choice.run, 1, UINT32_MAX),
        number_option("rank", "whose result to follow", &choice.rank, 0, UINT32_MAX),
        number_option("call", "the call's number on that rank, as `show` gives it", &choice.call, 1,
                      UNCHOSEN - 1),
        number_option("element", "its index in the result (the first wrong one, or 0)",
                      &choice.element, 0, UNCHOSEN - 1),
        words_option("firmware", "FILE[:RANKS]", "the trace's own, for where a replay is needed",
                     &engines.firmwares),
        flag_option("json", "report as JSON", &json),
        {0},
    };
    const enum parse_result parsed =
        options_parse(&(struct command_line){USAGE, EXAMPLES, options, &operand}, argc, argv);
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;

    if (parsed == PARSED) {
        status = open_and_explain(path, &engines, &choice, json);
    }
    engine_values_destroy(&engines);
    return status;
}
