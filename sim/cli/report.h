/* The report of `cclosim run`, for people or as JSON. */
#ifndef SIM_CLI_REPORT_H
#define SIM_CLI_REPORT_H

#include "sim/cli/run_options.h"
#include "sim/counters/tally.h"

struct report {
    const struct run_plan *plan;
    const struct outcome *runs;
    const struct tally *tallies; /* for each run, or NULL without --counters */
    uint32_t run_count;          /* fewer than planned after a halt */
};

/* Whether the run went well or as its scenario expects, and met nothing that it was to fail on. */
bool report_run_is_ok(const struct report *report, uint32_t run);

bool report_is_ok(const struct report *report);

void report_print_text(const struct report *report);
void report_print_json(const struct report *report);

/* Writes to stderr what went wrong, what the monitors saw, and what real cards would get wrong. */
void report_say_faults(const struct report *report);

#endif
