/* `cclosim run` */
#include <stdlib.h>

#include "core/text.h"
#include "sim/cli/cli.h"
#include "sim/cli/report.h"
#include "sim/cli/run_options.h"
#include "sim/run/runner.h"

static void say_faults(const struct testbed *testbed, const struct report *report)
{
    for (uint32_t run = 0; run < report->run_count; run++) {
        const struct outcome *const outcome = &report->runs[run];

        if (outcome->status == RUN_WRONG || outcome->status == RUN_ERROR) {
            cli_say("%s", outcome->cause.text);
        }
    }
    for (uint32_t index = 0; index < clip(testbed->finding_count, TESTBED_FINDINGS_KEPT); index++) {
        cli_say("%s", testbed->findings[index].text);
    }
    if (testbed->hang) {
        fputs(testbed->hang, stderr);
    }
}

static enum exit_status run_and_report(const struct run_plan *plan, struct testbed *testbed,
                                       struct outcome *runs)
{
    const struct job job = {
        .settings = plan->settings,
        .steps = &(struct step){.call = plan->call},
        .step_count = 1,
        .seed = plan->seed,
    };
    struct report report = {
        .job = &job, .runs = runs, .has_payload = !plan->cluster.card.no_payload};

    /* Cards that have hung take no further run. */
    for (; report.run_count < plan->runs && !testbed->hang; report.run_count++) {
        if (!run_job(testbed, &job, report.run_count, &runs[report.run_count])) {
            cli_say("out of memory; fewer --ranks, a smaller --count or --no-payload need less");
            return EXIT_FAILED;
        }
    }
    report.hang = testbed->hang;
    if (plan->json) {
        report_print_json(&report);
    } else {
        report_print_text(&report);
    }
    say_faults(testbed, &report);
    return report_is_ok(&report) ? EXIT_OK : EXIT_FAILED;
}

enum exit_status run_command(int argc, char **argv)
{
    struct run_plan plan;
    const enum parse_result parsed = run_options_parse(argc, argv, &plan);

    if (parsed != PARSED) {
        return parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;
    }
    if (plan.cluster.card.exchange_bytes > REAL_EXCHANGE_BYTES) {
        cli_say("a real card's 8 KiB of exchange memory cannot list %u ranks and %u rx buffers; "
                "these cards have %s bytes",
                plan.cluster.ranks, plan.settings.rx_buffers,
                grouped(plan.cluster.card.exchange_bytes).text);
    }
    struct testbed *const testbed = testbed_create(&plan.cluster, plan.traffic);
    struct outcome *const runs = calloc(plan.runs, sizeof *runs);
    enum exit_status status = EXIT_FAILED;

    if (testbed && runs) {
        status = run_and_report(&plan, testbed, runs);
    } else {
        cli_say("out of memory for %u cards", plan.cluster.ranks);
    }
    for (uint32_t run = 0; runs && run < plan.runs; run++) {
        outcome_destroy(&runs[run]);
    }
    free(runs);
    testbed_destroy(testbed);
    return status;
}
