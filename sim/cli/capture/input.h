/* What the commands that read a capture share. */
#ifndef SIM_CLI_CAPTURE_INPUT_H
#define SIM_CLI_CAPTURE_INPUT_H

#include "sim/capture/survey.h"
#include "sim/cli/cli.h"

/* These two say why they fail, which calls for EXIT_USAGE. */
bool cli_open_capture(struct survey *survey, const char *path);

/* For a file that could have been a capture, and is none. "-" is standard input. */
struct trace_reader *cli_open_trace_instead(const char *path);

/* Says if it is cut off or damaged. Returns `status`, or EXIT_USAGE if it is damaged. */
enum exit_status cli_close_capture(struct survey *survey, enum exit_status status);

/* Whether the command line has none of the options, which end in NULL. If it has, it says `why`. */
bool cli_lacks_options(int argc, char **argv, const char *const *names, const char *why);

#endif
