#include "traces/state_at.h"

picoseconds trace_state_at(struct trace_reader *reader, picoseconds time, uint64_t run,
                           struct trace_state *state)
{
    bool has_stopped[MAX_RANKS] = {false};
    uint32_t going = state->only_rank == NO_RANK ? state->rank_count : 1;
    const struct trace_event *event = NULL;

    trace_reader_skip(reader, time, run, state);
    picoseconds reached = trace_reader_extent(reader).time;

    while ((event = trace_reader_next(reader)) && event->time <= time) {
        if (trace_state_keeps(state, event->rank) && !has_stopped[event->rank]) {
            if (event->kind != TRACE_PROGRAM || event->program.run <= run) {
                trace_state_apply(state, event);
            } else if (--going > 0) {
                has_stopped[event->rank] = true;
            } else {
                break;
            }
        }
        reached = event->time;
    }
    return reached;
}
