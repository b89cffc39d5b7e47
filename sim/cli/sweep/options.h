/* The command line of `cclosim sweep`: its axes, its files, and what it passes on to `run`. */
#ifndef SIM_CLI_SWEEP_OPTIONS_H
#define SIM_CLI_SWEEP_OPTIONS_H

#include "sim/algorithm/loaded.h"
#include "sim/cli/options/borrowed.h"
#include "sim/sweep/sweep.h"

#define BUILT_IN_ALGORITHM "built-in"

/* A file as it was read for one operation and root. */
struct sweep_algorithm {
    uint16_t choices[3];             /* of those three axes */
    struct loaded_algorithm *loaded; /* NULL if it was refused */
    struct error refusal;
};

struct sweep_plan {
    struct sweep sweep;
    struct words others; /* for each `run` */
    ARRAY_OF(struct sweep_algorithm) algorithms;
    bool has_rtl; /* SystemC's kernel, or a design that has crashed, cannot serve a second point */

    const char *csv_path;
    const char *journal_path; /* if it was given */
    struct word_list plots;
    const char *title;
    uint64_t jobs; /* 0 if it was not given */
    uint64_t json;
};

/* Fills in the axes, but for ranks that were not given. Either way, end with sweep_plan_destroy. */
enum parse_result sweep_options_parse(int argc, char **argv, struct sweep_plan *plan);
void sweep_plan_destroy(struct sweep_plan *plan);

#endif
