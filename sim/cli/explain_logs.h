/* The report of `cclosim explain` on logs, and what `cclosim import` shares with it. */
#ifndef SIM_CLI_EXPLAIN_LOGS_H
#define SIM_CLI_EXPLAIN_LOGS_H

#include "sim/cli/json.h"
#include "sim/explain/diagnosis.h"

void diagnosis_print_text(const struct diagnosis *diagnosis);
void diagnosis_print_json(const struct diagnosis *diagnosis);

/* The keys `assumptions`, `gaps` and `contradictions`. */
void json_log_notes(yajl_gen json, const struct logs *logs);

/* A run of the scenario as people count it: the logged ones from 1, and one before them as 0. */
static inline uint32_t run_number(const struct diagnosis *diagnosis, uint32_t run)
{
    return run + 1 - diagnosis->staging.history.has_earlier_run;
}

/* The chain of events is of the first run that fails, and of the one before it. */
static inline bool is_in_chain(const struct diagnosis *diagnosis, const struct episode *episode)
{
    return diagnosis->is_reproduced &&
           diagnosis->failing_run < diagnosis->staging.scenario.run_count &&
           episode->run <= diagnosis->failing_run && episode->run + 1 >= diagnosis->failing_run;
}

#endif
