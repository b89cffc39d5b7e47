/* Whenever the hardware halts, all that runs a cluster in this process stops and says why. */
#include "sim/recording.h"
#include "sim/replay/replay.h"
#include "sim/run/runner.h"
#include "sim/scenario/scenario.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#define CAUSE "the fuse has blown"

/* The status that it expects is that of a halt, which must not pass for it. */
static const char SCENARIO[] = "cluster: {ranks: 2}\n"
                               "runs:\n"
                               "  - calls:\n"
                               "      - {op: allreduce, count: 600}\n"
                               "      - {delay: 2us, ranks: 1}\n"
                               "      - {op: recv, ranks: 1, from: 0, kill_after: 3us}\n"
                               "      - reprogram\n"
                               "      - {op: bcast, count: 30}\n"
                               "    expect: {status: error, wrong: 0}\n";

enum {
    STRIDE = 7 /* ticks between the halts that are tried */
};

/* It halts the cluster after so many ticks of the cards' clocks, or with 0 as they are made. */
static struct {
    uint64_t ticks_left;
    struct runtime *runtime;
    void (*tick)(struct timer *timer);
} fuse;

static void tick_and_burn(struct timer *timer)
{
    assert_false(fuse.runtime->is_halted);
    fuse.tick(timer);
    if (--fuse.ticks_left == 0) {
        runtime_halt(fuse.runtime, CAUSE);
    }
}

static struct dataplane *create_with_fuse(struct ports *ports, const void *options)
{
    fuse.runtime = ports->runtime;
    fuse.tick = ports->clock.timer.fire;
    ports->clock.timer.fire = tick_and_burn;
    if (fuse.ticks_left == 0) {
        runtime_halt(fuse.runtime, CAUSE);
    }
    return model_dataplane_create(ports, options);
}

static void add_fuse(struct cluster_config *config, uint64_t ticks)
{
    fuse.ticks_left = ticks;
    config->card.create_dataplane = create_with_fuse;
}

static void assert_reports_halt(const struct scenario_run *run, const struct outcome *outcome)
{
    assert_true(outcome->is_halted);
    assert_int_equal(outcome->status, RUN_ERROR);
    assert_string_equal(outcome->cause.text, CAUSE);
    assert_null(outcome->hang);
    assert_int_equal(outcome->each[0].wrong + outcome->each[1].wrong, 0);
    assert_false(scenario_run_is_met(run, outcome));
}

/* Returns how many ticks the cards took. */
static uint64_t record(const char *path, uint64_t ticks)
{
    struct scenario scenario = {0};
    struct outcome outcome;
    struct error error;

    assert_true(scenario_read(scratch_text("halt.yaml", SCENARIO), &scenario, &error));
    struct cluster_config config = scenario_cluster(&scenario);

    add_fuse(&config, ticks);
    struct testbed *const testbed = testbed_create(&config, false);
    struct trace_writer *const writer =
        recording_start(testbed->cluster, path, HOSTS_LOCAL, &error);

    assert_true(run_job(testbed, &scenario.runs[0].job, 0, &outcome));
    if (fuse.ticks_left == 0) {
        assert_reports_halt(&scenario.runs[0], &outcome);
    } else {
        assert_int_equal(outcome.status, RUN_OK);
    }
    assert_true(trace_writer_close(writer, &error));
    outcome_destroy(&outcome);
    testbed_destroy(testbed);
    scenario_destroy(&scenario);
    return ticks - fuse.ticks_left;
}

static void assert_is_whole_and_ends_in_error(const char *path)
{
    struct error error;
    struct trace_reader *const reader = trace_reader_open(path, &error);
    struct trace_event last = {0};

    for (const struct trace_event *event; (event = trace_reader_next(reader));) {
        last = *event;
    }
    assert_int_equal(trace_reader_ending(reader, &error), TRACE_WHOLE);
    assert_int_equal(last.kind, TRACE_VERDICT);
    assert_int_equal(last.verdict.status, TRACE_STATUS_ERROR);
    trace_reader_close(reader);
}

static void a_run_stops_at_any_moment(void **state)
{
    const char *const path = scratch_path("halted.trace");
    const uint64_t all_ticks = record(path, UINT64_MAX);

    (void)state;
    assert_true(all_ticks > 20 * STRIDE);
    for (uint64_t ticks = 0; ticks <= all_ticks; ticks += STRIDE) {
        assert_int_equal(record(path, ticks), ticks);
        assert_is_whole_and_ends_in_error(path);
    }
}

static void assert_replay_halts(const char *path, enum replay_mode mode, uint64_t ticks)
{
    struct replay_plan plan;
    struct replay_outcome outcome;
    struct error error;
    struct trace_reader *const reader = trace_reader_open(path, &error);

    assert_true(replay_plan(&plan, reader, path, &error));
    plan.mode = mode;
    plan.copy_path = scratch_path("copy.trace");
    add_fuse(&plan.config, ticks);
    assert_true(replay(&plan, &outcome, &error));
    assert_true(outcome.is_halted);
    assert_null(outcome.difference.what);
    assert_int_equal(outcome.runs.count, 1);
    assert_int_equal(outcome.runs.items[0].replayed.status, TRACE_STATUS_ERROR);
    assert_string_equal(outcome.runs.items[0].replayed.cause, CAUSE);
    assert_int_equal(outcome.wrong.list.count, 0);
    assert_is_whole_and_ends_in_error(plan.copy_path);
    replay_outcome_destroy(&outcome);
    trace_reader_close(reader);
}

static void a_replay_stops_at_any_moment(void **state)
{
    const char *const path = scratch_path("whole.trace");
    const uint64_t all_ticks = record(path, UINT64_MAX);

    (void)state;
    for (uint64_t ticks = 0; ticks + STRIDE <= all_ticks; ticks += STRIDE) {
        assert_replay_halts(path, REPLAY_EXACT, ticks);
        assert_replay_halts(path, REPLAY_CHANGED, ticks);
    }
}

static void poll_for_a_message(struct host *host, void *argument)
{
    bool *const has_seen_halt = argument;
    struct cclo *cclo = NULL;
    struct cclo_buffer *buffer = NULL;
    struct cclo_request *request = NULL;

    assert_int_equal(cclo_open_device(&host->device, NULL, &cclo), CCLO_OK);
    assert_int_equal(cclo_buffer_create(cclo, CCLO_INT32, 1, CCLO_CARD_MEMORY, &buffer), CCLO_OK);
    assert_int_equal(
        cclo_recv(cclo_world(cclo), buffer, 1, 0, 0, &(struct cclo_options){.request = &request}),
        CCLO_OK);
    fuse.ticks_left = 1;
    while (!cclo_test(request)) {
    }
    *has_seen_halt = cclo_wait(request) == CCLO_HALTED;
    assert_contains(cclo_error(cclo), "recv can never end: the card has halted");
    cclo_close(cclo);
}

static void a_program_that_polls_is_told(void **state)
{
    struct cluster_config config = cluster_default_config(1);
    bool has_seen_halt = false;

    (void)state;
    add_fuse(&config, UINT64_MAX);
    struct testbed *const testbed = testbed_create(&config, false);

    assert_int_equal(testbed_run(testbed, poll_for_a_message, &has_seen_halt), CCLO_HALTED);
    assert_true(has_seen_halt);
    assert_null(testbed->hang);
    testbed_destroy(testbed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_stops_at_any_moment),
        cmocka_unit_test(a_replay_stops_at_any_moment),
        cmocka_unit_test(a_program_that_polls_is_told),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
