#include "traces/fates.h"

#include <stdlib.h>
#include <string.h>

#include "core/array.h"
#include "core/util.h"
#include "traces/state.h"

struct call_in_run {
    event_id id; /* 0 if none is under way */
    uint64_t run;
};

struct rank_calls {
    uint64_t run;
    struct call_in_run calls[TRACE_CONTROLLERS];
};

struct fates {
    bool is_served;
    bool hides_codes;           /* no program can see them */
    ARRAY_OF(struct fate) runs; /* by number */
    uint32_t rank_count;
    struct rank_calls ranks[];
};

bool trace_is_served(const struct trace_header *header)
{
    return strstr(header->settings, "hosts=socket") != NULL;
}

struct fates *fates_create(const struct trace_header *header)
{
    struct fates *const fates = calloc(1, sizeof *fates + header->ranks * sizeof fates->ranks[0]);

    if (fates) {
        fates->is_served = trace_is_served(header);
        fates->hides_codes = strstr(header->settings, "return-code-ignored") != NULL;
        fates->rank_count = header->ranks;
    }
    return fates;
}

void fates_destroy(struct fates *fates)
{
    if (fates) {
        free(fates->runs.items);
        free(fates);
    }
}

static int compare_run(const void *run, const void *fate)
{
    const uint64_t a = *(const uint64_t *)run;
    const uint64_t b = ((const struct fate *)fate)->run;

    return (a > b) - (a < b);
}

static struct fate *find_run(const struct fates *fates, uint64_t run)
{
    if (fates->runs.count == 0) {
        return NULL;
    }
    return bsearch(&run, fates->runs.items, fates->runs.count, sizeof(struct fate), compare_run);
}

static uint64_t latest_run(const struct fates *fates)
{
    return fates->runs.count > 0 ? fates->runs.items[fates->runs.count - 1].run : 0;
}

static void blame(struct fates *fates, const struct call_in_run *call, enum trace_status status,
                  const struct trace_event *event)
{
    struct fate *const fate = call->id ? find_run(fates, call->run) : NULL;

    if (fate && fate->status != status && fate->status != TRACE_STATUS_HANG) {
        *fate = (struct fate){fate->run, fate->start, event->id, call->id, status};
    }
}

static void give_up(struct fates *fates, uint32_t rank, enum trace_status status,
                    const struct trace_event *event)
{
    for (uint32_t controller = 0; controller < TRACE_CONTROLLERS; controller++) {
        blame(fates, &fates->ranks[rank].calls[controller], status, event);
    }
}

/* The calls still under way have hung if nothing moves, and have failed if the cards have halted.
 */
static void see_last_verdict(struct fates *fates, const struct trace_event *event)
{
    for (uint32_t rank = 0; rank < fates->rank_count; rank++) {
        if (!event->verdict.is_moving) {
            give_up(fates, rank, TRACE_STATUS_HANG, event);
        } else if (event->verdict.status == TRACE_STATUS_ERROR) {
            give_up(fates, rank, TRACE_STATUS_ERROR, event);
        }
    }
}

static void see_served(struct fates *fates, const struct trace_event *event)
{
    if (event->kind == TRACE_CALL && event->call.controller < TRACE_CONTROLLERS) {
        struct rank_calls *const rank = &fates->ranks[event->rank];

        rank->calls[event->call.controller] = (struct call_in_run){event->id, rank->run};
    } else if (event->kind == TRACE_CALL_END && event->call_end.controller < TRACE_CONTROLLERS) {
        struct call_in_run *const call =
            &fates->ranks[event->rank].calls[event->call_end.controller];

        if (event->call_end.return_code != 0 && !fates->hides_codes) {
            blame(fates, call, TRACE_STATUS_ERROR, event);
        }
        call->id = 0;
    } else if (event->kind == TRACE_FAIL_CALLS) {
        give_up(fates, event->rank, TRACE_STATUS_HANG, event);
    } else if (event->kind == TRACE_VERDICT) {
        see_last_verdict(fates, event);
    }
}

bool fates_see(struct fates *fates, const struct trace_event *event)
{
    if (event->kind == TRACE_PROGRAM) {
        fates->ranks[event->rank].run = event->program.run;
        return event->program.run <= latest_run(fates) ||
               ARRAY_ADD(&fates->runs,
                         (struct fate){.run = event->program.run, .start = event->id});
    }
    if (fates->is_served) {
        see_served(fates, event);
    } else if (event->kind == TRACE_VERDICT && fates->runs.count > 0) {
        struct fate *const fate = &fates->runs.items[fates->runs.count - 1];

        fate->decided = event->id;
        fate->status = (enum trace_status)min64(event->verdict.status, TRACE_STATUS_ERROR);
    }
    return true;
}

const struct fate *fates_of(const struct fates *fates, uint64_t run)
{
    const struct fate *const fate = find_run(fates, run);

    return fate && fate->decided ? fate : NULL;
}

const struct fate *fates_first(const struct fates *fates, enum trace_status status)
{
    for (size_t index = 0; index < fates->runs.count; index++) {
        if (fates->runs.items[index].decided && fates->runs.items[index].status == status) {
            return &fates->runs.items[index];
        }
    }
    return NULL;
}
