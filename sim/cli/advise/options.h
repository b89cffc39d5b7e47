/* What `cclosim advise` is to do, worked out from its command line. */
#ifndef SIM_CLI_ADVISE_OPTIONS_H
#define SIM_CLI_ADVISE_OPTIONS_H

#include "sim/advice/space.h"
#include "sim/cli/options/network.h"

struct advise_plan {
    struct mix mix;
    struct advice_rules rules;
    const char *scenario_path; /* NULL if the calls are on the command line */
    uint64_t jobs;             /* 0 is one for each core */
    uint64_t no_payload;
    uint64_t fails_on_errata;
    uint64_t json;

    /* As typed: the options that `run` needs too, to repeat a call. */
    ARRAY_OF(const char *) run_words;

    /* What the mix points to. */
    struct scenario scenario;
    struct network_values network;
};

/* Whatever it returns, end with advise_plan_destroy. */
enum parse_result advise_options_parse(int argc, char **argv, struct advise_plan *plan);
void advise_plan_destroy(struct advise_plan *plan);

#endif
