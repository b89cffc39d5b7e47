/* Reads a trace file from start to end, in bounded memory. It trusts nothing in the file. */
#ifndef TRACES_READER_H
#define TRACES_READER_H

#include "core/error.h"
#include "traces/event.h"
#include "traces/header.h"

enum trace_ending {
    TRACE_GOES_ON,
    TRACE_WHOLE,
    TRACE_CUT_OFF, /* by a kill or a full disk; all its whole blocks have been read */
    TRACE_DAMAGED, /* the blocks before the damage have been read */
};

struct trace_reader;

/* Whether the file starts as a trace does. */
bool is_trace_file(const char *path);

/* Returns NULL on failure. */
struct trace_reader *trace_reader_open(const char *path, struct error *error);
void trace_reader_close(struct trace_reader *reader);

const struct trace_header *trace_reader_header(const struct trace_reader *reader);

/*
 * The next event, which lasts until the next call, or NULL at the end. Its kind is known, its rank
 * is in the cluster (or NO_RANK, for just the kinds that have none), its cause is an earlier event
 * or 0, and its time does not go back. Its fields may hold anything.
 */
const struct trace_event *trace_reader_next(struct trace_reader *reader);

/* Unless the trace is whole or goes on, `note` names the file, and says what is lost and why. */
enum trace_ending trace_reader_ending(const struct trace_reader *reader, struct error *note);

#endif
