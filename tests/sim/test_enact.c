/* Each erratum that can be enacted does what it does on ACCL's design, and only where predicted. */
#include "tests/support/jobs.h"
#include "tests/support/played.h"
#include "tests/support/test.h"

#define CARD_FAULTS                                                                                \
    "host-flags-become-stream-flags, rendezvous-advances-sequence, eager-overruns-rx-buffer"

/* The program of Xilinx/ACCL#196, twice. */
static const struct played *play_twice(const char *enact, uint32_t count, const char *first,
                                       const char *between, const char *second)
{
    return play("cluster: {revision: a0ba7ea, enact: %s, rx_buffers: 2, rx_buffer_bytes: 64,\n"
                "          max_eager_bytes: 64, max_segment_bytes: 4M}\n"
                "runs:\n"
                "  - calls: &calls [barrier, {op: allreduce, count: %u, dtype: int32,\n"
                "                             placement: host, input: index}]\n"
                "    expect: {%s}\n"
                "  - {calls: *calls, %s expect: {%s}}\n",
                enact, count, first, between, second);
}

static void the_second_run_is_wrong(void **state)
{
    (void)state;
    play_twice("all", 512,
               "state: [{rank: 0, peer: 1, inbound: 64, outbound: 64},"
               " {rank: 0, rx_buffer: 0, length: 32, sequence: 62},"
               " {rank: 0, rx_buffer: 1, length: 32, sequence: 63}]",
               "",
               "status: wrong, wrong: 511, state: [{rank: 0, peer: 1, inbound: 0, outbound: 1},"
               " {rank: 1, peer: 0, inbound: 1, outbound: 1}, {rank: 0, rx_buffer: 0, length: 0},"
               " {rank: 0, elements: {0: 0, 1: 1, 511: 511}},"
               " {rank: 0, host_reads: 98, host_writes: 66, card_reads: 65, card_writes: 64}]");
    play_twice("all", 4096, "state: [{rank: 0, peer: 1, inbound: 512}]", "",
               "status: wrong, wrong: 4095");
}

static void reprogramming_or_one_patch_cures_it(void **state)
{
    (void)state;
    play_twice("all", 512, "wrong: 0", "reprogram: true,", "wrong: 0");
    play_twice("[config-count-not-written, return-code-ignored, " CARD_FAULTS "]", 512, "wrong: 0",
               "", "wrong: 0, state: [{rank: 0, peer: 1, inbound: 0, outbound: 1}]");
}

static void the_drivers_faults_only_hide_it(void **state)
{
    (void)state;
    play_twice("[flat-reduce-writes-host-spare, return-code-ignored, " CARD_FAULTS "]", 512,
               "status: wrong, wrong: 511", "", "status: wrong, wrong: 511");

    const struct played *const seen =
        play_twice("[flat-reduce-writes-host-spare, config-count-not-written]", 512,
                   "status: error", "", "status: error");

    assert_contains(seen->runs[0].cause.text, "the eager limit is below the size of an rx buffer");
}

static void mains_firmware_is_right_both_times(void **state)
{
    (void)state;
    play_twice("[config-count-not-written, return-code-ignored, eager-overruns-rx-buffer]", 512,
               "state: [{rank: 0, peer: 1, inbound: 64, outbound: 64}]", "",
               "state: [{rank: 0, peer: 1, inbound: 0, outbound: 0}]");
}

static const struct outcome *play_call(const char *cluster, const char *calls, const char *expect)
{
    return play("cluster: {revision: a0ba7ea, %s}\nruns: [{calls: [%s], expect: {%s}}]", cluster,
                calls, expect)
        ->runs;
}

static void host_flags_become_stream_flags(void **state)
{
    const char *const cluster = "enact: host-flags-become-stream-flags, rx_buffer_bytes: 4K";

    (void)state;
    play_call(cluster, "{op: allreduce, count: 2K, placement: host}",
              "state: [{rank: 0, peer: 1, outbound: 2}], errata: host-flags-become-stream-flags");
    play_call(cluster, "{op: allreduce, count: 2K, placement: src-host}", "status: wrong");
    play_call(cluster, "{op: allreduce, count: 2K, placement: mixed}", "status: hang");
    play_call(cluster, "{op: reduce_scatter, count: 2K, placement: dst-host}",
              "state: [{rank: 1, peer: 0, inbound: 2}]");
    assert_contains(
        play_call(cluster, "{op: reduce_scatter, count: 2K, placement: host}", "status: hang")
            ->hang,
        "data on its kernel stream");
}

static void a_write_takes_a_number_for_each_segment(void **state)
{
    (void)state;
    play_call("enact: rendezvous-advances-sequence", "{op: sendrecv, count: 1025}",
              "state: [{rank: 0, peer: 1, outbound: 5}, {rank: 1, peer: 0, inbound: 0}]");
}

static void an_overrun_spoils_the_next_rx_buffer(void **state)
{
    const char *const calls = "{delay: 50us, ranks: 1}, {op: scatter, count: 2K}, "
                              "{op: scatter, count: 2K}";

    (void)state;
    play_call("max_eager_bytes: 8K, max_segment_bytes: 8K", calls,
              "errata: eager-overruns-rx-buffer");
    play_call("max_eager_bytes: 8K, max_segment_bytes: 8K, enact: eager-overruns-rx-buffer", calls,
              "status: wrong, findings: stray-write");
}

static void the_tenth_pending_notification_blocks(void **state)
{
    static const char *const calls[] = {
        "{delay: 100us, ranks: 1}, barrier",
        "{delay: 100us, ranks: 1}, {op: alltoall, count: 8}",
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(calls); index++) {
        play_call("ranks: 11, enact: notification-queue-overflow", calls[index], "status: ok");
        play_call("ranks: 12", calls[index], "errata: notification-queue-overflow");
        assert_contains(
            play_call("ranks: 12, enact: notification-queue-overflow", calls[index], "status: hang")
                ->hang,
            "a tenth pending notification");
    }
}

/* Only a notification that came while a call was waiting has been counted. */
static void a_reset_keeps_the_count_of_pending_notifications(void **state)
{
    const char *const cluster = "ranks: 3, enact: soft-reset-keeps-pending-count";

    (void)state;
    play_call(cluster, "{op: recv, ranks: 2, from: 0, kill_after: 20us}, reset, barrier",
              "findings: left-over");
    play_call(
        cluster,
        "{op: recv, ranks: 2, from: 0, kill_after: 20us}, "
        "{op: send, ranks: 0, to: 1, kill_after: 20us}, reset, {op: bcast, count: 4}, barrier",
        "status: hang, errata: soft-reset-keeps-pending-count");
}

/* The driver's two faults are left out, since every program meets them. */
static void enacted_faults_act_only_where_they_are_predicted(void **state)
{
    const errata_set enacted = errata_enactable(REVISION_A0BA7EA) &
                               ~erratum_bit(CONFIG_COUNT_NOT_WRITTEN) &
                               ~erratum_bit(RETURN_CODE_IGNORED);
    uint64_t failures = 0;

    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(600); seed++) {
        struct test_job job = random_job(seed, 1);

        job.cluster.card.revision = REVISION_A0BA7EA;
        job.cluster.card.enacted = enacted;
        const struct verdict verdict = run_test_job(&job);

        if (verdict.status != RUN_OK && verdict.errata == 0) {
            print_job(&job);
            fail_msg("no erratum is predicted: %s", verdict.cause);
        }
        failures += verdict.status != RUN_OK;
    }
    assert_true(failures > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_second_run_is_wrong),
        cmocka_unit_test(reprogramming_or_one_patch_cures_it),
        cmocka_unit_test(the_drivers_faults_only_hide_it),
        cmocka_unit_test(mains_firmware_is_right_both_times),
        cmocka_unit_test(host_flags_become_stream_flags),
        cmocka_unit_test(a_write_takes_a_number_for_each_segment),
        cmocka_unit_test(an_overrun_spoils_the_next_rx_buffer),
        cmocka_unit_test(the_tenth_pending_notification_blocks),
        cmocka_unit_test(a_reset_keeps_the_count_of_pending_notifications),
        cmocka_unit_test(enacted_faults_act_only_where_they_are_predicted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
