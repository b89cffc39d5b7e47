/* Seeded random jobs, each checked element by element against the reference. */
#include <stdio.h>
#include <string.h>

#include "tests/support/jobs.h"
#include "tests/support/test.h"

static void single_calls_are_right(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(3000); seed++) {
        const struct test_job job = random_job(seed, 1);

        assert_job_ok(&job);
    }
}

static void sequences_with_host_barriers_are_right(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(400); seed++) {
        struct test_job job = random_job(seed, MOST_CALLS);

        job.barrier_between_calls = true;
        assert_job_ok(&job);
    }
}

/* The explanation is not taken on trust: the hang must need three ranks, and a barrier cure it. */
static void assert_early_messages(struct test_job job, const struct verdict *verdict)
{
    if (verdict->status != RUN_HANG || job.cluster.ranks <= 2 ||
        !strstr(verdict->cause, "early-messages-fill-rx-buffers")) {
        print_job(&job);
        fputs(verdict->cause, stderr);
        fail();
    }
    job.barrier_between_calls = true;
    assert_job_ok(&job);
}

static void sequences_hang_only_when_early_messages_fill_rx_buffers(void **state)
{
    const uint64_t seeds = seeds_to_try(1000);
    uint64_t hangs = 0;

    (void)state;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        const struct test_job job = random_job(seed, MOST_CALLS);
        const struct verdict verdict = run_test_job(&job);

        if (verdict.status != RUN_OK) {
            assert_early_messages(job, &verdict);
            hangs++;
        }
    }
    print_message("%ju of %ju sequences hung so\n", (uintmax_t)hangs, (uintmax_t)seeds);
    assert_in_range(hangs, 1, seeds / 2);
}

static void rendezvous_sequences_never_hang(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(300); seed++) {
        struct test_job job = random_job(seed, MOST_CALLS);

        job.settings.rx_buffer_bytes = 64;
        job.settings.max_eager_bytes = 64;
        job.settings.spare_bytes = max32(job.settings.spare_bytes, 256);
        for (uint32_t index = 0; index < job.call_count; index++) {
            job.calls[index].compress = false;
            job.calls[index].count += 33;
        }
        assert_job_ok(&job);
    }
}

static void a_seed_gives_one_digest(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(100); seed++) {
        struct test_job job = random_job(seed, 2);

        job.calls[0] = (struct job_call){.operation = OP_COPY, .count = 5, .type = CCLO_INT64};
        const uint64_t digest = assert_job_ok(&job).digest;

        assert_int_equal(assert_job_ok(&job).digest, digest);
        job.cluster.card.alu = alu_portable();
        assert_int_equal(assert_job_ok(&job).digest, digest);
        job.seed++;
        assert_int_not_equal(assert_job_ok(&job).digest, digest);
    }
}

/* The design's claim to be exact: stepping every unit on every cycle changes nothing. */
static void skipping_idle_cycles_changes_nothing(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(200); seed++) {
        struct test_job job = random_job(seed, 2);

        job.barrier_between_calls = true;
        const struct verdict skipping = assert_job_ok(&job);

        job.cluster.card.never_skips = true;
        const struct verdict stepping = assert_job_ok(&job);

        assert_int_equal(stepping.digest, skipping.digest);
        assert_true(stepping.events > skipping.events);
    }
}

static void timing_does_not_depend_on_payload(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(200); seed++) {
        struct test_job job = random_job(seed, 1);
        const struct verdict full = assert_job_ok(&job);

        job.cluster.card.no_payload = true;
        const struct verdict empty = assert_job_ok(&job);

        assert_int_equal(empty.time, full.time);
        assert_int_equal(empty.events, full.events);
    }
}

/* Blocks larger than all that the network holds, with no rx buffer to spare. */
static void rings_do_not_lock_up_on_large_blocks(void **state)
{
    static const enum operation rings[] = {OP_ALLGATHER, OP_REDUCE_SCATTER, OP_ALLREDUCE};

    (void)state;
    for (uint32_t buffers = 1; buffers <= 3; buffers++) {
        for (size_t index = 0; index < ARRAY_LENGTH(rings); index++) {
            const uint32_t count = rings[index] == OP_ALLREDUCE ? 256 * KIB : 128 * KIB;
            const struct test_job job = {
                .cluster = cluster_default_config(4),
                .settings = {buffers, MIB, MIB, 256 * KIB, 2 * MIB},
                .calls = {{.operation = rings[index], .count = count, .type = CCLO_INT32}},
                .call_count = 1,
            };

            assert_job_ok(&job);
        }
    }
}

static void many_ranks_outgrow_exchange_memory(void **state)
{
    struct test_job job = {
        .cluster = cluster_default_config(400),
        .settings = cclo_complete_settings((struct cclo_settings){0}),
        .calls = {{.operation = OP_ALLREDUCE, .count = 20000, .type = CCLO_FLOAT16}},
        .call_count = 1,
    };

    (void)state;
    assert_contains(run_test_job(&job).cause, "exchange memory has no room");
    job.cluster.card.exchange_bytes = device_exchange_bytes_needed(&job.settings, 400);
    assert_job_ok(&job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_calls_are_right),
        cmocka_unit_test(sequences_with_host_barriers_are_right),
        cmocka_unit_test(sequences_hang_only_when_early_messages_fill_rx_buffers),
        cmocka_unit_test(rendezvous_sequences_never_hang),
        cmocka_unit_test(a_seed_gives_one_digest),
        cmocka_unit_test(skipping_idle_cycles_changes_nothing),
        cmocka_unit_test(timing_does_not_depend_on_payload),
        cmocka_unit_test(rings_do_not_lock_up_on_large_blocks),
        cmocka_unit_test(many_ranks_outgrow_exchange_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
