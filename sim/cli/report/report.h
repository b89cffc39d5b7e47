/* The report of `cclosim run`, for people, as JSON or as JUnit's XML. */
#ifndef SIM_CLI_REPORT_REPORT_H
#define SIM_CLI_REPORT_REPORT_H

#include "sim/cli/run/plan.h"
#include "sim/counters/tally.h"
#include "sim/perf/critical_path.h"

struct report {
    const struct run_plan *plan;
    const struct cluster *cluster;
    const struct outcome *runs;
    const struct tally *tallies;       /* for each run, or NULL without --counters */
    const double *seconds;             /* that each run took, by the wall clock */
    uint32_t run_count;                /* fewer than planned after a halt, or without memory */
    const struct critical_path *paths; /* for each run, or NULL without --critical-path */
};

/* Whether the run went well or as its scenario expects, and met nothing that it was to fail on. */
bool report_run_is_ok(const struct report *report, uint32_t run);

bool report_is_ok(const struct report *report);

/* What a run is called, up to the name that a scenario may give it. */
struct error report_heading(const struct run_plan *plan, uint32_t run);

void report_print_text(const struct report *report);
void report_print_json(const struct report *report);
bool report_write_junit(const struct report *report, const char *path, struct error *error);

/* Writes to stderr what went wrong, what the monitors saw, and what real cards would get wrong. */
void report_say_faults(const struct report *report);

/* The same, for one run. */
void report_write_faults(FILE *out, const struct report *report, uint32_t run);

#endif
