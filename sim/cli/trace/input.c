#include "sim/cli/trace/input.h"

#include <inttypes.h>
#include <stdio.h>

#include "net/capture/file.h"

bool cli_refuses_captures(const char *const *paths, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (is_capture_file(paths[index])) {
            cli_say("%s is a packet capture, which only `show` and `diff` read", paths[index]);
            return true;
        }
    }
    return false;
}

struct trace_reader *cli_open_trace(const char *path)
{
    struct error error;

    if (cli_refuses_captures(&path, 1)) {
        return NULL;
    }
    struct trace_reader *const reader = trace_reader_open(path, &error);

    if (!reader) {
        cli_say("%s", error.text);
    }
    return reader;
}

bool cli_trace_is_complete(struct trace_reader *reader)
{
    struct error note;

    trace_reader_skip_rest(reader);
    return trace_reader_ending(reader, &note) == TRACE_WHOLE;
}

void cli_read_rest(struct trace_reader *reader)
{
    while (trace_reader_next(reader)) {
    }
}

enum exit_status cli_close_trace(struct trace_reader *reader, enum exit_status status)
{
    struct error note;

    trace_reader_skip_rest(reader);
    const enum trace_ending ending = trace_reader_ending(reader, &note);

    if (ending != TRACE_WHOLE) {
        cli_flush(); /* so that a terminal shows the note last */
        cli_say("%s", note.text);
    }
    trace_reader_close(reader);
    return ending == TRACE_DAMAGED ? EXIT_USAGE : status;
}

picoseconds end_of_cycle(const struct trace_header *header, cycle number)
{
    return number < NEVER / header->clock_period ? (number + 1) * header->clock_period - 1 : NEVER;
}

bool cli_check_rank(const struct trace_header *header, uint64_t rank)
{
    if (rank >= header->ranks) {
        cli_say("--rank %" PRIu64 " is not among the trace's ranks, 0 to %u", rank,
                header->ranks - 1);
    }
    return rank < header->ranks;
}
