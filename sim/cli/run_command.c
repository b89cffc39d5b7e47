/* `cclosim run` */
#include <stdlib.h>

#include "core/file.h"
#include "core/text.h"
#include "sim/cli/engine_options.h"
#include "sim/cli/report.h"
#include "sim/recording.h"
#include "sim/run/runner.h"

/* Gives a run that was otherwise right the status and the cause of its failure. */
static void apply_strictness(const struct strictness *strictness, struct outcome *outcome)
{
    const errata_set heeded = outcome->errata & ~strictness->ignored;

    if (strictness_fails(strictness, outcome->errata, 0)) {
        outcome_fail(outcome, RUN_ERROR, "real cards would fail, with %s",
                     errata[__builtin_ctzll(heeded)].name);
    }
    if (strictness_fails(strictness, 0, outcome->findings.total)) {
        outcome_fail(outcome, RUN_ERROR, "%s", finding_describe(outcome->findings.kept.items).text);
    }
}

static bool write_output(const struct run_plan *plan, const struct outcome *outcome,
                         struct error *error)
{
    const struct rank_outcome *const rank = &outcome->each[plan->output_rank];
    struct output_file file;

    if (!rank->result) {
        return FAIL(error, "%s is not written: the call of rank %u did not end", plan->output_path,
                    plan->output_rank);
    }
    if (!output_open(&file, plan->output_path, error)) {
        return false;
    }
    table_write_csv(file.stream, plan_call(plan)->type, rank->result, rank->result_count,
                    max64(plan->inputs.columns, 1));
    return output_finish(&file, error);
}

static enum exit_status run_and_report(const struct run_plan *plan, struct testbed *testbed,
                                       struct outcome *runs)
{
    struct report report = {plan, runs, NULL, plan_run_count(plan)};
    struct error error;

    for (uint32_t run = 0; run < report.run_count; run++) {
        if (!run_job(testbed, &plan_run(plan, run)->job, run, &runs[run])) {
            cli_say("out of memory; fewer --ranks, a smaller --count or --no-payload need less");
            return EXIT_FAILED;
        }
        apply_strictness(&plan->strictness, &runs[run]);
        if (runs[run].is_halted) {
            report.run_count = run + 1;
        }
    }
    if (plan->json) {
        report_print_json(&report);
    } else {
        report_print_text(&report);
    }
    fflush(stdout);
    report_say_faults(&report);
    if (plan->output_path && !write_output(plan, &runs[report.run_count - 1], &error)) {
        cli_say("%s", error.text);
        return report_is_ok(&report) ? EXIT_USAGE : EXIT_FAILED;
    }
    return report_is_ok(&report) ? EXIT_OK : EXIT_FAILED;
}

static enum exit_status record_and_run(const struct run_plan *plan, struct testbed *testbed,
                                       struct outcome *runs)
{
    struct error error;
    struct trace_writer *const writer =
        recording_start(testbed->cluster, plan->trace_path, HOSTS_LOCAL, &error);

    if (!writer) {
        cli_say("%s", error.text);
        return EXIT_USAGE;
    }
    const enum exit_status status = run_and_report(plan, testbed, runs);

    if (!trace_writer_close(writer, &error)) {
        cli_say("%s", error.text);
        return status == EXIT_OK ? EXIT_USAGE : status;
    }
    return status;
}

static enum exit_status carry_out(const struct run_plan *plan)
{
    struct testbed *const testbed = testbed_create(&plan->cluster, plan->traffic);
    struct outcome *const runs = calloc(plan_run_count(plan), sizeof *runs);
    enum exit_status status = EXIT_FAILED;

    if (plan->cluster.card.exchange_bytes > REAL_EXCHANGE_BYTES) {
        cli_say("a real card's 8 KiB of exchange memory cannot list %u ranks and %u rx buffers; "
                "these cards have %s bytes",
                plan->cluster.ranks, plan_run(plan, 0)->job.settings.rx_buffers,
                grouped(plan->cluster.card.exchange_bytes).text);
    }
    if (!testbed || !runs) {
        cli_say("out of memory for %u cards", plan->cluster.ranks);
    } else if (plan->trace_path) {
        status = record_and_run(plan, testbed, runs);
    } else {
        status = run_and_report(plan, testbed, runs);
    }
    for (uint32_t run = 0; runs && run < plan_run_count(plan); run++) {
        outcome_destroy(&runs[run]);
    }
    free(runs);
    testbed_destroy(testbed);
    return status;
}

enum exit_status run_command(int argc, char **argv)
{
    struct run_plan plan;
    const enum parse_result parsed = run_options_parse(argc, argv, &plan);
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;

    if (parsed == PARSED) {
        status = carry_out(&plan);
    }
    status = cli_close_engines(plan.engines, status);
    run_plan_destroy(&plan);
    return status;
}
