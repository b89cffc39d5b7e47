/* `cclosim diff`, from outside. */
#include <stdio.h>
#include <string.h>

#include "core/registers.h"
#include "tests/support/process_server.h"
#include "tests/support/random_events.h"
#include "tests/support/scratch.h"
#include "tests/support/socket_json.h"
#include "tests/support/traced.h"

static const char *diff_of(const char *a, const char *b, int status)
{
    return process_stdout(cclosim_expecting(status, "diff %s %s", a, b));
}

static void assert_in_order(const char *text, const char *const *parts)
{
    for (; *parts; parts++) {
        assert_contains(text, *parts);
        text = strstr(text, *parts);
    }
}

static void the_second_run_is_told_from_its_start(void **state)
{
    const char *const text = diff_of(traced_second_run(), "", 1);

    (void)state;
    assert_in_order(text,
                    (const char *[]){
                        "all ranks  count register: 0 against 512\n",
                        "the first difference",
                        "eager limit 64: got 0 (refused, stays 32,768) against got 512 (acc",
                        "then:",
                        "all ranks  call 6, allreduce: eager with 64 messages against rendez",
                        "verdict: ok against wrong\n",
                        "wrong elements: 0 against 511\n",
                        "stray-write: none against",
                        "rank 0     sequence numbers in/out: 64/64 against 0/1\n",
                        "rank 0     rx buffers: 2 used, by message 62 to 63 against untouched",
                        NULL,
                    });
    assert_lacks(text, "barrier"); /* it gets the stale count too, but has no use for it */
}

static void json_leads_with_the_first_difference(void **state)
{
    yajl_val report = tree_parse(diff_of(traced_second_run(), "--runs 3,2 --json", 1));
    yajl_val first = tree_member(report, "first", yajl_t_object);

    (void)state;
    assert_non_null(tree_member(report, "matters", yajl_t_true));
    assert_string_equal(tree_string(first, "topic"), "count-register");
    assert_string_equal(tree_string(first, "b"), "got 512 (accepted)");
    assert_int_equal(tree_member(first, "ranks", yajl_t_array)->u.array.len, 2);
    yajl_tree_free(report);
}

static void a_message_that_comes_before_its_recv_was_not_left_over(void **state)
{
    const char *const early = scratch_text(
        "early.yaml", "runs: [{calls: [{delay: 50us, ranks: 1}, {op: sendrecv, count: 4}]}]");

    (void)state;
    assert_lacks(diff_of(traced_run("early", early), traced_run("prompt", "sendrecv --count 4"), 0),
                 "rx buffers");
}

static void times_and_other_inputs_do_not_matter(void **state)
{
    static const char *const programs[] = {"allreduce --ranks 5 --count 100 --runs 2",
                                           "alltoall --ranks 4 --count 600 --runs 2",
                                           "scatter --ranks 5 --count 600 --runs 2"};

    (void)state;
    assert_contains(diff_of(traced_second_run(), "--runs 1,3", 0), "no difference that matters");
    for (size_t index = 0; index < ARRAY_LENGTH(programs); index++) {
        const char *const path = traced_run("a.trace", programs[index]);
        char ideal[100];

        snprintf(ideal, sizeof ideal, "%s --profile ideal --seed 9", programs[index]);
        assert_contains(diff_of(path, "", 0), "no difference that matters");
        assert_in_order(diff_of(path, traced_run("b.trace", ideal), 0),
                        (const char *[]){"no difference that matters\n", "cycles against",
                                         "the inputs differ", "  start_call_cycles: ", NULL});
    }
}

static void a_late_rank_does_not_matter(void **state)
{
    const char *const scenario =
        scratch_text("late.yaml", "cluster: {ranks: 4}\n"
                                  "runs:\n"
                                  "  - calls:\n"
                                  "      - {delay: 50us, ranks: 1}\n"
                                  "      - &sum {op: reduce_scatter, count: 600, dtype: int32}\n"
                                  "  - calls: [{delay: 50us, ranks: 2}, *sum]\n");

    (void)state;
    assert_contains(diff_of(traced_run("a.trace", scenario), "", 0), "no difference that matters");
}

static void two_traces_show_what_was_asked(void **state)
{
    const char *const path = traced_run("a.trace", "bcast --ranks 3 --count 10");

    (void)state;
    assert_contains(diff_of(path, traced_run("b.trace", "bcast --ranks 3 --count 10"), 0),
                    "identical");
    assert_contains(diff_of(path, traced_run("b.trace", "bcast --ranks 3 --count 20"), 1),
                    "all ranks  call 5: bcast, count 10 against bcast, count 20\n");
    assert_contains(diff_of(path, traced_run("b.trace", "bcast --ranks 4 --count 10"), 1),
                    "ranks: 3 against 4\n");
    assert_contains(diff_of(path, traced_run("b.trace", "bcast --ranks 3 --count 10 --runs 2"), 1),
                    "no such call against soft reset\n");
}

static void of_many_runs_the_first_that_differs_is_told(void **state)
{
    const struct trace_event events[] = {
        {.kind = TRACE_PROGRAM, .program = {1}},
        {.kind = TRACE_CALL, .call = {.operation = OP_NOP}},
        {.kind = TRACE_PROGRAM, .program = {2}},
        {.kind = TRACE_CALL, .call = {.operation = OP_NOP}},
        {.kind = TRACE_CALL_END},
    };

    (void)state;
    assert_in_order(
        diff_of(traced_events("a.trace", events, 5), traced_events("b.trace", events, 4), 1),
        (const char *[]){"run 2 of ", "the first run whose calls differ",
                         "call 1, nop: succeeds against never ends\n", NULL});
}

static const struct trace_event scatter[] = {
    {.kind = TRACE_PROGRAM, .program = {1}},
    {.kind = TRACE_FILL, .fill = {.address = 0x1000, .bytes = 8, .seed = 1}},
    {.kind = TRACE_CALL, .call = {.operation = OP_SCATTER, .op0 = 0x1000}},
    {.kind = TRACE_MOVE, .cause = 3, .move = {.result = TRACE_PEER, .target = 1}},
    {.kind = TRACE_MOVE, .cause = 3, .move = {.result = TRACE_PEER, .target = 2}},
    {.kind = TRACE_MESSAGE, .cause = 4, .message = {.peer = 1}},
    {.kind = TRACE_MESSAGE, .cause = 5, .message = {.peer = 2}},
    {.kind = TRACE_CALL_END, .cause = 3},
    {.kind = TRACE_READ_MEMORY, .memory = {.bytes = 8, .hash = 5}},
};

static const char *against_scatter(const struct trace_event *events, int status)
{
    return diff_of(traced_events("a.trace", scatter, ARRAY_LENGTH(scatter)),
                   traced_events("b.trace", events, ARRAY_LENGTH(scatter)), status);
}

static void peers_matter_but_not_their_order_or_addresses(void **state)
{
    struct trace_event events[ARRAY_LENGTH(scatter)];

    (void)state;
    memcpy(events, scatter, sizeof events);
    events[1].fill.address = events[2].call.op0 = events[3].move.op0_address = 0x9000;
    events[3].move.target = events[5].message.peer = 2;
    events[4].move.target = events[6].message.peer = 1;
    assert_contains(against_scatter(events, 0), "no difference that matters");
    events[6].message.peer = 2;
    assert_contains(against_scatter(events, 1), "2 messages, but with other peers");
}

static void results_matter_if_the_inputs_are_the_same(void **state)
{
    struct trace_event events[ARRAY_LENGTH(scatter)];

    (void)state;
    memcpy(events, scatter, sizeof events);
    events[8].memory.hash++;
    assert_contains(against_scatter(events, 1), "rank 0     results of the same inputs");
    events[1].fill.seed++;
    assert_contains(against_scatter(events, 0), "the inputs differ, and the results differ");
}

static void a_cut_is_no_difference(void **state)
{
    const char *const whole = traced_events("a.trace", scatter, ARRAY_LENGTH(scatter));
    size_t length = 0;
    char *const bytes = scratch_read(whole, &length);

    (void)state;
    for (size_t kept = length - 1; kept > length / 3; kept -= 70) {
        struct process *const process =
            cclosim_expecting(0, "diff %s %s", whole, scratch_bytes("b.trace", bytes, kept));

        assert_contains(process_stdout(process), "a trace stops early");
        assert_contains(process_stderr(process), "cut off");
    }
    bytes[length / 2] ^= 1;
    diff_of(whole, scratch_bytes("b.trace", bytes, length), 2);
}

static void two_programs_on_a_server_are_two_runs(void **state)
{
    const char *const path = scratch_path("served.trace");
    char options[300];

    (void)state;
    snprintf(options, sizeof options, "--trace %s", path);
    struct served served = served_start(2, options);

    served_begin_program(&served, NULL);
    served_end_program(&served);
    served_begin_program(&served, NULL);
    served_stop(&served, 0);
    assert_contains(diff_of(path, "", 0), "no difference that matters");
}

static void events_that_make_no_sense_do_no_harm(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 5; seed++) {
        const char *const a = write_random_trace("a.trace", random_events_from(seed, 3), 3000, 500);
        const char *const b =
            write_random_trace("b.trace", random_events_from(seed + 9, 3), 3000, 500);

        assert_contains(diff_of(a, a, 0), "identical");
        assert_contains(diff_of(a, b, 1), "against");
    }
}

static void bad_usage_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"--runs 2", "--runs takes two runs"},     {"--runs 0,1", "--runs takes two runs"},
        {"--runs 1,4", "has 3 runs, so no run 4"}, {"b c", "one trace or two, not 3"},
        {"missing.trace", "missing.trace"},
    };
    const char *const path = traced_second_run();

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        assert_contains(process_stderr(cclosim_expecting(2, "diff %s %s", path, cases[index][0])),
                        cases[index][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(the_second_run_is_told_from_its_start),
        PROCESS_TEST(json_leads_with_the_first_difference),
        PROCESS_TEST(a_message_that_comes_before_its_recv_was_not_left_over),
        PROCESS_TEST(times_and_other_inputs_do_not_matter),
        PROCESS_TEST(a_late_rank_does_not_matter),
        PROCESS_TEST(two_traces_show_what_was_asked),
        PROCESS_TEST(of_many_runs_the_first_that_differs_is_told),
        PROCESS_TEST(peers_matter_but_not_their_order_or_addresses),
        PROCESS_TEST(results_matter_if_the_inputs_are_the_same),
        PROCESS_TEST(a_cut_is_no_difference),
        PROCESS_TEST(two_programs_on_a_server_are_two_runs),
        PROCESS_TEST(events_that_make_no_sense_do_no_harm),
        PROCESS_TEST(bad_usage_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
