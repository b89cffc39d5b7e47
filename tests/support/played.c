#include "tests/support/played.h"

#include <stdlib.h>

#include "sim/run/runner.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

static struct played latest;

static void forget_latest(void)
{
    for (uint32_t run = 0; run < MOST_PLAYED_RUNS; run++) {
        outcome_destroy(&latest.runs[run]);
    }
    scenario_destroy(&latest.scenario);
    latest = (struct played){0};
}

static void run_latest(const char *text)
{
    const struct cluster_config config = scenario_cluster(&latest.scenario);
    struct testbed *const testbed = testbed_create(&config, false);

    assert_non_null(testbed);
    assert_in_range(latest.scenario.run_count, 1, MOST_PLAYED_RUNS);
    for (uint32_t run = 0; run < latest.scenario.run_count; run++) {
        struct outcome *const outcome = &latest.runs[run];

        assert_true(run_job(testbed, &latest.scenario.runs[run].job, run, outcome));
        if (!scenario_run_is_met(&latest.scenario.runs[run], outcome)) {
            fail_msg("run %u is %s, and not as expected: %s\n%s", run + 1,
                     status_names[outcome->status], outcome->cause.text, text);
        }
    }
    testbed_destroy(testbed);
}

const struct played *play(const char *format, ...)
{
    char text[4096];
    struct error error;
    va_list arguments;

    va_start(arguments, format);
    assert_in_range(vsnprintf(text, sizeof text, format, arguments), 1, sizeof text - 1);
    va_end(arguments);
    forget_latest();
    if (!scenario_read(scratch_text("played.yaml", text), &latest.scenario, &error)) {
        fail_msg("%s", error.text);
    }
    run_latest(text);
    return &latest;
}

const struct finding *finding_by(const struct findings *findings, enum monitor monitor)
{
    for (size_t index = 0; index < findings->kept.count; index++) {
        if (findings->kept.items[index].monitor == monitor) {
            return &findings->kept.items[index];
        }
    }
    fail_msg("there is no finding of %s", monitor_names[monitor]);
    abort();
}
