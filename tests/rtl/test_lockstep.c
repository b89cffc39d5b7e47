/* Random collectives on the model and the RTL. CCLOSIM_TEST_SCALE=20 makes 2,000 of them. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/engines.h"
#include "tests/support/jobs.h"
#include "tests/support/plugins.h"
#include "tests/support/test.h"

struct result {
    uint64_t trace; /* a hash of every event, with its time and cause */
    uint64_t digest;
    enum run_status status;
};

/* Some go wrong or hang, by ACCL's faults or for want of a barrier between two calls. */
static struct test_job random_case(uint64_t seed)
{
    struct random random = random_from(~seed);
    struct test_job job = random_job(seed, 1 + random_below(&random, 2));

    randomize_timing(&job.cluster, &random);
    job.barrier_between_calls = random_below(&random, 2) == 0;
    job.cluster.card.no_payload = random_below(&random, 16) == 0;
    if (random_below(&random, 8) == 0) {
        job.cluster.card.revision = REVISION_A0BA7EA;
        job.cluster.card.enacted =
            erratum_bit(RENDEZVOUS_ADVANCES_SEQUENCE) | erratum_bit(FLAT_REDUCE_WRITES_HOST_SPARE);
    }
    return job;
}

static struct result run_on(const struct test_job *job, const char *engine, const char *plugin)
{
    struct bench bench;

    bench_open(&bench, job->cluster, engine, plugin);

    const struct verdict verdict = run_test_job_on(bench.testbed, job);

    const bool must_end_well =
        !job->cluster.card.enacted && (job->call_count == 1 || job->barrier_between_calls);

    if (bench.testbed->cluster->runtime.is_halted || (must_end_well && verdict.status != RUN_OK)) {
        print_job(job);
        fail_msg("on %s: %s", engine, verdict.cause);
    }
    bench_close(&bench);
    return (struct result){bench.hash, verdict.digest, verdict.status};
}

/* The SystemC kernel serves one cluster in a process. */
static struct result run_on_systemc(const struct test_job *job)
{
    struct result result = {0};
    int ends[2];

    assert_int_equal(pipe(ends), 0);

    const pid_t child = fork();

    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", true);
        result = run_on(job, "systemc", NULL);
        _exit(write(ends[1], &result, sizeof result) != sizeof result);
    }
    close(ends[1]);
    assert_int_equal(read(ends[0], &result, sizeof result), sizeof result);
    close(ends[0]);
    assert_int_equal(waitpid(child, NULL, 0), child);
    return result;
}

static void assert_as_on_model(const struct test_job *job, struct result result)
{
    const struct result model = run_on(job, "model", NULL);

    if (result.digest != model.digest || result.trace != model.trace) {
        print_job(job);
        fail_msg("the %s is not the model's", result.digest != model.digest ? "digest" : "trace");
    }
}

static void no_beat_differs_in_its_cycle_or_bytes(void **state)
{
    const uint64_t cases = seeds_to_try(100);
    uint64_t failed_runs = 0;

    (void)state;
    require_rtl_engine();
    for (uint64_t seed = 1; seed <= cases; seed++) {
        const struct test_job job = random_case(seed);
        const struct result result = run_on(&job, "lockstep", NULL);

        assert_as_on_model(&job, result);
        failed_runs += result.status != RUN_OK;
    }
    print_message("%" PRIu64 " cases agree; %" PRIu64 " of them go wrong or hang alike on both\n",
                  cases, failed_runs);
}

static void the_rtl_alone_gives_the_models_trace(void **state)
{
    (void)state;
    require_rtl_engine();
    for (uint64_t seed = 1; seed <= seeds_to_try(40); seed++) {
        const struct test_job job = random_case(100000 + seed);

        assert_as_on_model(&job, run_on(&job, "rtl", NULL));
    }
}

static void systemc_gives_the_models_trace(void **state)
{
    (void)state;
    require_systemc_engine();
    for (uint64_t seed = 1; seed <= seeds_to_try(5); seed++) {
        const struct test_job job = random_case(200000 + seed);

        assert_as_on_model(&job, run_on_systemc(&job));
    }
}

/* As a user's data plane, it meets random stalls and its own memory timing. */
static void stalled_rtl_keeps_bytes_and_order(void **state)
{
    const char *const plugin = plugin_path("planted");

    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(15); seed++) {
        const struct test_job job = random_case(300000 + seed);

        run_on(&job, "lockstep", plugin);
    }
}

static void a_reduction_unit_may_stall_at_any_beat(void **state)
{
    static const enum operation reductions[] = {OP_COMBINE, OP_REDUCE, OP_ALLREDUCE};
    const char *const plugin = plugin_path("stalling_reducer");

    (void)state;
    for (uint64_t seed = 1; seed <= seeds_to_try(20); seed++) {
        struct test_job job = random_case(400000 + seed);

        job.calls[0].operation = reductions[seed % ARRAY_LENGTH(reductions)];
        job.calls[0].compress = seed % 4 < 2;
        job.calls[0].type = job.calls[0].compress ? CCLO_FLOAT32 : job.calls[0].type;
        run_on(&job, seed % 2 ? "lockstep" : "rtl", plugin);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_beat_differs_in_its_cycle_or_bytes),
        cmocka_unit_test(the_rtl_alone_gives_the_models_trace),
        cmocka_unit_test(systemc_gives_the_models_trace),
        cmocka_unit_test(stalled_rtl_keeps_bytes_and_order),
        cmocka_unit_test(a_reduction_unit_may_stall_at_any_beat),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
