/* What `run`, `serve` and `cclo_emu` do about errata and findings, and with users' tables. */
#include <string.h>

#include "tests/support/process_server.h"
#include "tests/support/scratch.h"

#define WARNING "warning: real cards have the erratum alltoall-compressed here"

static uint32_t occurrences(const char *text, const char *part)
{
    uint32_t count = 0;

    for (text = strstr(text, part); text; text = strstr(text + 1, part)) {
        count++;
    }
    return count;
}

static struct process *run(int status, const char *operation, const char *options)
{
    struct process *const process = process_start(CCLOSIM_PROGRAM, "run %s %s", operation, options);

    process_expect_exit(process, status);
    return process;
}

static void run_warns_once_and_fails_if_asked(void **state)
{
    const char *const call = "alltoall --ranks 3 --wire-dtype float16 --runs 2";
    struct process *const warned = run(0, call, "--json");

    (void)state;
    assert_int_equal(occurrences(process_stderr(warned), WARNING), 1);
    assert_contains(process_stdout(warned), "\"errata\":[\"alltoall-compressed\"]");
    assert_contains(process_stdout(run(1, call, "--json --fail-on-errata")),
                    "{\"ok\":false,\"status\":\"error\"");
    assert_string_equal(
        process_stderr(run(0, call, "--fail-on-errata --ignore-errata alltoall-compressed")), "");
}

static void the_revision_picks_the_errata(void **state)
{
    (void)state;
    assert_contains(process_stdout(run(0, "sendrecv", "--json")), "\"errata\":[]");
    assert_contains(process_stdout(run(0, "sendrecv", "--json --revision a0ba7ea")),
                    "\"errata\":[\"rendezvous-advances-sequence\"]");
    assert_contains(
        process_stdout(run(0, "sendrecv", "--json --enact rendezvous-advances-sequence")),
        "\"errata\":[\"rendezvous-advances-sequence\"]");
    assert_contains(process_stderr(run(2, "nop", "--enact flat-reduce")),
                    "nearest is flat-reduce-writes-host-spare");
    assert_contains(process_stderr(run(2, "nop", "--enact alltoall-compressed")),
                    "alltoall-compressed");
}

static void a_finding_fails_an_enacted_run_only_if_asked(void **state)
{
    const char *const call = "sendrecv --enact rendezvous-advances-sequence";

    (void)state;
    assert_contains(process_stdout(run(0, call, "--json")),
                    "\"findings\":[{\"monitor\":\"sequence-disagreement\",\"rank\":1,\"cycle\":");
    run(1, call, "--fail-on-findings");
}

static void an_expected_hang_still_fails_if_asked(void **state)
{
    const char *const scenario = SOURCE_DIRECTORY "/examples/hang-after-alltoall.yaml";

    (void)state;
    run(0, scenario, "");
    run(1, scenario, "--fail-on-errata");
    run(1, scenario, "--fail-on-findings");
}

static void a_scenario_expects_no_values_without_payload(void **state)
{
    (void)state;
    run(0, SOURCE_DIRECTORY "/examples/second-run.yaml", "--no-payload");
}

static void runs_go_on_after_a_hang(void **state)
{
    struct process *const process =
        run(1, "allreduce --placement mixed --runs 2", "--enact host-flags-become-stream-flags");

    (void)state;
    assert_contains(process_stdout(process), "run 2: hang");
    assert_contains(process_stderr(process), "run 1: hang at cycle ");
}

static void allgather_alone_twice(struct socket_card *card)
{
    for (int turn = 0; turn < 2; turn++) {
        socket_card_check(card, cclo_allgather(card->world, socket_card_ramp(card, 0, 4),
                                               socket_card_ramp(card, 0, 4), 4, NULL));
    }
}

static struct process *serve_faulty_call(const char *options, int status)
{
    struct served served = served_start(1, options);

    served_begin_program(&served, NULL);
    allgather_alone_twice(served.cards[0]);
    served_stop(&served, status);
    return served.server;
}

static void serve_warns_once_and_fails_if_asked(void **state)
{
    struct process *const server = serve_faulty_call("--json", 0);

    (void)state;
    assert_int_equal(occurrences(process_stderr(server), "erratum allgather-sends-to-self"), 1);
    assert_contains(process_stdout(server), "\"errata\":[\"allgather-sends-to-self\"]");
    serve_faulty_call("--fail-on-errata", 1);
    serve_faulty_call("--fail-on-errata --ignore-errata allgather-sends-to-self", 0);
}

/* The guest asks for it, and the host's call is the one that meets the erratum. */
static void all_emulators_fail_if_one_is_asked_to(void **state)
{
    const uint32_t port = ports_reserve();
    struct process *const host = emu_start(port, 0, 2, "-b -c cyt_rdma");
    struct process *const guest = emu_start(port, 1, 2, "-b -c cyt_rdma --fail-on-errata");
    struct socket_card *const card = socket_card_open(port, 0, 2, NULL);

    (void)state;
    socket_card_check(card, cclo_comm_create(card->world, &(uint32_t){0}, 1, &card->world));
    allgather_alone_twice(card);
    socket_card_close(card);
    process_stop(guest, 1);
    process_stop(host, 1);
    assert_contains(process_stderr(host), "erratum allgather-sends-to-self");
}

static struct process *run_on_table(int status, const char *operation, const char *table)
{
    struct process *const process =
        process_start(CCLOSIM_PROGRAM, "run %s --json --input %s --output %s", operation,
                      scratch_text("in.csv", table), scratch_path("out.csv"));

    process_expect_exit(process, status);
    return process;
}

static void run_takes_a_table_and_gives_one(void **state)
{
    (void)state;
    assert_contains(process_stdout(run_on_table(0, "reduce_scatter", "1,-2\n0.5,40\n")),
                    "\"results\":[[2,-4],[1,80]]");
    assert_string_equal(scratch_read(scratch_path("out.csv"), NULL), "2,-4\n");
    run_on_table(0, "reduce --root 1 --dtype int64", "4611686018427387903\n");
    assert_string_equal(scratch_read(scratch_path("out.csv"), NULL), "9223372036854775806\n");
    assert_contains(
        process_stdout(run_on_table(0, "allreduce --wire-dtype float16", "60000,1e-9,nan,-inf\n")),
        "\"results\":[[\"inf\",0,\"nan\",\"-inf\"]");
}

static void no_input_is_written_over(void **state)
{
    const char *const table = scratch_text("kept.csv", "1,2\n");
    struct process *const process =
        process_start(CCLOSIM_PROGRAM, "run copy --input %s --trace %s", table, table);

    (void)state;
    process_expect_exit(process, 2);
    assert_string_equal(scratch_read(table, NULL), "1,2\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(run_warns_once_and_fails_if_asked),
        PROCESS_TEST(the_revision_picks_the_errata),
        PROCESS_TEST(a_finding_fails_an_enacted_run_only_if_asked),
        PROCESS_TEST(an_expected_hang_still_fails_if_asked),
        PROCESS_TEST(a_scenario_expects_no_values_without_payload),
        PROCESS_TEST(runs_go_on_after_a_hang),
        PROCESS_TEST(serve_warns_once_and_fails_if_asked),
        PROCESS_TEST(all_emulators_fail_if_one_is_asked_to),
        PROCESS_TEST(run_takes_a_table_and_gives_one),
        PROCESS_TEST(no_input_is_written_over),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
