/* `cclosim explore`, as its users run it. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#define SHALLOW_QUEUE "--enact notification-queue-overflow"

/* Returns its stdout. */
static const char *explore(int status, const char *folder, const char *arguments)
{
    struct process *const process =
        process_start(CCLOSIM_PROGRAM, "explore %s --output %s", arguments, scratch_path(folder));

    process_expect_exit(process, status);
    assert_string_equal(process_stderr(process), "");
    return process_stdout(process);
}

/* Returns the scenario. */
static const char *assert_run_fails(const char *name, const char *complaint)
{
    struct process *const process = process_start(CCLOSIM_PROGRAM, "run %s", scratch_path(name));

    process_expect_exit(process, 1);
    assert_contains(process_stderr(process), complaint);
    return scratch_read(scratch_path(name), NULL);
}

static void it_finds_what_a_lost_acknowledgement_leads_to(void **state)
{
    (void)state;
    assert_contains(explore(1, "ack", "allreduce --ranks 3 --count 64 --roce coyote-v1"),
                    "error: ack-never-came");
    const char *const file =
        assert_run_fails("ack/error-ack-never-came.yaml", "gave up on SEND 0 after 12 retries");

    assert_contains(file, "  ranks: 2\n");
    assert_contains(file, "  faults:\n  - drop ack from=1 to=0 nth=1\nruns:\n- calls:\n"
                          "  - {op: allreduce, count: 1, dtype: float32, func: sum}\n  expect:");

    assert_string_equal(explore(0, "none", "allreduce --ranks 3 --count 64"),
                        "1,000 seeds from 1: none failed\n");
    assert_int_not_equal(access(scratch_path("none"), F_OK), 0);
}

static void it_finds_that_a_late_rank_overflows_the_notification_queue(void **state)
{
    (void)state;
    assert_contains(explore(1, "barrier", "barrier --ranks 16 --seeds 100 " SHALLOW_QUEUE),
                    "failed, 1 cause\n");
    const char *const file = assert_run_fails("barrier/hang-notification-queue-overflow.yaml",
                                              "writes a tenth pending notification");

    assert_contains(file, "  ranks: 12\n");
    assert_contains(file, "- calls:\n  - {delay: 5ns, ranks: 1}\n  - barrier\n  expect:");
    assert_lacks(file, "network");

    /* What plays no part is gone from the scenario. */
    explore(1, "ideal",
            "barrier --ranks 16 --seeds 30 --profile ideal --congestion dcqcn " SHALLOW_QUEUE);
    assert_string_equal(
        file, assert_run_fails("ideal/hang-notification-queue-overflow.yaml", "a tenth pending"));

    explore(0, "barrier", "barrier --ranks 11 --seeds 300 " SHALLOW_QUEUE);
}

static void it_finds_that_early_messages_fill_the_rx_buffers(void **state)
{
    const char *const path =
        scratch_text("early.yaml", "cluster: {ranks: 3, rx_buffers: 2, max_eager_bytes: 4K}\n"
                                   "runs:\n"
                                   "  - calls:\n"
                                   "    - {op: bcast, comm: [0, 2], root: 1, count: 16}\n"
                                   "    - {op: bcast, root: 1, count: 512}\n");
    struct error arguments;

    (void)state;
    error_set(&arguments, "%s --seeds 50 --json", path);
    const char *const json = explore(1, "early", arguments.text);

    assert_contains(json, "{\"ok\":false,\"first_seed\":1,\"seeds\":50,");
    assert_contains(json, "\"status\":\"hang\",\"cause\":\"early-messages-fill-rx-buffers\"");
    assert_contains(json,
                    "\"minimal\":true,\"ranks\":3,\"runs\":1,\"calls\":2,\"delays\":[\"rank 2");
    assert_run_fails("early/hang-early-messages-fill-rx-buffers.yaml",
                     "cause: early-messages-fill-rx-buffers");
}

static void an_operation_fails_here_if_it_does_in_run(void **state)
{
    const char *const out = explore(
        1, "blind", "gather --count 4K --roce coyote-v1 --no-payload --vary corrupt --seeds 20");

    (void)state;
    assert_contains(out, "error: corrupted");
    assert_contains(out, "error-corrupted.yaml --no-payload --fail-on-findings\n");
}

static void with_nothing_varied_only_the_chances_are_drawn_anew(void **state)
{
    (void)state;
    explore(0, "same", "sendrecv --count 16 --roce coyote-v1 --vary none --seeds 100");
    assert_contains(
        explore(1, "same",
                "sendrecv --count 16 --roce coyote-v1 --vary none --seeds 100 --loss 5%"),
        "error: ack-never-came");
}

static void like_faults_shrink_to_one_range_of_packets(void **state)
{
    const char *const path =
        scratch_text("tries.yaml", "cluster: {rx_buffer_bytes: 8K, max_eager_bytes: 8K}\n"
                                   "network:\n"
                                   "  faults: [drop data nth=1, drop data nth=3, drop data nth=5,\n"
                                   "    drop data nth=7, drop data nth=9, drop data nth=11,\n"
                                   "    drop data nth=13, drop data nth=15]\n"
                                   "runs: [calls: [{op: sendrecv, count: 1500}]]\n");
    struct error arguments;

    (void)state;
    error_set(&arguments, "%s --vary none --seeds 1", path);
    explore(1, "outage", arguments.text);
    assert_contains(assert_run_fails("outage/hang-packet-never-came.yaml", "gave up"),
                    "  faults:\n  - drop data nth=1-15\nruns:");
}

/* Any difference in a scenario would give it another name. */
static void the_number_of_jobs_changes_nothing(void **state)
{
    const char *const one = explore(1, "jobs", "sendrecv --roce coyote-v1 --seeds 200 --jobs 1");

    (void)state;
    assert_contains(one, "wrong: corruption");
    assert_string_equal(one, explore(1, "jobs", "sendrecv --roce coyote-v1 --seeds 200 --jobs 7"));
}

static void it_spares_files_and_quotes_their_names(void **state)
{
    static const char text[] = "runs: [{calls: [{op: alltoall, wire_dtype: float16}]}] # mine\n";
    struct error arguments;

    (void)state;
    assert_int_equal(mkdir(scratch_path("it's"), S_IRWXU), 0);
    const char *const path = scratch_text("it's/error-alltoall-compressed.yaml", text);

    error_set(&arguments, "%s --seeds 2 --fail-on-errata", path);
    const char *const out = explore(1, "it's", arguments.text);

    assert_contains(out, "it fails so with nothing varied");
    assert_contains(out, "to repeat it: cclosim run '/");
    assert_contains(out, "/it'\\''s/error-alltoall-compressed-2.yaml' --fail-on-errata\n");
    assert_string_equal(scratch_read(path, NULL), text);
}

/* Once it has opened the pipe, it is sure to catch the signal. */
static void an_interrupt_reports_what_there_is(void **state)
{
    const char *const path = scratch_path("pipe.yaml");

    (void)state;
    assert_int_equal(mkfifo(path, S_IRWXU), 0);
    struct process *const process = process_start(
        CCLOSIM_PROGRAM, "explore %s --seeds 1G --output %s", path, scratch_path("stopped"));
    FILE *const pipe = fopen(path, "w");

    assert_non_null(pipe);
    process_signal(process, SIGINT);
    fputs("{cluster: {ranks: 4}, runs: [{calls: [{op: recv, ranks: 0, from: 1}]}]}\n", pipe);
    fclose(pipe);
    process_expect_exit(process, 1);
    assert_contains(process_stdout(process), "0 seeds from 1 (interrupted, of 1,073,741,824)");
    assert_contains(process_stdout(process), "shrinks to 1 call on 2 ranks\n");
    assert_run_fails("stopped/hang-no-write.yaml", "rank 0 waits in recv for rank 1");
}

static void bad_usage_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"", "OP is missing"},
        {"barrier --vary timing,dorp", "there is no kind 'dorp'; did you mean drop?"},
        {"barrier --seeds 0", "--seeds takes a whole number from 1"},
        {"barrier --seed 18446744073709551615", "go past the last seed"},
        {"barrier --job 2", "did you mean --jobs?"},
        {"barrier --engine rtl", "the model engine only"},
        {"barrier --trace t", "it records nothing"},
        {"allreduce --input t.csv", "cannot hold a table"},
        {"bcast --root 2", "--root 2 is not among the ranks"},
        {"barrier --output " CCLOSIM_PROGRAM, "Not a directory"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        struct process *const process =
            process_start(CCLOSIM_PROGRAM, "explore %s", cases[index][0]);

        process_expect_exit(process, 2);
        assert_contains(process_stderr(process), cases[index][1]);
        assert_string_equal(process_stdout(process), "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(it_finds_what_a_lost_acknowledgement_leads_to),
        PROCESS_TEST(it_finds_that_a_late_rank_overflows_the_notification_queue),
        PROCESS_TEST(it_finds_that_early_messages_fill_the_rx_buffers),
        PROCESS_TEST(an_operation_fails_here_if_it_does_in_run),
        PROCESS_TEST(with_nothing_varied_only_the_chances_are_drawn_anew),
        PROCESS_TEST(like_faults_shrink_to_one_range_of_packets),
        PROCESS_TEST(the_number_of_jobs_changes_nothing),
        PROCESS_TEST(it_spares_files_and_quotes_their_names),
        PROCESS_TEST(an_interrupt_reports_what_there_is),
        PROCESS_TEST(bad_usage_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
