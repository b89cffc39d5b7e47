#include "sim/cli/capture/input.h"

#include "sim/cli/options/options.h"

bool cli_open_capture(struct survey *survey, const char *path)
{
    struct error error;
    const bool is_open = survey_open(survey, path, &error);

    if (!is_open) {
        cli_say("%s", error.text);
    }
    return is_open;
}

struct trace_reader *cli_open_trace_instead(const char *given_path)
{
    const char *const path = strcmp(given_path, "-") == 0 ? "/dev/stdin" : given_path;
    const char *const compressor = compressor_of_file(path);
    struct error error;

    if (compressor) {
        cli_say("%s is compressed with %s: unpack it first, or pipe `%s -dc` into this command "
                "and name the file -",
                path, compressor, compressor);
        return NULL;
    }
    struct trace_reader *const reader = trace_reader_open(path, &error);

    if (!reader) {
        const bool is_neither = strstr(error.text, "is not a trace") != NULL;

        cli_say("%s%s", error.text, is_neither ? "; nor is it a pcap or pcapng capture" : "");
    }
    return reader;
}

enum exit_status cli_close_capture(struct survey *survey, enum exit_status status)
{
    struct error note;
    const enum trace_ending ending = capture_file_ending(survey->file, &note);

    if (ending == TRACE_CUT_OFF || ending == TRACE_DAMAGED) {
        cli_flush(); /* so that a terminal shows the note last */
        cli_say("%s", note.text);
    }
    survey_close(survey);
    return ending == TRACE_DAMAGED ? EXIT_USAGE : status;
}

bool cli_lacks_options(int argc, char **argv, const char *const *names, const char *why)
{
    for (; *names; names++) {
        if (options_give(argc, argv, *names)) {
            cli_say("--%s %s", *names, why);
            return false;
        }
    }
    return true;
}
