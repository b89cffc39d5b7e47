/* What the commands that read a trace share. */
#ifndef SIM_CLI_TRACE_INPUT_H
#define SIM_CLI_TRACE_INPUT_H

#include "sim/cli/cli.h"
#include "sim/ranges.h"
#include "traces/reader.h"

/* For commands that read no captures. If one of the files is one, it says so. */
bool cli_refuses_captures(const char *const *paths, size_t count);

/* If it cannot, it says why and returns NULL, which calls for EXIT_USAGE. */
struct trace_reader *cli_open_trace(const char *path);

/* For the JSON key `complete`. It checks any blocks that have not been read, and so ends reading.
 */
bool cli_trace_is_complete(struct trace_reader *reader);

/*
 * Decodes every event. For a command whose work is done by other readers of the file: checksums
 * alone would not show it an event that is not valid.
 */
void cli_read_rest(struct trace_reader *reader);

/* Says if the trace is cut off or damaged. Returns `status`, or EXIT_USAGE if it is damaged. */
enum exit_status cli_close_trace(struct trace_reader *reader, enum exit_status status);

/* The last picosecond of a cycle, or NEVER if there is none. */
picoseconds end_of_cycle(const struct trace_header *header, cycle number);

/* Whether the trace has this rank. If not, it says so. */
bool cli_check_rank(const struct trace_header *header, uint64_t rank);

#endif
