#include "sim/cli/explain_trace.h"

#include "sim/cli/explain_trace_report.h"
#include "sim/cli/options.h"
#include "sim/cli/trace_input.h"

static const char USAGE[] =
    "usage: cclosim explain FILE.trace [OPTIONS]\n"
    "\n"
    "Follows the first wrong element of a trace back to the first bad move, or says why a run\n"
    "hung. With --rank, --call or --element it follows any element of a result, wrong or not.\n"
    "The exit status is 1 if something is wrong that it cannot explain.\n";

static const char EXAMPLES[] = "  cclosim explain run.trace\n"
                               "  cclosim explain run.trace --run 2 --rank 1 --element 7 --json\n";

static enum exit_status explain(struct trace_reader *reader, const char *path,
                                const struct origin_choice *choice, bool json)
{
    const struct trace_header *const header = trace_reader_header(reader);
    struct origin origin;
    struct error error;
    enum exit_status status = EXIT_USAGE;

    if (choice->rank != UNCHOSEN && !cli_check_rank(header, choice->rank)) {
        return EXIT_USAGE;
    }
    cli_read_rest(reader);
    if (origin_find(path, header, choice, &origin, &error)) {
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

enum exit_status explain_trace_command(int argc, char **argv)
{
    const char *path = NULL;
    struct origin_choice choice = {UNCHOSEN, UNCHOSEN, UNCHOSEN, UNCHOSEN};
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
        flag_option("json", "report as JSON", &json),
        {0},
    };
    const enum parse_result parsed =
        options_parse(&(struct command_line){USAGE, EXAMPLES, options, &operand}, argc, argv);

    if (parsed != PARSED) {
        return parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;
    }
    struct trace_reader *const reader = cli_open_trace(path);

    return reader ? cli_close_trace(reader, explain(reader, path, &choice, json)) : EXIT_USAGE;
}
