/* The report of `cclosim explain` on logs, and what `cclosim import` shares with it. */
#ifndef SIM_CLI_EXPLAIN_LOGS_H
#define SIM_CLI_EXPLAIN_LOGS_H

#include "sim/cli/explain/blame.h"
#include "sim/explain/diagnosis.h"

void diagnosis_print_text(const struct diagnosis *diagnosis);
void diagnosis_print_json(const struct diagnosis *diagnosis);

static inline struct remarks log_remarks(const struct logs *logs)
{
    return (struct remarks){&logs->assumptions, &logs->gaps, &logs->contradictions};
}

#endif
