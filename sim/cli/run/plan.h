/* What `cclosim run` is to do, worked out from its command line. */
#ifndef SIM_CLI_RUN_PLAN_H
#define SIM_CLI_RUN_PLAN_H

#include "sim/cli/run/options.h"
#include "sim/scenario/scenario.h"
#include "sim/strictness.h"
#include "sim/table/inputs.h"

struct run_plan {
    struct scenario scenario;  /* one operation makes a scenario of one run of one step */
    const char *scenario_path; /* NULL for an operation */
    uint32_t repeats;
    struct cluster_config cluster;
    struct engines *engines;            /* those of the cluster */
    struct loaded_algorithm *algorithm; /* likewise, or NULL */
    struct strictness strictness;
    struct inputs inputs;

    struct watch_values watch;
    const char *trace_path;
    const char *junit_path;
    const char *output_path;
    uint32_t output_rank;
    bool traffic;
    bool critical_path;
    bool json;
};

/* Whatever these return, end with cli_close_engines and run_plan_destroy. The second has no help,
 * and prints no error. */
enum parse_result run_plan_parse(int argc, char **argv, struct run_plan *plan);
bool run_plan_read(int argc, char **argv, struct run_plan *plan, struct error *error);
void run_plan_destroy(struct run_plan *plan);

static inline uint32_t plan_run_count(const struct run_plan *plan)
{
    return plan->repeats * plan->scenario.run_count;
}

static inline const struct scenario_run *plan_run(const struct run_plan *plan, uint32_t run)
{
    return &plan->scenario.runs[run % plan->scenario.run_count];
}

/* The call of a plan that is one operation. */
static inline const struct job_call *plan_call(const struct run_plan *plan)
{
    return &plan->scenario.runs[0].job.steps[0].call;
}

#endif
