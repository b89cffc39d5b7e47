/* The state at one point of a trace, found through its snapshots. */
#ifndef TRACES_STATE_AT_H
#define TRACES_STATE_AT_H

#include "traces/reader.h"

/*
 * Brings a new state up to and including `time`, from a reader that has given no event yet. Each
 * rank stops early where it begins a run after `run`. Returns the time of the last event before
 * all had stopped.
 */
picoseconds trace_state_at(struct trace_reader *reader, picoseconds time, uint64_t run,
                           struct trace_state *state);

#endif
