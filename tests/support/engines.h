/* Runs one piece of work on different engines, and tells whether all went just the same. */
#ifndef TESTS_SUPPORT_ENGINES_H
#define TESTS_SUPPORT_ENGINES_H

#include "core/random.h"
#include "sim/engines.h"
#include "sim/local/testbed.h"

/* A testbed with one engine on every rank, and a hash of every event in it. */
struct bench {
    struct engines *engines;
    struct testbed *testbed;
    struct tracer tracer;
    uint64_t hash;
};

struct engines *engines_must_open(const struct engine_choices *choices, uint32_t ranks);
void engines_must_close(struct engines *engines);

/* The plug-in is a path, or NULL. */
void bench_open(struct bench *bench, struct cluster_config config, const char *engine,
                const char *plugin);
void bench_close(struct bench *bench);

void bench_hash(struct bench *bench, const void *bytes, size_t count);

/* Slow or instant memories and firmware, and a network from fast to one that pushes back hard. */
void randomize_timing(struct cluster_config *config, struct random *random);

#endif
