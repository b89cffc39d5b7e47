#include "sim/explore/attempt.h"

#include <string.h>

#include "sim/run/runner.h"

static uint32_t monitors_of(const struct outcome *outcome)
{
    uint32_t monitors = 0;

    for (enum monitor monitor = 0; monitor < MONITOR_COUNT; monitor++) {
        monitors |= outcome->findings.counts[monitor] > 0 ? 1U << monitor : 0;
    }
    return monitors;
}

/* A hang's own cause only says that nothing can move, so the first wait stands for it. */
static struct error details_of(const struct outcome *outcome)
{
    const char *const line = outcome->hang ? strchr(outcome->hang, '\n') : NULL;
    struct error details = outcome->cause;

    if (line && outcome->status == RUN_HANG) {
        const char *const start = line + strspn(line, "\n ");
        const size_t length = strcspn(start, "\n");

        error_set(&details, "%.*s", (int)(length - (length > 0 && start[length - 1] == ':')),
                  start);
    }
    return details;
}

static void judge(const struct scenario_run *run, const struct outcome *outcome,
                  const struct cluster *cluster, const struct conditions *conditions,
                  struct attempt *attempt)
{
    const uint32_t monitors = attempt->monitors | monitors_of(outcome);

    if (scenario_run_is_met(run, outcome) &&
        !strictness_fails(&conditions->strictness, outcome->errata, outcome->findings.total)) {
        attempt->monitors = monitors;
        return;
    }
    attempt->has_failed = true;
    attempt->details = details_of(outcome);
    attempt->cause = cause_of(&(struct evidence){
        .run = run,
        .outcome = outcome,
        .cluster = cluster,
        .strictness = &conditions->strictness,
        .usual_monitors = conditions->usual_monitors,
        .has_corruption = monitors >> MONITOR_CORRUPTED & 1,
    });
}

bool attempt_scenario(const struct scenario *scenario, const struct conditions *conditions,
                      struct attempt *attempt, struct census *census)
{
    struct cluster_config config = scenario_cluster(scenario);

    config.card.no_payload = conditions->no_payload;
    config.algorithm = conditions->algorithm;
    config.engines = conditions->engines;
    struct testbed *const testbed = testbed_create(&config, false);
    bool ok = testbed != NULL;

    *attempt = (struct attempt){0};
    if (ok && census) {
        census_begin(census, testbed->cluster);
    }
    for (uint32_t run = 0; ok && !attempt->has_failed && run < scenario->run_count; run++) {
        struct outcome outcome;

        ok = run_job(testbed, &scenario->runs[run].job, run, &outcome);
        if (ok) {
            attempt->run = run;
            attempt->events = testbed->cluster->runtime.scheduler.events;
            judge(&scenario->runs[run], &outcome, testbed->cluster, conditions, attempt);
        }
        outcome_destroy(&outcome);
    }
    ok = ok && (!census || census_end(census));
    testbed_destroy(testbed);
    return ok;
}
