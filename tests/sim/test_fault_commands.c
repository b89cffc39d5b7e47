/* What the commands say of a fabric in trouble. */
#include "core/error.h"
#include "tests/support/scratch.h"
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
        PROCESS_TEST(explain_points_at_the_corrupted_packet),
        PROCESS_TEST(it_follows_eager_data_and_headers_too),
        PROCESS_TEST(a_queue_pair_that_gave_up_is_in_the_trace),
        PROCESS_TEST(reprogramming_mends_a_dead_queue_pair),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
