/* `cclosim run` */
#include <stdlib.h>

#include "core/output.h"
#include "core/text.h"
#include "host/device.h"
#include "sim/cli/options/engine.h"
#include "sim/cli/report/report.h"
#include "sim/cli/watching.h"
#include "sim/recording.h"
#include "sim/run/runner.h"

/* What is carried out, and where the results of its runs go. */
struct session {
    const struct run_plan *plan;
    struct testbed *testbed;
    struct watching watching;
    struct outcome *runs;
    struct tally *tallies;
    double *seconds;
    struct critical_path *paths; /* NULL without --critical-path */
};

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

/* A move that was held back is no finding, since it fails a run only if the user asks for that. */
static void judge_holds(const struct strictness *strictness, const struct cluster *cluster,
                        struct outcome *outcome)
{
    const struct firmwares *const firmwares = engines_firmwares(cluster->config.engines);

    if (strictness->fails_on_findings && firmwares_first_hold(firmwares)) {
        outcome_fail(outcome, RUN_ERROR, "%s", firmwares_first_hold(firmwares));
    }
    firmwares_forget_holds(firmwares);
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

/* Writes all that it can, and says what it cannot. */
static bool write_files(const struct report *report)
{
    const struct run_plan *const plan = report->plan;
    struct error error;
    bool ok = true;

    if (plan->output_path && !write_output(plan, &report->runs[report->run_count - 1], &error)) {
        cli_say("%s", error.text);
        ok = false;
    }
    if (plan->junit_path && !report_write_junit(report, plan->junit_path, &error)) {
        cli_say("%s", error.text);
        ok = false;
    }
    return ok;
}

/* Returns false when out of memory. */
static bool take_run(struct session *session, uint32_t run)
{
    struct tally_keeper *const keeper = session->watching.tallies;
    struct outcome *const outcome = &session->runs[run];
    const struct job *const job = &plan_run(session->plan, run)->job;
    const uint64_t start_ns = machine_clock_ns();

    if (!run_job(session->testbed, job, run, outcome)) {
        return false;
    }
    session->seconds[run] = (double)(machine_clock_ns() - start_ns) / NS_PER_SECOND;
    if (session->paths &&
        !critical_path_take(session->testbed->cluster, job, outcome, &session->paths[run])) {
        return false;
    }

    /* An outcome has the time of its last call alone, and only as far as that has ended. */
    const bool is_time_whole = !session->plan->scenario_path && !outcome->hang;

    return !keeper || tally_take(keeper, is_time_whole ? outcome->time : 0, &session->tallies[run]);
}

static enum exit_status run_and_report(struct session *session)
{
    const struct run_plan *const plan = session->plan;
    struct outcome *const runs = session->runs;
    struct report report = {plan,
                            session->testbed->cluster,
                            runs,
                            plan->watch.counters ? session->tallies : NULL,
                            session->seconds,
                            plan_run_count(plan),
                            session->paths};

    for (uint32_t run = 0; run < report.run_count; run++) {
        if (!take_run(session, run)) {
            cli_say("out of memory; fewer --ranks, a smaller --count or --no-payload need less");
            watching_abandon(&session->watching);
            engines_give_up_wave(plan->engines);
            report.run_count = run;
            if (run == 0 || report_is_ok(&report)) {
                return EXIT_NO_ROOM;
            }
            break;
        }
        apply_strictness(&plan->strictness, &runs[run]);
        judge_holds(&plan->strictness, report.cluster, &runs[run]);
        if (runs[run].is_halted) {
            report.run_count = run + 1;
        }
    }
    if (plan->json) {
        report_print_json(&report);
    } else {
        report_print_text(&report);
    }
    cli_flush();
    report_say_faults(&report);
    say_unserved_calls(report.cluster);
    if (!write_files(&report)) {
        return report_is_ok(&report) ? EXIT_USAGE : EXIT_FAILED;
    }
    return report_is_ok(&report) ? EXIT_OK : EXIT_FAILED;
}

static enum exit_status record_and_run(struct session *session)
{
    const struct run_plan *const plan = session->plan;
    struct cluster *const cluster = session->testbed->cluster;
    struct trace_writer *writer = NULL;
    struct error error;
    bool ok = watching_start(&session->watching, &plan->watch, cluster, &error);

    if (ok && plan->trace_path) {
        writer = recording_start(cluster, plan->trace_path, HOSTS_LOCAL, &error);
        ok = writer != NULL;
    }
    if (!ok) {
        watching_abandon(&session->watching);
        cli_say("%s", error.text);
        return EXIT_USAGE;
    }
    const enum exit_status status = run_and_report(session);

    if (writer && !trace_writer_close(writer, &error)) {
        cli_say("%s", error.text);
        ok = false;
    }
    ok &= watching_finish(&session->watching, plan->scenario_path ? plan->scenario_path
                                                                  : job_call_name(plan_call(plan)));
    return !ok && status == EXIT_OK ? EXIT_USAGE : status;
}

/* Returns false when out of memory. */
static bool follow_paths(struct session *session)
{
    if (!session->plan->critical_path) {
        return true;
    }
    session->paths = calloc(plan_run_count(session->plan), sizeof *session->paths);
    return session->paths && critical_path_follow(session->testbed->cluster);
}

static enum exit_status carry_out(const struct run_plan *plan)
{
    struct session session = {
        .plan = plan,
        .testbed = testbed_create(&plan->cluster, plan->traffic),
        .runs = calloc(plan_run_count(plan), sizeof *session.runs),
        .tallies = calloc(plan_run_count(plan), sizeof *session.tallies),
        .seconds = calloc(plan_run_count(plan), sizeof *session.seconds),
    };
    const bool has_memory = session.testbed && session.runs && session.tallies && session.seconds &&
                            follow_paths(&session);
    enum exit_status status = EXIT_NO_ROOM;

    if (has_memory) {
        status = record_and_run(&session);
    } else {
        cli_say("out of memory for %u cards", plan->cluster.ranks);
        engines_give_up_wave(plan->engines);
    }
    for (uint32_t run = 0; has_memory && run < plan_run_count(plan); run++) {
        outcome_destroy(&session.runs[run]);
        tally_destroy(&session.tallies[run]);
    }
    free(session.runs);
    free(session.tallies);
    free(session.seconds);
    free(session.paths);
    testbed_destroy(session.testbed);
    return status;
}

enum exit_status run_command(int argc, char **argv)
{
    struct run_plan plan;
    const enum parse_result parsed = run_plan_parse(argc, argv, &plan);
    enum exit_status status = parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;
    struct error error;

    if (parsed == PARSED && plan.critical_path && !critical_path_suits(&plan.cluster, &error)) {
        cli_say("--critical-path %s", error.text);
    } else if (parsed == PARSED) {
        status = carry_out(&plan);
    }
    status = cli_close_engines(plan.engines, status);
    run_plan_destroy(&plan);
    return status;
}
