/* All ranks in the test's own process, as users write it: with the public header alone. */
#include "host/cclo.h"
#include "tests/support/algorithms.h"
#include "tests/support/scratch.h"
#include "tests/support/traced.h"

#define ALGORITHMS SOURCE_DIRECTORY "/examples/algorithms/"

enum {
    COUNT = 4096
};

static struct cclo_cluster *cluster_with(uint32_t ranks, const char *const *options)
{
    struct cclo_cluster *cluster = NULL;

    if (cclo_cluster_create(ranks, options, &cluster) != CCLO_OK) {
        fail_msg("%s", cclo_cluster_error(cluster));
    }
    return cluster;
}

/* Its array is larger than the stacks of `cclosim run`'s own hosts. */
static enum cclo_status sum_ones(struct cclo *cclo, void *argument)
{
    int32_t values[100 * COUNT];
    int32_t *const sum = argument;
    struct cclo_buffer *source = NULL;
    struct cclo_buffer *result = NULL;

    for (size_t index = 0; index < ARRAY_LENGTH(values); index++) {
        values[index] = 1;
    }
    assert_int_equal(cclo_buffer_create(cclo, CCLO_INT32, COUNT, CCLO_HOST_MEMORY, &source), 0);
    assert_int_equal(cclo_buffer_create(cclo, CCLO_INT32, COUNT, CCLO_HOST_MEMORY, &result), 0);
    assert_int_equal(cclo_buffer_write(source, 0, values, COUNT), CCLO_OK);
    assert_int_equal(cclo_allreduce(cclo_world(cclo), source, result, COUNT, CCLO_SUM, NULL), 0);
    return cclo_buffer_read(result, COUNT - 1, sum, 1);
}

static uint64_t digest_with(const char *const *options, int32_t right_sum)
{
    struct cclo_cluster *const cluster = cluster_with(3, options);
    int32_t sum = 0;

    assert_int_equal(cclo_cluster_run(cluster, NULL, sum_ones, &sum), CCLO_OK);
    assert_int_equal(sum, right_sum);
    const uint64_t digest = cclo_cluster_digest(cluster);

    assert_int_equal(cclo_cluster_destroy(cluster), CCLO_OK);
    return digest;
}

static void a_seed_gives_one_run(void **state)
{
    const char *const lossy[] = {"--loss=20%", "--seed", "1", NULL};
    const char *const other_seed[] = {"--loss=20%", "--seed", "2", NULL};

    (void)state;
    assert_int_equal(digest_with(lossy, 3), digest_with(lossy, 3));
    assert_int_not_equal(digest_with(lossy, 3), digest_with(other_seed, 3));
    assert_int_not_equal(digest_with(lossy, 3), digest_with(NULL, 3));
}

static void errata_are_told_and_can_be_enacted(void **state)
{
    const char *const strict[] = {"--revision=a0ba7ea", "--fail-on-errata", NULL};
    struct cclo_cluster *const cluster = cluster_with(3, strict);
    int32_t sum = 0;

    (void)state;
    assert_int_equal(cclo_cluster_run(cluster, NULL, sum_ones, &sum), CCLO_CALL_FAILED);
    assert_int_equal(sum, 3);
    assert_contains(cclo_cluster_warnings(cluster), "flat-reduce-writes-host-spare");
    assert_contains(cclo_cluster_error(cluster), "flat-reduce-writes-host-spare");
    cclo_cluster_destroy(cluster);
    digest_with(
        (const char *[]){"--revision=a0ba7ea", "--enact=flat-reduce-writes-host-spare", NULL}, 1);
}

/* Rank 0 stays away, and ends with the given status. */
static enum cclo_status miss_the_barrier(struct cclo *cclo, void *argument)
{
    const enum cclo_status *const status = argument;

    return cclo_comm_rank(cclo_world(cclo)) == 0 ? *status : cclo_barrier(cclo_world(cclo), NULL);
}

static void a_hang_is_explained_and_the_next_run_works(void **state)
{
    const char *const trace = scratch_path("cluster.trace");
    struct cclo_cluster *const cluster = cluster_with(2, (const char *[]){"--trace", trace, NULL});
    enum cclo_status status = CCLO_OK;
    int32_t sum = 0;

    (void)state;
    assert_int_equal(cclo_cluster_run(cluster, NULL, miss_the_barrier, &status), CCLO_HANG);
    assert_contains(cclo_cluster_error(cluster), "rank 1 waits in barrier for rank 0");
    status = CCLO_NO_MEMORY;
    assert_int_equal(cclo_cluster_run(cluster, NULL, miss_the_barrier, &status), CCLO_NO_MEMORY);
    assert_string_equal(cclo_cluster_error(cluster), "rank 0: there is no room");
    status = CCLO_HALTED;
    assert_int_equal(cclo_cluster_run(cluster, NULL, miss_the_barrier, &status), CCLO_HALTED);
    assert_int_equal(cclo_cluster_run(cluster, NULL, sum_ones, &sum), CCLO_OK);
    assert_int_equal(sum, 2);
    assert_int_equal(cclo_cluster_destroy(cluster), CCLO_OK);
    assert_contains(process_stdout(cclosim_expecting(0, "replay %s", trace)), "events match");
}

static enum cclo_status sum_in_place(struct cclo *cclo, void *argument)
{
    const int32_t rank = (int32_t)cclo_comm_rank(cclo_world(cclo));
    int32_t values[COUNT];
    struct cclo_buffer *buffer = NULL;

    (void)argument;
    for (int32_t index = 0; index < COUNT; index++) {
        values[index] = index + rank;
    }
    assert_int_equal(cclo_buffer_create(cclo, CCLO_INT32, COUNT, CCLO_CARD_MEMORY, &buffer), 0);
    assert_int_equal(cclo_buffer_write(buffer, 0, values, COUNT), CCLO_OK);
    assert_int_equal(cclo_allreduce(cclo_world(cclo), buffer, buffer, COUNT, CCLO_SUM, NULL), 0);
    assert_int_equal(cclo_buffer_read(buffer, 0, values, COUNT), CCLO_OK);
    for (int32_t index = 0; index < COUNT; index++) {
        assert_int_equal(values[index], 4 * index + 6);
    }
    return CCLO_OK;
}

static uint64_t digest_in_place(const char *option)
{
    struct cclo_cluster *const cluster =
        cluster_with(4, (const char *[]){"--set=block_jitter_cycles=5000", option, NULL});

    assert_int_equal(cclo_cluster_run(cluster, NULL, sum_in_place, NULL), CCLO_OK);
    const uint64_t digest = cclo_cluster_digest(cluster);

    assert_int_equal(cclo_cluster_destroy(cluster), CCLO_OK);
    return digest;
}

static void an_algorithm_serves_a_call_in_place(void **state)
{
    (void)state;
    assert_int_not_equal(digest_in_place("--algorithm=" ALGORITHMS "ring-allreduce.xml"),
                         digest_in_place(NULL));
    assert_int_not_equal(digest_in_place("--algorithm=" ALGORITHMS "exchange-allreduce.json"),
                         digest_in_place(NULL));
}

/* The root's result lies on the share of rank 0. */
static enum cclo_status scatter_onto_source(struct cclo *cclo, void *argument)
{
    static const int32_t shares[] = {10, 11};
    struct cclo_buffer *buffer = NULL;
    int32_t value = 0;

    (void)argument;
    assert_int_equal(cclo_buffer_create(cclo, CCLO_INT32, 2, CCLO_CARD_MEMORY, &buffer), 0);
    assert_int_equal(cclo_buffer_write(buffer, 0, shares, 2), CCLO_OK);
    assert_int_equal(cclo_scatter(cclo_world(cclo), buffer, buffer, 1, 1, NULL), CCLO_OK);
    assert_int_equal(cclo_buffer_read(buffer, 0, &value, 1), CCLO_OK);
    assert_int_equal(value, shares[cclo_comm_rank(cclo_world(cclo))]);
    return CCLO_OK;
}

static void input_that_is_passed_on_does_not_overwrite_what_is_sent(void **state)
{
    const struct algorithm_shape shape = SHAPE(SCATTER, 2, .root = 1, .is_in_place = true);
    const char *const path =
        save_algorithm("scatter.xml", sketch_algorithm(shape, 2, "0 <1: r o0; 1 >0: s i0"));
    struct cclo_cluster *const cluster =
        cluster_with(2, (const char *[]){"--algorithm", path, NULL});

    (void)state;
    assert_int_equal(cclo_cluster_run(cluster, NULL, scatter_onto_source, NULL), CCLO_OK);
    assert_int_equal(cclo_cluster_destroy(cluster), CCLO_OK);
}

static void assert_not_created(uint32_t ranks, const char *option, const char *words)
{
    struct cclo_cluster *cluster = NULL;

    assert_int_equal(cclo_cluster_create(ranks, (const char *[]){option, NULL}, &cluster),
                     CCLO_INVALID);
    assert_int_equal(cclo_cluster_run(cluster, NULL, sum_ones, NULL), CCLO_INVALID);
    assert_contains(cclo_cluster_error(cluster), words);
    assert_int_equal(cclo_cluster_destroy(cluster), CCLO_OK);
}

static void bad_options_and_settings_are_named(void **state)
{
    struct cclo_cluster *const cluster = cluster_with(2, NULL);

    (void)state;
    assert_not_created(0, NULL, "not 0");
    assert_not_created(2, "--los=1%", "did you mean --loss?");
    assert_not_created(2, "--enact=everything", "there is no erratum");
    assert_not_created(2, "--trace=/no/such/folder/a.trace", "/no/such/folder/a.trace");
    assert_int_equal(
        cclo_cluster_run(cluster, &(struct cclo_settings){.rx_buffers = 999}, sum_ones, NULL),
        CCLO_INVALID);
    assert_contains(cclo_cluster_error(cluster), "rank 0: rx_buffers is 999");
    cclo_cluster_destroy(cluster);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_algorithm_serves_a_call_in_place),
        PROCESS_TEST(input_that_is_passed_on_does_not_overwrite_what_is_sent),
        cmocka_unit_test(a_seed_gives_one_run),
        cmocka_unit_test(errata_are_told_and_can_be_enacted),
        PROCESS_TEST(a_hang_is_explained_and_the_next_run_works),
        cmocka_unit_test(bad_options_and_settings_are_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
