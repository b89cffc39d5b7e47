/* Programs that libcclo records on simulated cards, and what `explain` and `import` make of that.
 */
#include <stdlib.h>
#include <unistd.h>

#include "core/random.h"
#include "sim/cli/explain/inputs.h"
#include "sim/explain/record/inquest.h"
#include "tests/support/accl_log.h"
#include "tests/support/jobs.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

enum {
    SEEDS = 24,
    STEPS = 10,
    MOST_RANKS = 5,
    LONGEST = 700,
};

typedef enum cclo_status program(struct cclo *cclo, void *argument);

struct recording {
    uint32_t ranks;
    const char *options[3];
    struct cclo_settings settings;
    void *argument;
};

/* Runs the programs, which end in NULL, on the same cards. Gives the status of the last. */
static enum cclo_status record(const char *name, struct recording recording, program **programs)
{
    struct cclo_cluster *cluster = NULL;
    enum cclo_status status = CCLO_OK;

    unlink(scratch_path(name));
    setenv("CCLO_RECORD", scratch_path(name), 1);
    assert_int_equal(cclo_cluster_create(recording.ranks, recording.options, &cluster), CCLO_OK);
    for (; *programs; programs++) {
        status = cclo_cluster_run(cluster, &recording.settings, *programs, recording.argument);
    }
    cclo_cluster_destroy(cluster);
    unsetenv("CCLO_RECORD");
    return status;
}

static struct cclo_buffer *buffer_in(struct cclo *cclo, enum cclo_type type, enum cclo_place place)
{
    struct cclo_buffer *buffer = NULL;

    assert_int_equal(cclo_buffer_create(cclo, type, (size_t)LONGEST * MOST_RANKS, place, &buffer),
                     CCLO_OK);
    return buffer;
}

static struct cclo_buffer *integers(struct cclo *cclo)
{
    return buffer_in(cclo, CCLO_INT32, CCLO_CARD_MEMORY);
}

/* One step of a random program, as one rank sees it. */
struct act {
    struct cclo *cclo;
    struct cclo_comm *comm;
    struct cclo_buffer *source;
    struct cclo_buffer *result;
    uint32_t count;
    uint32_t root;
    uint32_t tag;
    struct cclo_options options;
};

static enum cclo_status exchange(const struct act *act, bool is_buffered)
{
    const uint32_t size = cclo_comm_size(act->comm);
    const uint32_t right = (cclo_comm_rank(act->comm) + act->root) % size;
    const uint32_t left = (cclo_comm_rank(act->comm) + size - act->root) % size;
    struct cclo_request *receiving = NULL;
    enum cclo_status status = cclo_recv(act->comm, act->result, act->count, left, act->tag,
                                        &(struct cclo_options){act->options.compress, &receiving});

    if (status == CCLO_OK) {
        status = (is_buffered ? cclo_bsend : cclo_send)(act->comm, act->source, act->count, right,
                                                        act->tag, &act->options);
    }
    return status == CCLO_OK ? cclo_wait(receiving) : status;
}

static enum cclo_status send_to_root(const struct act *act)
{
    enum cclo_status status = CCLO_OK;

    if (cclo_comm_rank(act->comm) != act->root) {
        return cclo_send(act->comm, act->source, act->count, act->root, act->tag, &act->options);
    }
    for (uint32_t peer = 0; status == CCLO_OK && peer < cclo_comm_size(act->comm); peer++) {
        if (peer != act->root) {
            status = cclo_recv(act->comm, act->result, act->count, peer, act->tag, &act->options);
        }
    }
    return status;
}

static enum cclo_status perform(const struct act *act, uint32_t choice)
{
    struct cclo_comm *const comm = act->comm;
    const struct cclo_options *const options = &act->options;

    switch (choice) {
    case 0:
        return cclo_bcast(comm, act->source, act->count, act->root, options);
    case 1:
        return cclo_scatter(comm, act->source, act->result, act->count, act->root, options);
    case 2:
        return cclo_gather(comm, act->source, act->result, act->count, act->root, options);
    case 3:
        return cclo_reduce(comm, act->source, act->result, act->count, CCLO_MAX, act->root,
                           options);
    case 4:
        return cclo_allgather(comm, act->source, act->result, act->count, options);
    case 5:
        return cclo_allreduce(comm, act->source, act->result, act->count, CCLO_SUM, options);
    case 6:
        return cclo_reduce_scatter(comm, act->source, act->result, act->count, CCLO_SUM, options);
    case 7:
        return cclo_alltoall(comm, act->source, act->result, act->count, NULL);
    case 8:
        return cclo_barrier(comm, NULL);
    case 9:
        return cclo_copy(act->cclo, act->source, act->result, act->count, NULL);
    case 10:
        return send_to_root(act);
    default:
        return exchange(act, choice > 12);
    }
}

/* All ranks draw the same calls, and each its own delays and memories. */
static enum cclo_status random_program(struct cclo *cclo, void *seed)
{
    struct cclo_comm *const world = cclo_world(cclo);
    const uint32_t pair[] = {cclo_comm_size(world) - 1, 0};
    const uint32_t rank = cclo_comm_rank(world);
    struct random shared = random_from(*(uint64_t *)seed);
    struct random own = random_from(random_next(&shared) + rank);
    struct cclo_comm *ends = NULL;
    enum cclo_status status = cclo_attach(cclo, MIB);

    if (rank == pair[0] || rank == pair[1]) {
        assert_int_equal(cclo_comm_create(world, pair, 2, &ends), CCLO_OK);
    }
    for (uint32_t step = 0; status == CCLO_OK && step < STEPS; step++) {
        const bool is_of_ends = random_below(&shared, 12) == 0;
        const enum cclo_type type = (enum cclo_type)random_below(&shared, CCLO_INT64 + 1);
        const uint32_t choice = random_below(&shared, 14);
        struct act act = {.cclo = cclo, .comm = is_of_ends ? ends : world};

        act.source = buffer_in(cclo, type, (enum cclo_place)random_below(&own, 2));
        act.result = buffer_in(cclo, type, (enum cclo_place)random_below(&own, 2));
        act.count = LONGEST >> random_below(&shared, 11);
        act.root = random_below(&shared, is_of_ends ? 2 : cclo_comm_size(world));
        act.tag = random_below(&shared, 3);
        act.options.compress = random_below(&shared, 2) == 0 && type == CCLO_FLOAT32;
        cclo_sleep(cclo, 1e-9 * (50000 >> random_below(&own, 10)));
        status = act.comm ? perform(&act, choice) : CCLO_OK;
    }
    return status;
}

static void assert_is_faultless(const char *path, uint64_t seed)
{
    struct evidence *const evidence = calloc(1, sizeof *evidence);
    struct inquest inquest = {0};
    struct error error;

    if (!evidence_read(&(struct word_list){&path, 1}, evidence, &error) ||
        !inquest_fit(&inquest, &evidence->records, &(struct question){0}, &error)) {
        fail_msg("seed %d: %s", (int)seed, error.text);
    }
    assert_true(inquest_blame(&inquest));
    if (!inquest.blame.is_reproduced || inquest.blame.causes || inquest.blame.shows_fault ||
        (blame_has_failure(&inquest.blame) && !inquest.blame.damage)) {
        fail_msg("seed %d is not explained as a right program", (int)seed);
    }
    inquest_destroy(&inquest);
    evidence_destroy(evidence);
    free(evidence);
}

static void right_programs_on_faultless_cards_are_reproduced_with_no_cause(void **state)
{
    const uint64_t seeds = seeds_to_try(SEEDS);
    uint64_t right = 0;

    (void)state;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        const struct recording recording = {
            .ranks = 2 + seed % (MOST_RANKS - 1),
            .options = {seed % 11 == 0 ? "--revision=a0ba7ea" : NULL},
            .settings = {.rx_buffers = seed % 3 ? 16 : 6,
                         .rx_buffer_bytes = 256,
                         .max_eager_bytes = seed % 5 ? 256 : 1024},
            .argument = &seed,
        };

        /* Early messages may fill the rx buffers, and then the program is not right. */
        if (record("random", recording, (program *[]){random_program, NULL}) == CCLO_OK) {
            assert_is_faultless(scratch_path("random"), seed);
            right++;
        }
    }
    assert_true(right > seeds * 3 / 4);
}

static const char *explain(const char *name, const char *options, int status)
{
    struct process *const process =
        process_start(CCLOSIM_PROGRAM, "explain %s %s", scratch_path(name), options);

    process_expect_exit(process, status);
    return process_stdout(process);
}

/* Gives the scenario. */
static const char *import_and_run(const char *name, const char *options, int status)
{
    const char *const yaml = scratch_path("imported.yaml");

    process_expect_exit(
        process_start(CCLOSIM_PROGRAM, "import %s %s -o %s", scratch_path(name), options, yaml), 0);
    process_expect_exit(process_start(CCLOSIM_PROGRAM, "run %s", yaml), status);
    return scratch_read(yaml, NULL);
}

static enum cclo_status alltoall_then_allreduce(struct cclo *cclo, void *argument)
{
    (void)argument;
    cclo_alltoall(cclo_world(cclo), integers(cclo), integers(cclo), 64, NULL);
    return cclo_allreduce(cclo_world(cclo), integers(cclo), integers(cclo), 16, CCLO_SUM, NULL);
}

static void a_hang_after_alltoall_is_laid_to_its_erratum(void **state)
{
    const struct recording faulty = {
        2, .options = {"--revision=a0ba7ea", "--enact=rendezvous-advances-sequence"}};

    (void)state;
    assert_int_equal(record("hang", faulty, (program *[]){alltoall_then_allreduce, NULL}),
                     CCLO_HANG);
    const char *const text = explain("hang", "", 0);

    assert_contains(text, "Cause: rendezvous-advances-sequence.");
    assert_contains(text, "rank 1 waits in call 2, allreduce of 16 int32\n"
                          "    rx buffer 0 holds rank 0, sequence number 1, 32 bytes");
    assert_contains(text, "Run 1, as simulated: hang at cycle");
    assert_contains(explain("hang", "--enact none --json", 1),
                    "call 2, allreduce: recorded never ends");
    assert_contains(explain("hang", "--revision main", 1), "Not reproduced");
    assert_contains(import_and_run("hang", "--expect", 0), "status: hang");
    assert_lacks(import_and_run("hang", "", 1), "config-count-not-written");

    assert_int_equal(record("rank%r", faulty, (program *[]){alltoall_then_allreduce, NULL}),
                     CCLO_HANG);
    assert_contains(explain("rank1", scratch_path("rank0"), 0), "Cause: rendezvous-advances");
    assert_contains(explain("rank1", "", 0), "Cause: rendezvous-advances");

    const char *const whole = scratch_read(scratch_path("rank0"), NULL);

    scratch_text("killed", text_before(whole, "{\"event\":\"stuck\""));
    assert_contains(explain("killed", "", 0), "taken for a hang");
}

static enum cclo_status allreduce_in_host_memory(struct cclo *cclo, void *argument)
{
    (void)argument;
    return cclo_allreduce(cclo_world(cclo), buffer_in(cclo, CCLO_INT32, CCLO_HOST_MEMORY),
                          buffer_in(cclo, CCLO_INT32, CCLO_HOST_MEMORY), 512, CCLO_SUM, NULL);
}

static void wrong_results_are_told_though_no_record_shows_them(void **state)
{
    const struct recording faulty = {
        2, .options = {"--revision=a0ba7ea",
                       "--enact=flat-reduce-writes-host-spare,host-flags-become-stream-flags"}};

    (void)state;
    record("wrong", faulty, (program *[]){allreduce_in_host_memory, NULL});
    const char *const text = explain("wrong", "", 0);

    assert_contains(text, "our run 1 has wrong ones");
    assert_contains(text, "Does the damage: flat-reduce-writes-host-spare");
}

static enum cclo_status recv_of_another_tag(struct cclo *cclo, void *argument)
{
    struct cclo_comm *const world = cclo_world(cclo);

    (void)argument;
    return cclo_comm_rank(world) == 0 ? cclo_send(world, integers(cclo), 4, 1, 7, NULL)
                                      : cclo_recv(world, integers(cclo), 4, 0, 8, NULL);
}

/* Rank 2's messages fill the rx buffers of rank 0, while that waits for the late rank 1. */
static enum cclo_status flood(struct cclo *cclo, void *argument)
{
    struct cclo_comm *const world = cclo_world(cclo);
    const uint32_t rank = cclo_comm_rank(world);

    (void)argument;
    cclo_sleep(cclo, rank == 1 ? 1e-3 : 0);
    for (uint32_t message = 0; message < (rank == 2 ? 2 : rank); message++) {
        cclo_send(world, integers(cclo), 4, 0, 0, NULL);
    }
    return rank == 0 ? cclo_recv(world, integers(cclo), 4, 1, 0, NULL) : CCLO_OK;
}

static void a_programs_own_hangs_need_no_erratum(void **state)
{
    (void)state;
    assert_int_equal(
        record("tag", (struct recording){.ranks = 2}, (program *[]){recv_of_another_tag, NULL}),
        CCLO_HANG);
    assert_contains(explain("tag", "", 0), "No erratum is needed");
    assert_contains(explain("tag", "", 0), "rx buffer 0 holds rank 0, tag 7, sequence number 0");

    assert_int_equal(record("late", (struct recording){3, .settings = {.rx_buffers = 2}},
                            (program *[]){flood, NULL}),
                     CCLO_HANG);
    assert_contains(explain("late", "--json", 0), "the hosts wait for each other");
    assert_contains(import_and_run("late", "--expect", 0), "host_barrier");
}

static enum cclo_status late_barrier(struct cclo *cclo, void *argument)
{
    (void)argument;
    cclo_sleep(cclo, cclo_comm_rank(cclo_world(cclo)) == 1 ? 1e-3 : 0);
    return cclo_barrier(cclo_world(cclo), NULL);
}

static void a_hang_that_takes_a_late_rank_is_found(void **state)
{
    const struct recording faulty = {12, .options = {"--enact=notification-queue-overflow"}};

    (void)state;
    assert_int_equal(record("queue", faulty, (program *[]){late_barrier, NULL}), CCLO_HANG);
    const char *const text = explain("queue", "", 0);

    assert_contains(text, "Cause: notification-queue-overflow.");
    assert_contains(text, "rank 1 is made to come late");
}

static enum cclo_status ring(struct cclo *cclo, void *argument)
{
    const struct act act = {cclo,           cclo_world(cclo), integers(cclo),
                            integers(cclo), LONGEST,          .root = 1};

    (void)argument;
    return exchange(&act, false);
}

static enum cclo_status barrier_after_an_error(struct cclo *cclo, void *argument)
{
    struct cclo_comm *const world = cclo_world(cclo);

    (void)argument;
    if (cclo_comm_rank(world) == 0) {
        cclo_send(world, integers(cclo), 8, 1, 0, NULL);
    } else if (cclo_comm_rank(world) == 1) {
        assert_int_equal(cclo_recv(world, integers(cclo), 4, 0, 0, NULL), CCLO_CALL_FAILED);
    }
    return cclo_barrier(world, NULL);
}

static void overlapping_calls_are_imported_in_an_order_that_runs(void **state)
{
    (void)state;
    record("ring", (struct recording){.ranks = 3},
           (program *[]){ring, alltoall_then_allreduce, NULL});
    const char *const yaml = import_and_run("ring", "--expect", 0);

    assert_contains(yaml, "# assumed: run 1: calls that overlapped are made one at a time");
    assert_contains(yaml, "- {op: alltoall, count: 64, dtype: int32}");
}

static void a_return_code_is_reproduced_with_what_follows_it(void **state)
{
    (void)state;
    assert_int_equal(
        record("code", (struct recording){.ranks = 2}, (program *[]){barrier_after_an_error, NULL}),
        CCLO_OK);
    assert_contains(explain("code", "", 0), "returns 0x40");
    assert_contains(import_and_run("code", "--expect", 0), "status: error");
}

static enum cclo_status flat_bcast_then_barrier(struct cclo *cclo, void *argument)
{
    const struct cclo_thresholds flat = {.bcast_flat_ranks = MOST_RANKS};

    (void)argument;
    assert_int_equal(cclo_set_thresholds(cclo, &flat), CCLO_OK);
    assert_int_equal(cclo_bcast(cclo_world(cclo), integers(cclo), LONGEST, 0, NULL), CCLO_OK);
    assert_int_equal(cclo_set_thresholds(cclo, NULL), CCLO_INVALID);
    assert_contains(cclo_error(cclo), "before the first operation");
    return cclo_barrier(cclo_world(cclo), NULL);
}

static void thresholds_are_recorded_and_imported(void **state)
{
    (void)state;
    assert_int_equal(record("flat", (struct recording){.ranks = MOST_RANKS},
                            (program *[]){flat_bcast_then_barrier, NULL}),
                     CCLO_OK);
    assert_contains(import_and_run("flat", "", 0), "bcast_flat_ranks: 5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_programs_on_faultless_cards_are_reproduced_with_no_cause),
        PROCESS_TEST(a_hang_after_alltoall_is_laid_to_its_erratum),
        PROCESS_TEST(wrong_results_are_told_though_no_record_shows_them),
        PROCESS_TEST(a_programs_own_hangs_need_no_erratum),
        PROCESS_TEST(a_hang_that_takes_a_late_rank_is_found),
        PROCESS_TEST(overlapping_calls_are_imported_in_an_order_that_runs),
        PROCESS_TEST(a_return_code_is_reproduced_with_what_follows_it),
        PROCESS_TEST(thresholds_are_recorded_and_imported),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
