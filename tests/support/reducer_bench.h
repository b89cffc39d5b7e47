/* A reducer plug-in on its own, with no card around it. The test drives its pins. */
#ifndef TESTS_SUPPORT_REDUCER_BENCH_H
#define TESTS_SUPPORT_REDUCER_BENCH_H

#include "rtl/module.h"

struct reducer_bench {
    struct runtime runtime;
    struct module *module;
    struct instance *instance;
    struct reducer_pins pins;
    cycle now;
};

/* Loads a plug-in as plugin_load does, and resets it. */
void reducer_bench_open(struct reducer_bench *bench, const char *name);

/* Safe on a zeroed bench, as a skipped test leaves it. */
void reducer_bench_close(struct reducer_bench *bench);

/* Fails the test if the design has stopped itself. */
void reducer_bench_tick(struct reducer_bench *bench);

#endif
