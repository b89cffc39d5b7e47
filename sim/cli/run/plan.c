#include "sim/cli/run/plan.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "core/text.h"
#include "sim/cli/cli.h"
#include "sim/cli/report/engine.h"
#include "sim/cli/run/algorithm.h"
#include "sim/cli/run/files.h"
#include "sim/cli/run/operation.h"
#include "sim/footprint.h"

static void adapt_run(const struct run_values *values, struct scenario_run *run)
{
    if (run_values_give(values, "seed")) {
        run->job.seed = values->seed;
    }
    if (values->no_payload) {
        run->expected.status = run->expected.status == RUN_WRONG ? RUN_OK : run->expected.status;
        run->expected.monitors &= ~(1U << MONITOR_UNWRITTEN_READ);
    }
}

static bool plan_scenario(const struct run_values *values, struct run_plan *plan,
                          struct error *error)
{
    if (!run_values_suit_scenario(values, error)) {
        return false;
    }
    plan->scenario_path = values->subject;
    if (!scenario_read(values->subject, &plan->scenario, error)) {
        return false;
    }
    if (plan->scenario.leaves_timing_unsaid) {
        timing_options_note_old_timing(&values->network.timing, values->subject);
    }
    for (uint32_t run = 0; run < plan->scenario.run_count; run++) {
        adapt_run(values, &plan->scenario.runs[run]);
    }
    return values->runs * plan->scenario.run_count <= MOST_RUNS ||
           FAIL(error, "--runs %" PRIu64 " of this scenario makes over %s runs", values->runs,
                grouped(MOST_RUNS).text);
}

static bool find_operation(const char *name, enum operation *operation)
{
    for (size_t index = 0; operation_names[index]; index++) {
        if (strcmp(name, operation_names[index]) == 0) {
            *operation = named_operations[index];
            return true;
        }
    }
    return false;
}

static bool plan_subject(struct run_values *values, struct run_plan *plan, struct error *error)
{
    const char *const subject = values->subject;
    enum operation operation = OP_NOP;

    if (find_operation(subject, &operation)) {
        return run_algorithm_load(values, &operation, plan, error) &&
               run_plan_operation(values, operation, plan, error) &&
               run_algorithm_check(plan->algorithm, plan, error);
    }
    if (strpbrk(subject, "./") || strcmp(subject, "-") == 0 || access(subject, F_OK) == 0) {
        return plan_scenario(values, plan, error) && run_algorithm_load(values, NULL, plan, error);
    }
    return FAIL(error, "OP must be an operation or a scenario's file, not '%s'; did you mean %s?",
                subject, nearest_name(subject, operation_names));
}

static bool plan_errata(const struct run_values *values, struct run_plan *plan, struct error *error)
{
    struct scenario *const scenario = &plan->scenario;
    struct errata_values chosen = values->errata;

    if (run_values_give(values, "revision")) {
        scenario->revision = (enum revision)chosen.revision;
    }
    chosen.revision = scenario->revision;
    chosen.enact = !chosen.enact && scenario->enacts_all ? "all" : chosen.enact;
    if (!errata_options_read(&chosen, &scenario->enacted, &plan->strictness, error)) {
        return false;
    }
    /* One operation on faultless cards gives a monitor nothing to find. */
    scenario->runs[0].job.tolerates_findings |= scenario->enacted != 0;
    return true;
}

static bool check_memory(const struct run_plan *plan, struct error *error)
{
    struct buffer_bytes bytes = {0};
    struct error what = {"the scenario"};
    struct error notice;

    assert(plan->scenario.run_count > 0);
    for (uint32_t run = 0; run < plan->scenario.run_count; run++) {
        job_count_buffers(&plan_run(plan, run)->job, plan->cluster.ranks, &bytes);
    }
    if (!plan->scenario_path) {
        error_set(&what, "--count %s on --ranks %u", grouped(plan_call(plan)->count).text,
                  plan->cluster.ranks);
    }
    if (!footprint_check_cards(&plan->cluster, error) ||
        !footprint_check_buffers(&plan->cluster, bytes, what.text, error)) {
        return false;
    }
    if (footprint_outgrows_real_cards(&plan->cluster, plan_run(plan, 0)->job.settings.rx_buffers,
                                      &notice)) {
        cli_say("%s", notice.text);
    }
    return true;
}

static bool plan_engines(const struct run_values *values, struct run_plan *plan,
                         struct error *error)
{
    if (!engine_options_spare(&values->engines, values->output, error)) {
        return false;
    }
    plan->engines =
        engine_options_open(&values->engines, plan->cluster.ranks, values->trace, error);
    plan->cluster.engines = plan->engines;
    say_errata_without_effect(plan->engines, plan->cluster.ranks, plan->cluster.card.enacted);
    return plan->engines != NULL;
}

static bool load_topology(struct run_values *values, struct error *error)
{
    if (!network_options_load(&values->network, error)) {
        return false;
    }
    if (!run_values_give(values, "ranks")) {
        values->ranks = network_options_ranks(&values->network, (uint32_t)values->ranks);
    }
    return true;
}

/* The scenario gets the network of the command line, and with it the graph. */
static bool plan_cluster(struct run_values *values, struct run_plan *plan, struct error *error)
{
    struct scenario_network *const network = scenario_network(&plan->scenario);
    struct graph *const graph = values->network.file.graph;

    if (run_values_give(values, "seed")) {
        network->fabric.seed = values->seed;
    }
    plan->cluster = scenario_cluster(&plan->scenario);
    plan->cluster.card.no_payload = values->no_payload;
    plan->cluster.algorithm = plan->algorithm;
    if (!network_options_apply(&values->network, &plan->cluster, error)) {
        return false;
    }
    *network = (struct scenario_network){plan->cluster.fabric, plan->cluster.card.timing};
    values->network.file.graph = NULL;
    return scenario_own(&plan->scenario, graph) || FAIL(error, "out of memory");
}

static bool make_plan(struct run_values *values, struct run_plan *plan, struct error *error)
{
    plan->repeats = (uint32_t)values->runs;
    plan->trace_path = values->trace;
    plan->junit_path = values->junit;
    plan->watch = values->watch;
    plan->traffic = values->traffic;
    plan->critical_path = values->critical_path;
    plan->json = values->json;
    return load_topology(values, error) && run_files_spare_inputs(values, error) &&
           plan_subject(values, plan, error) && plan_errata(values, plan, error) &&
           plan_cluster(values, plan, error) && check_memory(plan, error) &&
           plan_engines(values, plan, error) && run_files_check_outputs(values, plan, error);
}

enum parse_result run_plan_parse(int argc, char **argv, struct run_plan *plan)
{
    struct run_values values;
    struct error error;
    enum parse_result result = run_values_parse(argc, argv, &values);

    *plan = (struct run_plan){0};
    if (result == PARSED && !make_plan(&values, plan, &error)) {
        cli_say("%s", error.text);
        result = PARSE_FAILED;
    }
    run_values_destroy(&values);
    return result;
}

bool run_plan_read(int argc, char **argv, struct run_plan *plan, struct error *error)
{
    struct run_values values;

    *plan = (struct run_plan){0};
    const bool ok = run_values_read(argc, argv, &values, error) && make_plan(&values, plan, error);

    run_values_destroy(&values);
    return ok;
}

void run_plan_destroy(struct run_plan *plan)
{
    scenario_destroy(&plan->scenario);
    inputs_destroy(&plan->inputs);
    algorithm_unload(plan->algorithm);
}
