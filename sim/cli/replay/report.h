/* The report of `cclosim replay`. docs/replay.md lists the keys of its JSON. */
#ifndef SIM_CLI_REPLAY_REPORT_H
#define SIM_CLI_REPLAY_REPORT_H

#include "sim/counters/tally.h"
#include "sim/replay/replay.h"

struct replay_report {
    const struct replay_plan *plan;
    const struct replay_outcome *outcome;
    bool is_complete; /* the trace is neither cut off nor damaged */
    bool is_damaged;
    const struct tally *tally; /* of all runs, or NULL without --counters */
};

/* Whether an exact replay matches, or all runs of a changed one are right, with no halt. */
bool replay_is_ok(const struct replay_report *report);

static inline bool replay_has_halted(const struct replay_outcome *outcome,
                                     const struct replayed_run *run)
{
    return outcome->is_halted && run == &outcome->runs.items[outcome->runs.count - 1];
}

struct error replay_describe_reply(const struct changed_reply *reply);

void replay_print_text(const struct replay_report *report);
void replay_print_json(const struct replay_report *report);

#endif
