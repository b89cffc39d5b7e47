/* Reads a trace file from start to end, in bounded memory. It trusts nothing in the file. */
#ifndef TRACES_READER_H
#define TRACES_READER_H

#include "core/error.h"
#include "traces/event.h"
#include "traces/format.h"
#include "traces/header.h"
#include "traces/state.h"

enum trace_ending {
    TRACE_GOES_ON,
    TRACE_WHOLE,
    TRACE_CUT_OFF, /* by a kill or a full disk; all its whole blocks have been read */
    TRACE_DAMAGED, /* the blocks before the damage have been read */
};

struct trace_reader;

/* Whether the file starts as a trace does. A pipe is left unread, and counts as none. */
bool is_trace_file(const char *path);

/* Returns NULL on failure. */
struct trace_reader *trace_reader_open(const char *path, struct error *error);
void trace_reader_close(struct trace_reader *reader);

const struct trace_header *trace_reader_header(const struct trace_reader *reader);

/* The cycle that is under way at a time. */
static inline cycle trace_cycle(const struct trace_header *header, picoseconds time)
{
    return time / header->clock_period;
}

/*
 * The next event, which lasts until the next call, or NULL at the end. Its kind is known, its rank
 * is in the cluster (or NO_RANK, for just the kinds that have none), its cause is an earlier event
 * or 0, and its time does not go back. Its fields may hold anything.
 */
const struct trace_event *trace_reader_next(struct trace_reader *reader);

/*
 * Before the first event: goes to the latest snapshot by which no event is after `time` and no rank
 * has begun a run after `run`, and brings a new `state` to there, unless that is NULL. The blocks
 * on the way are checked but not decoded. In a pipe it does nothing.
 */
void trace_reader_skip(struct trace_reader *reader, picoseconds time, uint64_t run,
                       struct trace_state *state);

/* Checks the remaining blocks without decoding them, so that the ending is known. */
void trace_reader_skip_rest(struct trace_reader *reader);

/* Of the events that have been given or skipped. */
struct trace_extent trace_reader_extent(const struct trace_reader *reader);

/* Unless the trace is whole or goes on, `note` names the file, and says what is lost and why. */
enum trace_ending trace_reader_ending(const struct trace_reader *reader, struct error *note);

#endif
