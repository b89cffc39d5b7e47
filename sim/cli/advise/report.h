/* The report of `cclosim advise`. */
#ifndef SIM_CLI_ADVISE_REPORT_H
#define SIM_CLI_ADVISE_REPORT_H

#include "sim/advice/advice.h"
#include "sim/cli/advise/options.h"

void advise_print_text(const struct advise_plan *plan, const struct advice *advice);
void advise_print_json(const struct advise_plan *plan, const struct advice *advice, bool ok);

/* recipes.c */

/* The options of `run` for the tuning, each after a space. */
void write_tuning_options(FILE *out, const struct tuning *tuning);

/* The command that repeats a call of the command line with the tuning, for a shell. */
void write_run_command(FILE *out, const struct advise_plan *plan, const struct mix_call *call,
                       const struct tuning *tuning);

/* How to apply the advice with `run`, with libcclo and with ACCL's driver. */
void advise_print_recipes(const struct advise_plan *plan, const struct advice *advice);

/* text.c: the names, wrapped after the lead. */
void advise_print_errata(const char *lead, errata_set set);

#endif
