#include "tests/support/jobs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/test.h"

static uint32_t list_steps(const struct test_job *job, struct step *steps)
{
    uint32_t count = 0;

    for (uint32_t index = 0; index < job->call_count; index++) {
        if (index > 0 && job->barrier_between_calls) {
            steps[count++] = (struct step){.kind = STEP_HOST_BARRIER};
        }
        steps[count++] = (struct step){.call = job->calls[index]};
    }
    return count;
}

struct verdict run_test_job_on(struct testbed *testbed, const struct test_job *job)
{
    struct step steps[2 * MOST_CALLS];
    const struct job plan = {
        .settings = job->settings,
        .steps = steps,
        .step_count = list_steps(job, steps),
        .seed = job->seed,
        .longest_delay_ns = job->longest_delay_ns,
    };
    struct outcome outcome;

    assert_true(run_job(testbed, &plan, 0, &outcome));
    const struct runtime *const runtime = &testbed->cluster->runtime;
    struct verdict verdict = {outcome.status, outcome.digest,
                              outcome.time,   runtime->scheduler.events,
                              outcome.errata, ""};

    snprintf(verdict.cause, sizeof verdict.cause, "%s",
             outcome.status == RUN_HANG ? outcome.hang : outcome.cause.text);
    if (outcome.status == RUN_OK) {
        assert_int_equal(runtime->payloads.slices.in_use, 0);
        assert_int_equal(runtime->payloads.small_blocks.in_use, 0);
    }
    outcome_destroy(&outcome);
    return verdict;
}

static void assert_only_memories_hold_blocks(struct cluster *cluster)
{
    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        memory_clear(card_memory(cluster->cards[rank], false));
        memory_clear(card_memory(cluster->cards[rank], true));
    }
    assert_int_equal(cluster->runtime.payloads.large_blocks.in_use, 0);
}

struct verdict run_test_job(const struct test_job *job)
{
    struct testbed *const testbed = testbed_create(&job->cluster, false);

    assert_non_null(testbed);
    const struct verdict verdict = run_test_job_on(testbed, job);

    if (verdict.status == RUN_OK) {
        assert_only_memories_hold_blocks(testbed->cluster);
    }
    testbed_destroy(testbed);
    return verdict;
}

void print_job(const struct test_job *job)
{
    const struct cclo_settings *const settings = &job->settings;

    print_error("seed %" PRIu64 ": %u ranks, %u rx buffers of %u, eager %u, segment %u, spare %u\n",
                job->seed, job->cluster.ranks, settings->rx_buffers, settings->rx_buffer_bytes,
                settings->max_eager_bytes, settings->max_segment_bytes, settings->spare_bytes);
    for (uint32_t index = 0; index < job->call_count; index++) {
        const struct job_call *const call = &job->calls[index];

        print_error("  %s of %u %s, root %u, function %d, compress %d, placement %d\n",
                    job_call_name(call), call->count, cclo_type_name(call->type), call->root,
                    call->function, call->compress, call->placement);
    }
}

struct verdict assert_job_ok(const struct test_job *job)
{
    const struct verdict verdict = run_test_job(job);

    if (verdict.status != RUN_OK) {
        print_job(job);
        fail_msg("%s", verdict.cause);
    }
    return verdict;
}

static struct cclo_settings random_settings(struct random *random)
{
    static const uint32_t counts[] = {1, 1, 2, 2, 3, 4, 8, 16, 64, 100};
    static const uint32_t sizes[] = {8,   24,  64,   64,   100,  128, 192,
                                     200, 256, 1000, 1024, 4096, 8192};
    static const uint32_t segments[] = {8, 64, 64, 96, 100, 128, 192, 256, 1024, 4096, 4 * MIB};
    static const uint32_t factors[] = {1, 1, 2, 4, 8, 64};
    struct cclo_settings settings = {0};

    settings.rx_buffers = PICK(random, counts);
    settings.rx_buffer_bytes = PICK(random, sizes);
    settings.max_segment_bytes =
        random_below(random, 3) == 0 ? settings.rx_buffer_bytes : PICK(random, segments);
    settings.max_eager_bytes = settings.rx_buffer_bytes * PICK(random, factors);
    settings.spare_bytes = random_below(random, 3) == 0
                               ? 4 * MIB
                               : settings.max_eager_bytes * PICK(random, factors) + 1;
    return settings;
}

/* Keeps a case quick: large enough to pass every limit, but not in millions of tiny messages. */
static uint32_t most_bytes(const struct test_job *job)
{
    const uint32_t piece = min32(job->settings.rx_buffer_bytes, job->settings.max_segment_bytes);
    const uint32_t ranks = job->cluster.ranks;

    return min32(max32(4000 / ranks / ranks, 70) * piece, (uint32_t)(320 * KIB / ranks) + 33000);
}

static uint32_t random_count(struct random *random, const struct test_job *job,
                             uint32_t element_bytes)
{
    const struct cclo_settings *const settings = &job->settings;
    const uint32_t ranks = job->cluster.ranks;
    const uint32_t limits[] = {
        0,
        element_bytes,
        ranks * element_bytes,
        BEAT_BYTES,
        BURST_BYTES,
        32 * KIB,
        settings->rx_buffer_bytes,
        settings->rx_buffer_bytes * 2,
        settings->rx_buffer_bytes * ranks,
        settings->rx_buffer_bytes * settings->rx_buffers,
        settings->max_segment_bytes,
        settings->max_segment_bytes * min32(settings->rx_buffers, 64),
        settings->max_eager_bytes,
        settings->max_eager_bytes * 2,
        settings->spare_bytes,
        settings->spare_bytes / 4,
        settings->spare_bytes / ranks,
        random_below(random, settings->max_eager_bytes),
        random_below(random, most_bytes(job)),
    };
    uint32_t bytes = PICK(random, limits);

    while (bytes > most_bytes(job)) {
        bytes = PICK(random, limits);
    }
    const uint32_t count = bytes / element_bytes + random_below(random, 3);

    return count > 0 ? count - 1 : 0;
}

static struct job_call random_call(struct random *random, const struct test_job *job)
{
    static const enum operation operations[] = {
        OP_NOP,       OP_COPY,      OP_COMBINE,        OP_SENDRECV,       OP_SENDRECV,
        OP_BCAST,     OP_BCAST,     OP_SCATTER,        OP_SCATTER,        OP_GATHER,
        OP_GATHER,    OP_REDUCE,    OP_REDUCE,         OP_ALLGATHER,      OP_ALLGATHER,
        OP_ALLREDUCE, OP_ALLREDUCE, OP_REDUCE_SCATTER, OP_REDUCE_SCATTER, OP_BARRIER,
        OP_ALLTOALL,  OP_ALLTOALL,
    };
    struct job_call call = {0};

    call.operation = PICK(random, operations);
    call.root = random_below(random, job->cluster.ranks);
    call.function = random_below(random, 3) == 0 ? CCLO_MAX : CCLO_SUM;
    call.compress = random_below(random, 5) == 0;
    call.type = call.compress ? CCLO_FLOAT32 : (enum cclo_type)random_below(random, CCLO_INT64 + 1);
    call.placement = (enum placement)random_below(random, PLACE_MIXED + 1);
    call.count = random_count(random, job, (uint32_t)cclo_type_bytes(call.type));
    return call;
}

struct test_job random_job(uint64_t seed, uint32_t call_count)
{
    static const uint32_t delays_ns[] = {0, 2000, 50000, 2000000};
    static const uint32_t windows[] = {16, 16, 16, 1};
    struct random random = random_from(seed);
    struct test_job job = {.seed = seed, .call_count = call_count};

    job.cluster = cluster_default_config(1 + random_below(&random, 17));
    job.settings = random_settings(&random);
    job.longest_delay_ns = PICK(&random, delays_ns);

    /* A network that holds next to nothing shows what only works by leaning on its buffers. */
    job.cluster.fabric.nic.window = PICK(&random, windows);
    if (job.cluster.fabric.nic.window == 1) {
        job.cluster.fabric.nic.send_bytes = BURST_BYTES;
    }
    for (uint32_t index = 0; index < call_count; index++) {
        job.calls[index] = random_call(&random, &job);
    }
    return job;
}

uint64_t seeds_to_try(uint64_t usual)
{
    const char *const scale = getenv("CCLOSIM_TEST_SCALE");

    return scale ? (uint64_t)max64((uint64_t)(strtod(scale, NULL) * (double)usual), 1) : usual;
}

bool is_within_15_percent(int64_t gain, int64_t predicted)
{
    return llabs(gain - predicted) * 100 < 15 * predicted;
}
