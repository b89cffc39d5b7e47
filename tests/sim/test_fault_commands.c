/* What the commands say of a fabric in trouble. */
#include "core/error.h"
#include "tests/support/scratch.h"
#include "tests/support/socket_json.h"
#include "tests/support/traced.h"

#define EXAMPLES SOURCE_DIRECTORY "/examples/"

static const char *output_of(int status, const char *command, const char *file, const char *options)
{
    return process_stdout(cclosim_expecting(status, "%s %s %s", command, file, options));
}

static void an_incast_drops_only_without_pfc(void **state)
{
    const char *const paused = output_of(0, "run", EXAMPLES "incast.yaml", "--json --no-payload");
    const char *const lossy =
        output_of(0, "run", EXAMPLES "incast.yaml", "--json --congestion none");

    (void)state;
    assert_contains(paused, "\"dropped\":0,\"resent\":0,");
    assert_lacks(paused, "\"paused\":0,");
    assert_lacks(lossy, "\"dropped\":0,");
    assert_contains(lossy, "\"paused\":0,");
}

static void a_deadlock_names_its_links(void **state)
{
    struct process *const run = cclosim_expecting(0, "run " EXAMPLES "pause-deadlock.yaml");

    (void)state;
    assert_contains(process_stderr(run), "PFC deadlock");
    assert_contains(process_stderr(run), "e:a, a:b, b:c, c:d, d:e\n");
}

static void a_queue_pair_behind_a_deadlock_blames_the_pause(void **state)
{
    const char *const scenario = scratch_text(
        "behind.yaml",
        "cluster: {ranks: 6, rx_buffers: 2, rx_buffer_bytes: 4M}\n"
        "network:\n"
        "  topology: {links: [[r0, a], [r1, b], [r2, c], [r3, d], [r4, e], [r5, a],\n"
        "                     [a, b], [b, c], [c, d], [d, e], [e, a]]}\n"
        "  set: {port_buffer_bytes: 32K, window_packets: 256}\n"
        "runs:\n"
        "  - calls: [&s {op: send, ranks: 0, to: 2, count: 1M}, {<<: *s, ranks: 1, to: 3},\n"
        "            {<<: *s, ranks: 2, to: 4}, {<<: *s, ranks: 3, to: 0},\n"
        "            {<<: *s, ranks: 4, to: 1}, {delay: 1ms, ranks: 5},\n"
        "            {<<: *s, ranks: 5, to: 2, count: 4}]\n");

    (void)state;
    assert_contains(process_stderr(cclosim_expecting(1, "run %s --no-payload", scenario)),
                    "it was not lost, but b:c is paused");
}

static const char *complaints_of(int status, const char *network)
{
    struct error scenario;

    error_set(&scenario, "network: {%s}\nruns: [calls: [barrier]]\n", network);
    return process_stderr(
        cclosim_expecting(status, "run %s", scratch_text("barrier.yaml", scenario.text)));
}

/* Rank 1's NIC is full, and stays so until rank 2 has what rank 0 sends after the lost ACK. */
static void a_lost_ack_is_made_up_for_while_the_receiver_is_full(void **state)
{
    const char *const scenario = scratch_text(
        "full.yaml", "cluster: {ranks: 4, rx_buffers: 1, rx_buffer_bytes: 4K}\n"
                     "network:\n"
                     "  faults: [drop ack from=1 to=0 nth=1]\n"
                     "  set: {window_packets: 1, receive_queue_bytes: 4096}\n"
                     "runs:\n"
                     "  - calls: [&s {op: send, ranks: 0, to: 1, count: 4},\n"
                     "            {delay: 20us, ranks: 3}, {<<: *s, ranks: 3, count: 1008},\n"
                     "            {delay: 50us, ranks: 0}, *s, {<<: *s, to: 2},\n"
                     "            &r {op: recv, ranks: 2, from: 0, count: 4}, host_barrier,\n"
                     "            {<<: *r, ranks: 1},\n"
                     "            {<<: *r, ranks: 1, from: 3, count: 1008}, {<<: *r, ranks: 1}]\n");

    (void)state;
    assert_contains(output_of(0, "run", scenario, ""), "2 resent");
}

static void a_hang_without_timers_names_the_loss(void **state)
{
    (void)state;
    assert_contains(complaints_of(1, "faults: [drop data from=1], set: {timers: false}"),
                    "rank 1 to rank 0 has no timer, and SEND 0 was lost on r1:s0");
}

static void a_fault_that_hits_nothing_is_named(void **state)
{
    (void)state;
    assert_contains(complaints_of(0, "faults: [drop ack from=1 nth=3]"),
                    "'drop ack from=1 nth=3' hit nothing: only 1 packet matched");
    assert_contains(complaints_of(0, "faults: [drop ack from=1 link=r0:s0]"),
                    "hit nothing: no packet that it picked came to that link");
    assert_contains(complaints_of(0, "faults: [down link=r0:s0 at=1s]"),
                    "hit nothing: no packet entered that link while it was down");
    assert_lacks(complaints_of(0, "faults: [drop ack, down link=r0:s0 for=1ms, slow rank=1]"),
                 "hit nothing");
}

static void a_scenario_has_the_time_of_all_its_calls(void **state)
{
    const char *const scenario =
        scratch_text("two.yaml", "runs: [calls: [barrier, {delay: 1ms}, barrier]]\n");
    yajl_val report = tree_parse(output_of(0, "run", scenario, "--json"));

    (void)state;
    assert_in_range(tree_number(report, "time_ns"), 1000, 10000);
    assert_in_range(tree_number(report, "all_calls_ns"), 1002000, 1020000);
    assert_contains(output_of(0, "run", scenario, ""), " ns for the last call, 1,0");
    assert_lacks(output_of(0, "run", "barrier", ""), "last call");
    yajl_tree_free(report);
}

static void explain_points_at_the_corrupted_packet(void **state)
{
    const char *const trace = traced_run("flipped.trace", EXAMPLES "flipped-bit.yaml");
    const char *const text = output_of(0, "explain", trace, "");

    (void)state;
    /* Bit 77 of the second packet is in element 1026 of rank 2's block. */
    assert_contains(text, "element 9218 of gather's result");
    assert_contains(text, "WRITE 1 to rank 0 is corrupted on s0:r0");
    assert_contains(text, "bit 5 of byte 4105 of its message");
    assert_contains(output_of(0, "explain", trace, "--json"),
                    "\"first_bad_move\":null,\"first_bad_packet\":{");
    assert_contains(output_of(0, "explain", trace, "--rank 0 --element 9219"),
                    "Nothing goes astray");
    assert_contains(output_of(0, "replay", trace, "--roce standard"), "is now right");
}

static const char *traced_failure(const char *call, const char *fault)
{
    const char *const trace = scratch_path("failure.trace");
    struct error scenario;

    error_set(&scenario,
              "cluster: {ranks: 3, rx_buffer_bytes: 256}\n"
              "network: {roce: coyote-v1, faults: [%s]}\nruns: [calls: [{%s}]]\n",
              fault, call);
    cclosim_expecting(1, "run %s --trace %s", scratch_text("failure.yaml", scenario.text), trace);
    return trace;
}

static void it_follows_eager_data_and_headers_too(void **state)
{
    (void)state;
    assert_contains(output_of(0, "explain",
                              traced_failure("op: allreduce, count: 48, dtype: int32",
                                             "corrupt send from=1 nth=2 bit=600"),
                              ""),
                    "bit 0 of byte 75 of its message");
    assert_contains(output_of(0, "explain",
                              traced_failure("op: alltoall, count: 600, dtype: int32",
                                             "corrupt send from=1 nth=1 bit=194"),
                              ""),
                    "in the header's address");
}

static void a_queue_pair_that_gave_up_is_in_the_trace(void **state)
{
    const char *const trace = traced_failure("op: sendrecv, count: 16", "drop ack nth=1");
    const char *const packets = output_of(0, "show", trace, "--kind packets");

    (void)state;
    assert_contains(output_of(0, "explain", trace, ""), "gave up on SEND 0 after 12 retries");
    assert_contains(packets, "ACK 0 to rank 0 was lost on r2:s0");
    assert_contains(packets, "resend 12");
    assert_lacks(packets, "resend 13");
    cclosim_expecting(0, "replay %s", trace);
}

static void reprogramming_mends_a_dead_queue_pair(void **state)
{
    const char *const scenario =
        scratch_text("outage.yaml", "network: {faults: [down link=r1:s0 for=540ms]}\n"
                                    "runs:\n"
                                    "  - calls: [barrier]\n"
                                    "    expect: {status: hang, findings: [gave-up]}\n"
                                    "  - calls: [{delay: 1s}, barrier]\n"
                                    "    expect: {status: hang}\n"
                                    "  - reprogram: true\n"
                                    "    calls: [barrier]\n");

    (void)state;
    assert_contains(process_stderr(cclosim_expecting(0, "run %s", scenario)),
                    "nothing can move\n  the queue pair from rank 1 to rank 0 gave up");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(an_incast_drops_only_without_pfc),
        PROCESS_TEST(a_deadlock_names_its_links),
        PROCESS_TEST(a_queue_pair_behind_a_deadlock_blames_the_pause),
        PROCESS_TEST(a_lost_ack_is_made_up_for_while_the_receiver_is_full),
        PROCESS_TEST(a_hang_without_timers_names_the_loss),
        PROCESS_TEST(a_fault_that_hits_nothing_is_named),
        PROCESS_TEST(a_scenario_has_the_time_of_all_its_calls),
        PROCESS_TEST(explain_points_at_the_corrupted_packet),
        PROCESS_TEST(it_follows_eager_data_and_headers_too),
        PROCESS_TEST(a_queue_pair_that_gave_up_is_in_the_trace),
        PROCESS_TEST(reprogramming_mends_a_dead_queue_pair),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
