/* Runs jobs for tests, and makes up random ones. */
#ifndef TESTS_SUPPORT_JOBS_H
#define TESTS_SUPPORT_JOBS_H

#include "core/random.h"
#include "sim/run/runner.h"

#define PICK(random, choices) ((choices)[random_below(random, ARRAY_LENGTH(choices))])

enum {
    MOST_CALLS = 6
};

struct test_job {
    uint64_t seed;
    struct cluster_config cluster;
    struct cclo_settings settings;
    struct job_call calls[MOST_CALLS];
    uint32_t call_count;
    bool barrier_between_calls;
    uint32_t longest_delay_ns;
};

struct verdict {
    enum run_status status;
    uint64_t digest;
    picoseconds time;
    uint64_t events;
    errata_set errata;
    char cause[16384]; /* for a hang, its explanation */
};

/* Also asserts that a run which ends well gives back all its payload. */
struct verdict run_test_job(const struct test_job *job);
struct verdict run_test_job_on(struct testbed *testbed, const struct test_job *job);

/* Fails the test, with the job and the cause, unless it ends well. */
struct verdict assert_job_ok(const struct test_job *job);

void print_job(const struct test_job *job);

/* 1 to 17 ranks, with settings from tiny to large, and counts around every limit. */
struct test_job random_job(uint64_t seed, uint32_t call_count);

/* Seeds to try: `usual` of them from 1, or CCLOSIM_TEST_SCALE times as many. */
uint64_t seeds_to_try(uint64_t usual);

bool is_within_15_percent(int64_t gain, int64_t predicted);

#endif
