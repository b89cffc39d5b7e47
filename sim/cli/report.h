/* The report of `cclosim run`, for people or as JSON. */
#ifndef SIM_CLI_REPORT_H
#define SIM_CLI_REPORT_H

#include "sim/run/job.h"
#include "sim/run/outcome.h"

struct report {
    const struct job *job;
    const struct outcome *runs;
    uint32_t run_count;
    bool has_payload;
    const char *hang; /* the explanation, if the last run hung */
};

bool report_is_ok(const struct report *report);
void report_print_text(const struct report *report);
void report_print_json(const struct report *report);

#endif
