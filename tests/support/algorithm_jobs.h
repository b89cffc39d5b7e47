/* Random MSCCL algorithms that are right, and random ways to run one. */
#ifndef TESTS_SUPPORT_ALGORITHM_JOBS_H
#define TESTS_SUPPORT_ALGORITHM_JOBS_H

#include "sim/algorithm/loaded.h"
#include "tests/support/jobs.h"

/* A ring, all pairs, or a lowered JSON file. Free it with algorithm_destroy. */
struct algorithm *random_algorithm(struct random *random);

/* It takes over the algorithm, which must be runnable. Free both with algorithm_unload. */
struct loaded_algorithm *load_for_test(struct algorithm *algorithm);

/* One call of it, with a type, placement, settings, timing and network that the seed picks. */
struct test_job algorithm_job(const struct loaded_algorithm *loaded, uint64_t seed);

#endif
