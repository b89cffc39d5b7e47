/* The parts that the reports of `cclosim explain` on logs and on records share. */
#ifndef SIM_CLI_EXPLAIN_BLAME_H
#define SIM_CLI_EXPLAIN_BLAME_H

#include "sim/cli/json.h"
#include "sim/explain/blame.h"
#include "traces/log/notes.h"

enum {
    WHAT_WIDTH = 26 /* the first column of the table of values */
};

/* The notes on logs or records. Only logs can contradict themselves; for records that is NULL. */
struct remarks {
    const struct notes *assumptions;
    const struct notes *gaps;
    const struct notes *contradictions;
};

/* A row of the comparison. */
struct row_words {
    uint32_t run;
    uint32_t rank;
    const char *what;
    const char *logged;
    const char *simulated;
    bool agrees;
    bool is_symptom;
};

/* These break the text at spaces. Its first line follows `lead`, and the others stand below that.
 */
void print_wrapped(const char *lead, const char *text);
void say(const char *lead, const char *format, ...) PRINTF_LIKE(2);

const char *status_words(enum run_status status);

/* As in "run 1 right, run 2 wrong". */
struct error describe_runs(const struct blame *blame, const struct experiment *experiment);

/* As in "ACCL main on 2 cards", with the errata of the base unless they are the scenario's. */
struct error describe_model(const struct blame *blame, const struct scenario *scenario);

/* What follows the verdict. `evidence` is "logs" or "records". */
void print_summary(const struct blame *blame, const char *evidence);

/* A line of the table of values, as it is given, or with a word on whether its sides agree. */
void print_row(const char *what, const char *logged, const char *simulated);
void print_beside(const char *what, const char *logged, const char *simulated, bool agrees);

void print_causes(const struct blame *blame);
void print_chain(const struct blame *blame);
void print_suspects(const struct blame *blame);
void print_notes(const char *lead, const struct notes *notes);
void print_caveats(const struct notes *assumptions, const struct notes *gaps);

/* The first counts them, and prints only a few. The second ends the list, and names the suspects.
 */
void print_mismatch(uint64_t *count, const char *text);
void print_closest(const struct blame *blame, uint64_t mismatch_count);

/* The keys from `reproduced` to `chain`. */
void json_blame(yajl_gen json, const struct blame *blame, const struct scenario *scenario);

/* The keys `assumptions`, `gaps` and `contradictions`. */
void json_remarks(yajl_gen json, struct remarks remarks);

/* Leaves its object open. */
void json_begin_row(yajl_gen json, const struct row_words *row);

/* The chain of events is of the first run that fails, and of the one before it. */
static inline bool is_in_chain(const struct blame *blame, const struct episode *episode)
{
    const uint32_t failing = blame_run_number(blame, blame->failing_run);

    return blame->is_reproduced && blame_has_failure(blame) &&
           (episode->run == failing || episode->run + 1 == failing);
}

#endif
