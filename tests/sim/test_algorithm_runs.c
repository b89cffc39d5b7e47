/* MSCCL algorithms on the cards. */

#include "sim/settings.h"
#include "tests/support/accl_log.h"
#include "tests/support/algorithm_jobs.h"
#include "tests/support/algorithms.h"
#include "tests/support/test.h"

static void right_algorithms_run_right(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(400); seed++) {
        struct random random = random_from(seed);
        struct loaded_algorithm *const loaded = load_for_test(random_algorithm(&random));
        const struct test_job job = algorithm_job(loaded, seed);

        assert_int_equal(assert_job_ok(&job).errata, 0);
        algorithm_unload(loaded);
    }
}

/* With no barrier, a fast rank's next address messages come while a slow one is still at work. */
static void they_mix_with_built_in_calls(void **state)
{
    static const enum operation others[] = {OP_BARRIER, OP_ALLTOALL, OP_ALLREDUCE, OP_SCATTER};

    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(100); seed++) {
        struct random random = random_from(seed);
        struct loaded_algorithm *const loaded = load_for_test(random_algorithm(&random));
        struct test_job job = algorithm_job(loaded, seed);

        job.settings.spare_bytes = max32(job.settings.spare_bytes, 4 * KIB);
        job.call_count = 4;
        job.calls[1] = job.calls[0];
        job.calls[2] = (struct job_call){.operation = PICK(&random, others), .count = 101};
        job.calls[3] = job.calls[0];
        assert_job_ok(&job);
        algorithm_unload(loaded);
    }
}

static void without_payload_the_timing_is_the_same(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(40); seed++) {
        struct random random = random_from(seed);
        struct loaded_algorithm *const loaded = load_for_test(random_algorithm(&random));
        struct test_job job = algorithm_job(loaded, seed);
        const struct verdict full = assert_job_ok(&job);

        job.cluster.card.never_skips = job.calls[0].count < KIB && job.longest_delay_ns == 0 &&
                                       job.cluster.fabric.faults.chances[FAULT_DROP] == 0;
        assert_int_equal(assert_job_ok(&job).digest, full.digest);
        job.cluster.card.no_payload = true;
        assert_int_equal(assert_job_ok(&job).time, full.time);
        algorithm_unload(loaded);
    }
}

static struct test_job plain_job(const struct loaded_algorithm *loaded, uint32_t count)
{
    struct test_job job = {
        .cluster = cluster_default_config(loaded->algorithm->gpu_count),
        .settings = cclo_complete_settings((struct cclo_settings){.rx_buffers = 1}),
        .calls = {{.operation = loaded->algorithm->operation, .count = count, .type = CCLO_INT32}},
        .call_count = 1,
    };

    job.cluster.algorithm = loaded;
    return job;
}

static struct verdict run_sketch(enum operation operation, const char *sketch, uint32_t count)
{
    const struct algorithm_shape shape = {.operation = operation, .gpus = 2};
    struct loaded_algorithm *const loaded = load_for_test(sketch_algorithm(shape, 2, sketch));
    const struct test_job job = plain_job(loaded, count);
    const struct verdict verdict = run_test_job(&job);

    algorithm_unload(loaded);
    return verdict;
}

/* Taken in the order of their blocks, these steps would wait for each other. */
static void blocks_do_not_hold_each_other_up(void **state)
{
    (void)state;
    assert_int_equal(run_sketch(OP_ALLGATHER,
                                "0 <1: r o1; 0 >1: s o0 ^2.0; 0: cpy i0 o0 !;"
                                "1 <0: r o0; 1 >0: s o1 ^2.0; 1: cpy i0 o1 !;",
                                256 * KIB)
                         .status,
                     RUN_OK);

    /* GPU 1 takes the two channels in the other order than GPU 0 fills them. */
    assert_int_equal(run_sketch(OP_BCAST,
                                "0 >1 @0: s i0 !; 0 >1 @1: s i1 ^0.0;"
                                "1 <0 @0: r i0 ^1.0; 1 <0 @1: r i1 !;",
                                256 * KIB)
                         .status,
                     RUN_OK);
}

/* Each block awaits the next, so all but one sleep. The counts lie round a word of their bits. */
static void a_long_chain_of_blocks_is_woken_in_turn(void **state)
{
    static const uint32_t block_counts[] = {63, 64, 65, 128, 200};

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(block_counts); index++) {
        const char *sketch = "1 <0: r i0 *2; 0 >1: s i0 *2 ^1.0;";

        for (uint32_t block = 2; block < block_counts[index]; block++) {
            sketch = text_of("%s 0: cpy i0 s0 ^%u.0 !;", sketch, block);
        }
        assert_int_equal(run_sketch(OP_BCAST, text_of("%s 0: cpy i0 s0 !;", sketch), 16).status,
                         RUN_OK);
    }
}

/* The call has one buffer, and the root's output is used for other things before it is filled. */
static void a_bcast_out_of_place_keeps_its_buffers_apart(void **state)
{
    const struct algorithm_shape shape = {.operation = OP_BCAST, .gpus = 2};
    struct algorithm *const algorithm = sketch_algorithm(
        shape, 2, "0 >1: cpy i1 o0, s i0, s o0, cpy i0 o0 *2; 1 <0: r i1, r o1, cpy i1 o0;");

    (void)state;
    algorithm->is_in_place = false;
    struct loaded_algorithm *const loaded = load_for_test(algorithm);
    const struct test_job job = plain_job(loaded, 100);

    assert_job_ok(&job);
    algorithm_unload(loaded);
}

static void a_hang_names_the_blocks_that_wait(void **state)
{
    const struct verdict verdict = run_sketch(OP_ALLGATHER,
                                              "0 <1: r o1 !; 0 >1: cpy i0 o0, s o0 ^0.0;"
                                              "1 <0: r o0 !; 1 >0: cpy i0 o1, s o1 ^0.0;",
                                              16);

    (void)state;
    assert_int_equal(verdict.status, RUN_HANG);
    assert_contains(verdict.cause, "rank 0 waits in allgather for rank 1, tag 0, to write its data "
                                   "by rendezvous\n    in thread block 0, step 0 (r, line ");
    assert_contains(verdict.cause, "rank 1 waits in allgather for its thread block 0 to publish "
                                   "step 0\n    in thread block 1, step 1 (s, line ");
}

static void a_message_that_no_step_receives_is_left_over(void **state)
{
    (void)state;
    assert_contains(
        run_sketch(OP_BCAST, "0 >1: s i0 *2, s i0; 1 <0: r i0 *2, cpy i0 s0;", 16).cause,
        "a soft reset drops a done message from rank 0");
}

/* Blocks take short turns, so no one receiver has all senders to itself while the others idle. */
static void all_pairs_keeps_the_links_busy(void **state)
{
    const struct algorithm_shape shape = {OP_ALLTOALL, .gpus = 8, .channels = 1, .count = 1};
    struct loaded_algorithm *const loaded = load_for_test(all_pairs_algorithm(shape));
    struct test_job job = plain_job(loaded, 128 * KIB);
    const picoseconds on_the_link = UINT64_C(7) * 512 * KIB * 80; /* 80 ps a byte at 100 Gb/s */

    (void)state;
    settings_use_profile(&job.cluster, PROFILE_U55C_1); /* whose firmware costs next to nothing */
    job.cluster.card.no_payload = true;
    assert_in_range(assert_job_ok(&job).time, on_the_link, on_the_link * 5 / 4);
    algorithm_unload(loaded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_algorithms_run_right),
        cmocka_unit_test(they_mix_with_built_in_calls),
        cmocka_unit_test(without_payload_the_timing_is_the_same),
        cmocka_unit_test(blocks_do_not_hold_each_other_up),
        cmocka_unit_test(a_long_chain_of_blocks_is_woken_in_turn),
        cmocka_unit_test(a_bcast_out_of_place_keeps_its_buffers_apart),
        cmocka_unit_test(a_hang_names_the_blocks_that_wait),
        cmocka_unit_test(a_message_that_no_step_receives_is_left_over),
        cmocka_unit_test(all_pairs_keeps_the_links_busy),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
