/* The report of `cclosim explain` on logs, and what `cclosim import` shares with it. */
#ifndef SIM_CLI_EXPLAIN_LOGS_H
#define SIM_CLI_EXPLAIN_LOGS_H

#include "sim/cli/json.h"
#include "sim/explain/diagnosis.h"

void diagnosis_print_text(const struct diagnosis *diagnosis);
void diagnosis_print_json(const struct diagnosis *diagnosis);

/* The keys `assumptions`, `gaps` and `contradictions`. */
void json_log_notes(yajl_gen json, const struct logs *logs);

/* The chain of events is of the first run that fails, and of the one before it. */
static inline bool is_in_chain(const struct diagnosis *diagnosis, const struct episode *episode)
{
    const uint32_t failing = run_number(&diagnosis->staging, diagnosis->failing_run);

    return diagnosis->is_reproduced &&
           diagnosis->failing_run < diagnosis->staging.scenario.run_count &&
           (episode->run == failing || episode->run + 1 == failing);
}

#endif
