/* The command line of `cclosim run`. */
#ifndef SIM_CLI_RUN_OPTIONS_H
#define SIM_CLI_RUN_OPTIONS_H

#include "sim/cli/options.h"
#include "sim/cluster.h"
#include "sim/run/job.h"

struct run_plan {
    struct cluster_config cluster;
    struct job_call call;
    struct cclo_settings settings;
    uint64_t seed;
    uint32_t runs;
    bool traffic;
    bool json;
};

enum parse_result run_options_parse(int argc, char **argv, struct run_plan *plan);

#endif
