#include "tests/support/reducer_bench.h"

#include "tests/support/plugins.h"
#include "tests/support/test.h"

enum {
    PERIOD = 4000
};

void reducer_bench_open(struct reducer_bench *bench, const char *name)
{
    const struct instance_setup setup = {
        .runtime = &bench->runtime,
        .period = PERIOD,
        .pins = &bench->pins,
    };

    *bench = (struct reducer_bench){.module = plugin_load(name)};
    assert_true(runtime_init(&bench->runtime));
    bench->instance = instance_create(bench->module, &setup);
    assert_non_null(bench->instance);

    instance_settle(bench->instance);
    reducer_bench_tick(bench);
    bench->pins.reset_n = 1;
    instance_settle(bench->instance);
}

void reducer_bench_close(struct reducer_bench *bench)
{
    instance_destroy(bench->instance);
    if (bench->module) {
        runtime_destroy(&bench->runtime);
        module_unload(bench->module);
    }
}

void reducer_bench_tick(struct reducer_bench *bench)
{
    instance_tick(bench->instance, ++bench->now);
    if (bench->runtime.is_halted) {
        fail_msg("%s", bench->runtime.halt_cause.text);
    }
}
