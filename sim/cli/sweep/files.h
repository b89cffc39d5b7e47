/* The files that a sweep writes: its table and its plots. */
#ifndef SIM_CLI_SWEEP_FILES_H
#define SIM_CLI_SWEEP_FILES_H

#include <limits.h>

#include "sim/cli/sweep/options.h"

/* Each point reads its files again, so none may be a pipe. */
bool sweep_files_check_inputs(const struct sweep_plan *plan, struct error *error);

/* So that a mistake shows before a long sweep, and no output takes the place of another file. */
bool sweep_files_check_outputs(const struct sweep_plan *plan, struct error *error);

/* As it was given, or else beside the first file that is written. Returns false if there is none.
 */
bool sweep_files_name_journal(const struct sweep_plan *plan, char path[PATH_MAX]);

enum destination {
    TO_FILES,
    TO_STDOUT,
};

/* Writes all that it can of what goes there, and says what it cannot. */
bool sweep_files_write(const struct sweep_plan *plan, enum destination destination);

static inline bool sweep_prints_csv(const struct sweep_plan *plan)
{
    return plan->csv_path && plan->csv_path[0] == '-' && plan->csv_path[1] == '\0';
}

#endif
