/* Whole clusters on a fabric with faults. */
#include <limits.h>

#include "model/message.h"
#include "tests/support/engines.h"
#include "tests/support/fabric_rig.h"
#include "tests/support/jobs.h"
#include "tests/support/plugins.h"
#include "tests/support/test.h"

enum {
    FIELD_BITS = HEADER_BYTES / 2 * CHAR_BIT, /* the rest of a header is zeros */
    HEADER_BITS = HEADER_BYTES * CHAR_BIT,
};

static const enum operation collectives[] = {
    OP_SENDRECV,  OP_BCAST,     OP_SCATTER,        OP_GATHER,  OP_REDUCE,
    OP_ALLGATHER, OP_ALLREDUCE, OP_REDUCE_SCATTER, OP_BARRIER, OP_ALLTOALL,
};

struct tally {
    struct verdict verdict;
    struct packet_counts packets;
    uint64_t duplicates;
    bool has_wrapped;
};

static struct tally run_and_tally(const struct test_job *job)
{
    struct testbed *const testbed = testbed_create(&job->cluster, false);
    const struct fabric *const fabric = testbed->cluster->fabric;
    struct tally tally = {.verdict = run_test_job_on(testbed, job)};

    tally.packets = fabric_counts(fabric);
    for (size_t index = 0; index < fabric_queue_pair_count(fabric); index++) {
        const struct queue_pair_counters pair = fabric_queue_pair_counters(fabric, index);

        tally.duplicates += pair.duplicates;
        tally.has_wrapped |=
            job->cluster.fabric.nic.first_psn + pair.packets - pair.resends > PSN_MASK + 1;
    }
    testbed_destroy(testbed);
    return tally;
}

/* The numbers start so near their end that nearly every job wraps. */
static struct test_job lossy_job(uint64_t seed, enum operation operation)
{
    struct test_job job = random_job(seed, 1);
    struct fabric_config *const fabric = &job.cluster.fabric;

    job.calls[0].operation = operation;
    fabric->seed = seed;
    fabric->topology.kind = (enum topology_kind)(seed % TOPOLOGY_GRAPH);
    fabric->nic.first_psn = PSN_MASK - (uint32_t)(seed % 7 == 0 ? seed % 20 : 0);
    fabric->nic.mtu = seed / ARRAY_LENGTH(collectives) % 4 == 0 ? 1024 : 4096;
    fabric->faults.chances[FAULT_DROP] = CERTAIN / 100;
    fabric->faults.chances[FAULT_DUPLICATE] = CERTAIN / 100;
    fabric->faults.chances[FAULT_REORDER] = CERTAIN / 100;
    return job;
}

static struct tally assert_right_and_repeatable(const struct test_job *job)
{
    const struct tally first = run_and_tally(job);
    const struct tally again = run_and_tally(job);

    if (first.verdict.status != RUN_OK) {
        print_job(job);
        fail_msg("%s", first.verdict.cause);
    }
    assert_int_equal(again.verdict.digest, first.verdict.digest);
    assert_int_equal(again.verdict.events, first.verdict.events);
    assert_memory_equal(&again.packets, &first.packets, sizeof first.packets);
    return first;
}

/* A scale of 10 gives each collective 1,000 seeds of its own. */
static void collectives_are_right_under_loss_duplication_and_reordering(void **state)
{
    const uint64_t seeds = seeds_to_try(1000);
    struct packet_counts all = {0};
    uint64_t duplicates = 0;
    uint64_t wraps = 0;

    (void)state;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        const struct test_job job = lossy_job(seed, collectives[seed % ARRAY_LENGTH(collectives)]);
        const struct tally tally = assert_right_and_repeatable(&job);

        all.data += tally.packets.data;
        all.dropped += tally.packets.dropped;
        all.resent += tally.packets.resent;
        duplicates += tally.duplicates;
        wraps += tally.has_wrapped;
    }
    print_message("%ju seeds, %ju with a wrap: %ju data packets, %ju dropped, %ju resent\n",
                  (uintmax_t)seeds, (uintmax_t)wraps, (uintmax_t)all.data, (uintmax_t)all.dropped,
                  (uintmax_t)all.resent);
    assert_true(all.dropped > all.data / 50 && all.resent > all.data / 50);
    assert_true(duplicates > all.data / 50);
    assert_true(wraps > seeds / 2);
}

static void they_are_right_with_every_fault_and_tight_queues(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(150); seed++) {
        struct test_job job = lossy_job(seed, collectives[seed % ARRAY_LENGTH(collectives)]);
        struct fabric_config *const fabric = &job.cluster.fabric;

        fabric->faults.chances[FAULT_DELAY] = CERTAIN / 100;
        fabric->faults.chances[FAULT_CORRUPT] = CERTAIN / 200;
        fabric->nic.receive_bytes = seed % 3 == 0 ? 0 : 4096;
        fabric->switches.port_buffer_bytes = 8 * KIB;
        fabric->switches.mark_from_bytes = 0;
        fabric->switches.mark_all_bytes = 8 * KIB;
        fabric->congestion |=
            seed % 11 < 5 ? CONGESTION_ECN | CONGESTION_CNP | CONGESTION_DCQCN : 0;
        script_fault(fabric, "down link=r0:s0 at=25us for=200us");
        fabric->faults.count = fabric->topology.kind == TOPOLOGY_STAR;
        script_fault(fabric, "slow rank=0 factor=3");
        assert_right_and_repeatable(&job);
    }
}

static void skipping_the_payload_keeps_the_timing(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(30); seed++) {
        struct test_job job = lossy_job(seed, OP_ALLREDUCE);

        job.cluster.fabric.faults.chances[FAULT_CORRUPT] = CERTAIN / 100;
        const struct verdict with = assert_job_ok(&job);

        job.cluster.card.no_payload = true;
        assert_int_equal(assert_job_ok(&job).time, with.time);
    }
}

static struct test_job small_job(enum operation operation, uint32_t count)
{
    return (struct test_job){
        .seed = 1,
        .cluster = cluster_default_config(2),
        .settings = {.rx_buffer_bytes = 16 * KIB},
        .calls = {{.operation = operation, .count = count, .type = CCLO_INT32}},
        .call_count = 1,
    };
}

static void a_slow_rank_takes_longer(void **state)
{
    struct test_job job = small_job(OP_NOP, 0);
    const picoseconds usual = assert_job_ok(&job).time;

    (void)state;
    script_fault(&job.cluster.fabric, "slow rank=1 factor=10");
    assert_in_range(assert_job_ok(&job).time, 9 * usual, 10 * usual);
}

static void a_queue_pair_that_gives_up_fails_the_run_with_its_cause(void **state)
{
    struct test_job job = small_job(OP_SENDRECV, 16);

    (void)state;
    script_fault(&job.cluster.fabric, "drop ack from=1 nth=1");
    assert_job_ok(&job);

    job.cluster.fabric.nic.profile = ROCE_COYOTE_V1;
    struct verdict verdict = run_test_job(&job);

    assert_int_equal(verdict.status, RUN_ERROR);
    assert_contains(verdict.cause, "from rank 0 to rank 1 gave up on SEND 0 after 12 retries");

    script_fault(&job.cluster.fabric, "drop send nth=all");
    verdict = run_test_job(&job);
    assert_int_equal(verdict.status, RUN_HANG);
    assert_contains(verdict.cause, "it never arrived");
    assert_contains(verdict.cause, "rank 1 waits in recv");
}

/* A small and a large eager message, and the address and the done message of a rendezvous. */
static const struct {
    uint32_t count;
    uint64_t nth;
} victims[] = {{16, 1}, {3000, 1}, {5000, 1}, {5000, 2}};

static struct test_job job_with_flipped_header(size_t victim, uint32_t bit)
{
    struct test_job job = small_job(OP_ALLGATHER, victims[victim].count);
    struct fabric_config *const fabric = &job.cluster.fabric;

    fabric->nic.profile = ROCE_COYOTE_V1;
    script_fault(fabric, "corrupt send from=0");
    fabric->faults.script[0].first = victims[victim].nth;
    fabric->faults.script[0].last = victims[victim].nth;
    fabric->faults.script[0].bit = bit;
    return job;
}

/* Whatever a flipped bit makes of a header, it is a finding, and never the simulator's end. */
static void no_corrupted_header_hurts_the_simulator(void **state)
{
    uint32_t statuses[RUN_ERROR + 1] = {0};

    (void)state;
    for (uint32_t bit = 0; bit < FIELD_BITS; bit++) {
        for (size_t victim = 0; victim < ARRAY_LENGTH(victims); victim++) {
            const struct test_job job = job_with_flipped_header(victim, bit);

            statuses[run_test_job(&job).status]++;
        }
    }
    assert_int_equal(statuses[RUN_OK], 0);
    assert_true(statuses[RUN_ERROR] > 0 && statuses[RUN_HANG] > 0);
}

static void assert_engines_agree(struct test_job job)
{
    static const char *const engines[] = {"model", "rtl", "lockstep"};
    uint64_t hashes[ARRAY_LENGTH(engines)];

    for (size_t index = 0; index < ARRAY_LENGTH(engines); index++) {
        struct bench bench;

        bench_open(&bench, job.cluster, engines[index], NULL);
        const struct verdict verdict = run_test_job_on(bench.testbed, &job);

        hashes[index] = bench.hash;
        if (bench.testbed->cluster->runtime.is_halted || hashes[index] != hashes[0]) {
            print_job(&job);
            fail_msg("%s differs, bit %u: %s", engines[index],
                     job.cluster.fabric.faults.script[0].bit, verdict.cause);
        }
        bench_close(&bench);
    }
}

static void the_rtl_meets_faults_just_as_the_model_does(void **state)
{
    (void)state;
    require_rtl_engine();
    for (uint64_t seed = 1; seed <= seeds_to_try(52); seed++) {
        /* This stride reaches every bit, and all the fields early. */
        const uint32_t bit = (uint32_t)(seed / ARRAY_LENGTH(victims) * 19 % HEADER_BITS);
        struct test_job lossy = small_job(collectives[seed % ARRAY_LENGTH(collectives)], 3000);

        assert_engines_agree(job_with_flipped_header(seed % ARRAY_LENGTH(victims), bit));
        lossy.cluster.fabric.seed = seed;
        for (enum fault_action action = 0; action < PACKET_FAULT_COUNT; action++) {
            lossy.cluster.fabric.faults.chances[action] = CERTAIN / 25;
        }
        assert_engines_agree(lossy);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collectives_are_right_under_loss_duplication_and_reordering),
        cmocka_unit_test(they_are_right_with_every_fault_and_tight_queues),
        cmocka_unit_test(skipping_the_payload_keeps_the_timing),
        cmocka_unit_test(a_slow_rank_takes_longer),
        cmocka_unit_test(a_queue_pair_that_gives_up_fails_the_run_with_its_cause),
        cmocka_unit_test(no_corrupted_header_hurts_the_simulator),
        cmocka_unit_test(the_rtl_meets_faults_just_as_the_model_does),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
