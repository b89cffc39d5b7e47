#include "sim/origin/scan.h"

bool scan_trace(const char *path, event_id first, event_id last, scan_visitor *visit, void *context,
                struct error *error)
{
    struct trace_reader *const reader = trace_reader_open(path, error);

    if (!reader) {
        return false;
    }
    struct trace_state *const state = trace_state_create(trace_reader_header(reader));
    bool ok = state || FAIL(error, "out of memory");

    while (ok) {
        const struct trace_event *const event = trace_reader_next(reader);

        if (!event || event->id > last) {
            break;
        }
        trace_state_apply(state, event);
        if (state->out_of_memory) {
            ok = FAIL(error, "out of memory");
        } else if (event->id >= first) {
            ok = visit(context, event, state, error);
        }
    }
    trace_state_destroy(state);
    trace_reader_close(reader);
    return ok;
}
