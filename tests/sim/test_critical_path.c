/* The critical path: its sums, its predictions against second runs, and its lower bound. */
#include <inttypes.h>

#include "sim/perf/critical_path.h"
#include "sim/perf/measure.h"
#include "sim/settings.h"
#include "tests/support/jobs.h"
#include "tests/support/test.h"

struct followed_run {
    struct critical_path path;
    uint64_t digest;
};

static void set(struct cluster_config *config, const char *assignment)
{
    struct error error;

    if (!settings_assign(config, assignment, &error)) {
        fail_msg("%s", error.text);
    }
}

static struct job job_of(const struct test_job *made, struct step steps[MOST_CALLS])
{
    for (uint32_t index = 0; index < made->call_count; index++) {
        steps[index] = (struct step){.call = made->calls[index]};
    }
    return (struct job){.settings = made->settings,
                        .steps = steps,
                        .step_count = made->call_count,
                        .seed = made->seed,
                        .longest_delay_ns = made->longest_delay_ns};
}

static struct followed_run follow(const struct test_job *made)
{
    struct testbed *const testbed = testbed_create(&made->cluster, false);
    struct step steps[MOST_CALLS];
    const struct job job = job_of(made, steps);
    struct followed_run found;
    struct outcome outcome;

    assert_non_null(testbed);
    assert_true(critical_path_follow(testbed->cluster));
    assert_true(run_job(testbed, &job, 0, &outcome));
    assert_int_equal(outcome.status, RUN_OK);
    assert_true(critical_path_take(testbed->cluster, &job, &outcome, &found.path));
    assert_null(found.path.why_none);
    assert_int_equal(found.path.time, outcome.all_calls_time);
    found.digest = outcome.digest;
    outcome_destroy(&outcome);
    testbed_destroy(testbed);
    return found;
}

static int64_t gain_from(struct test_job made, const char *assignment, picoseconds before)
{
    struct step steps[MOST_CALLS];
    const struct job job = job_of(&made, steps);
    struct measurement measurement;

    set(&made.cluster, assignment);
    assert_true(measure_job(&made.cluster, &job, &measurement, NULL));
    assert_int_equal(measurement.status, RUN_OK);
    return (int64_t)(before - measurement.all_calls_time);
}

/* Two of these each time, so that any part of the card or the fabric may be the slowest. */
static struct test_job varied_job(uint64_t seed, uint32_t call_count)
{
    static const char *const changes[] = {
        "issue_move_cycles=700",
        "take_notification_cycles=900",
        "card_memory_bytes_per_cycle=8",
        "host_memory_bytes_per_cycle=4",
        "card_memory_latency_cycles=2000",
        "host_memory_latency_cycles=4000",
        "link_megabits_per_second=5000",
        "link_megabits_per_second=400000",
        "stack_delay_ps=6us",
        "cable_delay_ps=3us",
        "clock_period_ps=10000",
        "topology=fat-tree",
        "mtu_bytes=512",
    };
    struct test_job job = random_job(seed, call_count);
    struct random random = random_from(~seed);

    job.cluster.card.no_payload = true;
    set(&job.cluster, PICK(&random, changes));
    set(&job.cluster, PICK(&random, changes));
    return job;
}

static void assert_adds_up(const struct critical_path *path)
{
    picoseconds by_category = 0;
    picoseconds by_number = 0;

    for (enum category category = 0; category < CATEGORY_COUNT; category++) {
        by_category += path->by_category[category];
    }
    for (uint32_t index = 0; index < CAUSE_COUNT; index++) {
        by_number += path->numbers[index].time;
        assert_true(path->numbers[index].cause != CAUSE_OTHER || path->numbers[index].time == 0);
    }
    assert_int_equal(by_category, path->time);
    assert_int_equal(by_number, path->time);
    assert_int_equal(path->by_category[CATEGORY_OTHER], 0);
}

static void paths_explain_every_picosecond_and_change_nothing(void **state)
{
    static const char *const troubles[] = {
        "loss=0",    "reorder=0.02",   "congestion=dcqcn", "receive_queue_bytes=8192",
        "loss=0.01", "duplicate=0.05", "delay=0.05",       "port_buffer_bytes=10000",
    };

    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(48); seed++) {
        struct test_job job = varied_job(seed, 1 + (uint32_t)(seed % 3));

        set(&job.cluster, troubles[seed / 3 % ARRAY_LENGTH(troubles)]);

        /* A rank that is a call ahead can fill the rx buffers: see examples/early-messages.yaml. */
        const struct verdict plain = run_test_job(&job);

        if (plain.status == RUN_HANG && job.call_count > 1) {
            continue;
        }
        const struct followed_run found = follow(&job);

        assert_adds_up(&found.path);
        assert_int_equal(found.digest, plain.digest);
        assert_in_range(found.path.bound.time, 0, found.path.time);
    }
}

static const struct number_share *number_off(const struct critical_path *path, uint64_t seed)
{
    for (uint32_t turn = 0; turn < CAUSE_COUNT; turn++) {
        const struct number_share *const share = &path->numbers[(seed + turn) % CAUSE_COUNT];

        if (share->time == 0 && share->gain == 0 && share->assignment[0]) {
            return share;
        }
    }
    fail_msg("all numbers are on the path");
    return NULL;
}

static void halving_the_bottleneck_gains_what_was_predicted(void **state)
{
    const uint64_t seeds = seeds_to_try(60);
    uint64_t caveats = 0;

    (void)state;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        struct test_job job = varied_job(1000 + seed, 1);

        job.longest_delay_ns = 0;
        const struct critical_path path = follow(&job).path;
        const struct number_share *const bottleneck = &path.numbers[path.bottleneck];
        const int64_t gain = gain_from(job, bottleneck->assignment, path.time);

        caveats += bottleneck->caveat != CAVEAT_NONE;
        if (bottleneck->caveat == CAVEAT_NONE && !is_within_15_percent(gain, bottleneck->gain)) {
            print_job(&job);
            fail_msg("%s gains %" PRId64 " ps, not %" PRId64, bottleneck->assignment, gain,
                     bottleneck->gain);
        }
        assert_true(gain_from(job, number_off(&path, seed)->assignment, path.time) * 100 <
                    (int64_t)path.time);
    }
    assert_in_range(caveats, 0, seeds / 8);
}

static struct test_job one_call(enum operation operation, uint32_t ranks, uint32_t bytes)
{
    struct test_job job = {
        .cluster = cluster_default_config(ranks),
        .calls = {{.operation = operation, .count = bytes / 4, .type = CCLO_FLOAT32}},
        .call_count = 1,
    };

    job.cluster.card.no_payload = true;
    return job;
}

/* The lane takes 64 bytes a cycle, so a link of twice the rate is far from twice as good. */
static void a_gain_ends_where_another_path_takes_over(void **state)
{
    struct test_job job = one_call(OP_SENDRECV, 2, MIB);

    (void)state;
    set(&job.cluster, "link_megabits_per_second=100000");
    set(&job.cluster, "clock_period_ps=4000");
    set(&job.cluster, "window_packets=256");
    const struct critical_path path = follow(&job).path;
    const struct number_share *const link = &path.numbers[path.bottleneck];

    assert_string_equal(link->assignment, "link_megabits_per_second=200000");
    assert_in_range(link->gain, link->time / 6, link->time / 4);
    assert_int_equal(link->gain, gain_from(job, link->assignment, path.time));
}

static void a_full_window_is_queueing_and_twice_the_window_is_predicted(void **state)
{
    struct test_job job = one_call(OP_SENDRECV, 2, MIB);

    (void)state;
    set(&job.cluster, "window_packets=2");
    const struct critical_path path = follow(&job).path;
    const struct number_share *const window = &path.numbers[path.bottleneck];

    assert_true(path.by_activity[ACTIVITY_WINDOW] > path.time / 2);
    assert_string_equal(window->assignment, "window_packets=4");
    assert_int_equal(window->gain, gain_from(job, window->assignment, path.time));
}

/* Two senders at a time meet on the root's link, in another order under many halvings. */
static void every_gain_of_a_gather_is_exact(void **state)
{
    struct test_job job = one_call(OP_GATHER, 6, 64 * KIB);

    (void)state;
    for (int on_host = 0; on_host < 2; on_host++) {
        job.calls[0].placement = on_host ? PLACE_HOST : PLACE_CARD;
        const struct critical_path path = follow(&job).path;

        for (const struct number_share *share = path.numbers; share->time > 0; share++) {
            assert_int_equal(share->caveat, CAVEAT_NONE);
            assert_int_equal(share->gain, gain_from(job, share->assignment, path.time));
        }
    }
}

/* The lane reduces 64 bytes a cycle, whichever stage beside it is the one on the path. */
static void reduction_takes_a_cycle_for_each_beat(void **state)
{
    static const struct {
        enum operation operation;
        uint32_t ranks;
        bool reduces;
    } cases[] = {{OP_COMBINE, 1, true}, {OP_REDUCE, 2, true}, {OP_COPY, 1, false}};

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        for (uint32_t bytes = 64 * KIB; bytes <= MIB; bytes *= 16) {
            struct test_job job = one_call(cases[index].operation, cases[index].ranks, bytes);
            const picoseconds lane = cases[index].reduces ? bytes / 64 * 4000 : 0;

            set(&job.cluster, "clock_period_ps=4000");
            set(&job.cluster, "card_memory_bytes_per_cycle=128");
            assert_in_range(follow(&job).path.by_category[CATEGORY_REDUCTION], lane,
                            lane + lane / 50);
        }
    }
}

/* A bound that is far too low would pass the first test. */
static void a_run_that_one_resource_holds_back_is_near_its_bound(void **state)
{
    static const struct {
        enum operation operation;
        uint32_t ranks;
        enum placement placement;
        const char *change;
        const char *why;
    } cases[] = {
        {OP_SENDRECV, 3, PLACE_CARD, "link_megabits_per_second=1000", "0 must send 262,144 bytes"},
        {OP_SCATTER, 4, PLACE_CARD, "link_megabits_per_second=1000", "0 must send 786,432 bytes"},
        {OP_GATHER, 4, PLACE_CARD, "link_megabits_per_second=1000", "0 must receive 786,432"},
        {OP_ALLGATHER, 4, PLACE_CARD, "link_megabits_per_second=1000", "0 must receive 786,432"},
        {OP_COMBINE, 1, PLACE_CARD, "card_memory_bytes_per_cycle=2", "read 524,288 bytes of card"},
        {OP_GATHER, 2, PLACE_RESULT_HOST, "host_memory_bytes_per_cycle=1",
         "0 must write 524,288 bytes of host"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        struct test_job job = one_call(cases[index].operation, cases[index].ranks, 256 * KIB);

        job.calls[0].placement = cases[index].placement;
        set(&job.cluster, cases[index].change);
        const struct critical_path path = follow(&job).path;

        assert_contains(path.bound.why.text, cases[index].why);
        assert_in_range(path.bound.time, path.time / 20 * 19, path.time);
    }
}

static void too_few_rx_buffers_are_waited_for(void **state)
{
    struct test_job job = one_call(OP_SENDRECV, 2, 64 * KIB);

    (void)state;
    job.settings =
        (struct cclo_settings){.rx_buffers = 1, .max_eager_bytes = MIB, .rx_buffer_bytes = KIB};
    const struct critical_path few = follow(&job).path;

    job.settings.rx_buffers = 128;
    assert_true(few.by_category[CATEGORY_RX_BUFFER] > few.time / 2);
    assert_int_equal(follow(&job).path.by_category[CATEGORY_RX_BUFFER], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_explain_every_picosecond_and_change_nothing),
        cmocka_unit_test(halving_the_bottleneck_gains_what_was_predicted),
        cmocka_unit_test(a_gain_ends_where_another_path_takes_over),
        cmocka_unit_test(a_full_window_is_queueing_and_twice_the_window_is_predicted),
        cmocka_unit_test(a_run_that_one_resource_holds_back_is_near_its_bound),
        cmocka_unit_test(too_few_rx_buffers_are_waited_for),
        cmocka_unit_test(every_gain_of_a_gather_is_exact),
        cmocka_unit_test(reduction_takes_a_cycle_for_each_beat),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
