/* What `run --critical-path` reports, and whether a second run with its `--set` bears that out. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/jobs.h"
#include "tests/support/scratch.h"
#include "tests/support/traced.h"

#define EXAMPLES SOURCE_DIRECTORY "/examples/"

static const char *report_of(const char *arguments)
{
    return process_stdout(cclosim_expecting(0, "run %s --no-payload --critical-path", arguments));
}

struct prediction {
    char assignment[64];
    char caveat[32]; /* as JSON */
    int64_t gain;
    int64_t real_gain;
};

static int64_t number_after(const char *report, const char *words)
{
    const char *const found = strstr(report, words);

    assert_non_null(found);
    return strtoll(found + strlen(words), NULL, 10);
}

/* Of the bottleneck, in nanoseconds. */
static struct prediction try_prediction(const char *arguments)
{
    const char *const report = process_stdout(
        cclosim_expecting(0, "run %s --no-payload --critical-path --json", arguments));
    const char *const bottleneck = strstr(report, "\"bottleneck\":");
    struct prediction tried = {.real_gain = number_after(report, "\"all_calls_ns\":")};

    assert_non_null(bottleneck);
    tried.gain = number_after(bottleneck, "\"gain_ps\":") / (int64_t)PS_PER_NS;
    assert_int_equal(sscanf(strstr(bottleneck, "\"set\":"),
                            "\"set\":\"%63[^\"]\",\"caveat\":%31[^}]", tried.assignment,
                            tried.caveat),
                     2);
    tried.real_gain -=
        number_after(process_stdout(cclosim_expecting(0, "run %s --no-payload --json --set %s",
                                                      arguments, tried.assignment)),
                     "\"all_calls_ns\":");
    return tried;
}

static void gains_hold_where_senders_meet(void **state)
{
    static const char *const runs[] = {
        "alltoall --ranks 4 --count 16K",
        "alltoall --ranks 8 --count 16K",
        "allgather --ranks 2 --count 1M --placement host",
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(runs); index++) {
        const struct prediction tried = try_prediction(runs[index]);

        if (!is_within_15_percent(tried.real_gain, tried.gain)) {
            fail_msg("%s gains %" PRId64 " ns, not %" PRId64, runs[index], tried.real_gain,
                     tried.gain);
        }
    }
}

static void gains_that_miss_have_a_caveat(void **state)
{
    static const struct {
        const char *arguments;
        const char *caveat;
    } misses[] = {
        {"alltoall --ranks 16 --count 16K --set card_memory_latency_cycles=1000", "\"order\""},
        {"allgather --ranks 11 --count 16K --placement src-host --rx-buffer-bytes 16K "
         "--max-eager-bytes 8M --set stack_delay_ps=5us --set switch_delay_ps=2us "
         "--set cable_delay_ps=1us --loss 0.1% --seed 900 --set ack_timeout_ps=2ms",
         "\"loss\""},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(misses); index++) {
        const struct prediction tried = try_prediction(misses[index].arguments);

        assert_false(is_within_15_percent(tried.real_gain, tried.gain));
        assert_string_equal(tried.caveat, misses[index].caveat);
    }
}

static void a_report_says_which_gains_to_check(void **state)
{
    const char *const report = report_of("alltoall --ranks 4 --count 16K");

    (void)state;
    assert_contains(report, "? --set link_megabits_per_second=200000\n");
    assert_contains(report, "  --set end_call_cycles=");
    assert_contains(report, "caveat   check a gain marked ? with a second run: messages would");
    assert_contains(report_of("gather --ranks 3 --count 64K --set port_buffer_bytes=10000"),
                    "PFC or DCQCN acted");
    assert_contains(report_of("alltoall --ranks 8 --count 512K"), "the run is too long");
    assert_lacks(report_of("gather --ranks 8 --count 16K"), "caveat");
}

static void a_window_can_be_the_bottleneck(void **state)
{
    static const char *const runs[] = {
        "sendrecv --count 64K --set mtu_bytes=1024",
        "sendrecv --count 256K --ranks 16 --root 15 --topology fat-tree",
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(runs); index++) {
        const struct prediction tried = try_prediction(runs[index]);

        assert_contains(tried.assignment, "window_packets=");
        assert_string_equal(tried.caveat, "null");
        assert_int_equal(tried.real_gain, tried.gain);
    }
}

static void each_kind_of_wait_is_named(void **state)
{
    static const struct {
        const char *arguments;
        const char *words;
    } cases[] = {
        {"sendrecv --count 16K --loss 10%", "resends and timeouts"},
        {"gather --ranks 8 --count 8K", "behind other traffic"},
        {"sendrecv", "route    rank 1 > 0 > 1\n"},
        {"sendrecv", "for its address message"},
        {"allreduce --ranks 4 --count 64 --algorithm " EXAMPLES "algorithms/ring-allreduce.xml",
         "taking notifications"},
        {"allreduce --count 64K --topology " EXAMPLES "topologies/two-racks.yaml",
         "bottleneck: topology file's rates; halving"},
        {"alltoall --ranks 8 --count 4K --topology leaf-spine --set leaf_ranks=4 "
         "--set oversubscription=4",
         "262,144 bytes must leave switch"},
        {"allreduce --ranks 4 --count 64K", "together must send 1,572,864 bytes"},
        {EXAMPLES "late-rank.yaml", "bottleneck: hosts' delays; halving"},
        {EXAMPLES "late-rank.yaml", "for its host to call"},
        {EXAMPLES "late-rank.yaml", "path     none: the run hung"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        assert_contains(report_of(cases[index].arguments), cases[index].words);
    }
}

static void a_lost_last_packet_costs_a_timeout(void **state)
{
    const char *const report = report_of(scratch_text(
        "lost.yaml", "cluster: {ranks: 2}\n"
                     "network: {set: {ack_timeout_ps: 1ms}, faults: [drop data from=0 nth=1]}\n"
                     "runs: [{calls: [{op: sendrecv, count: 16}]}]\n"));

    (void)state;
    assert_contains(report, "timeouts; --set ack_timeout_ps=500000000 might gain 500,000.0 ns");
}

static void resets_and_barriers_leave_nothing_unexplained(void **state)
{
    static const char *const runs[] = {
        EXAMPLES "tour.yaml",
        EXAMPLES "killed-with-pending.yaml",
        "allreduce --ranks 3 --runs 2",
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(runs); index++) {
        const char *const report = report_of(runs[index]);

        assert_contains(report, "bottleneck: ");
        assert_lacks(report, "    other ");
    }
}

static void json_has_the_same_facts(void **state)
{
    const char *const report =
        report_of("nop --json --set start_call_cycles=100 --set end_call_cycles=10 "
                  "--set clock_period_ps=1000");

    (void)state;
    assert_contains(report,
                    "\"critical_path\":{\"time_ps\":112000,\"split_ps\":{\"firmware\":110000,");
    assert_contains(report, "\"bottleneck\":{\"name\":\"start_call_cycles\",\"time_ps\":100000,"
                            "\"gain_ps\":50000,\"set\":\"start_call_cycles=50\",\"caveat\":null}");
    assert_contains(report, "\"lower_bound\":{\"time_ps\":0,\"resource\":\"none\"");
    assert_contains(report_of(EXAMPLES "late-rank.yaml --json"), "\"critical_path\":{\"none\":");
}

static void explore_refuses_it(void **state)
{
    (void)state;
    assert_contains(process_stderr(cclosim_expecting(2, "explore barrier --critical-path")),
                    "--critical-path");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(gains_hold_where_senders_meet),
        PROCESS_TEST(gains_that_miss_have_a_caveat),
        PROCESS_TEST(a_report_says_which_gains_to_check),
        PROCESS_TEST(a_window_can_be_the_bottleneck),
        PROCESS_TEST(each_kind_of_wait_is_named),
        PROCESS_TEST(resets_and_barriers_leave_nothing_unexplained),
        PROCESS_TEST(a_lost_last_packet_costs_a_timeout),
        PROCESS_TEST(json_has_the_same_facts),
        PROCESS_TEST(explore_refuses_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
