#include "tests/support/plugins.h"
#include "tests/support/test.h"

static void counts_edges(void **state)
{
    struct module *const module = plugin_load("probe");
    struct runtime runtime;
    struct reducer_pins pins = {.reset_n = 1};

    (void)state;
    assert_true(runtime_init(&runtime));
    struct instance *const instance =
        instance_create(module, &(struct instance_setup){&runtime, 3, 4000, &pins, NULL});

    instance_tick(instance, 1);
    instance_tick(instance, 2);
    assert_int_equal(pins.result.data[0], 2);
    pins.operands[0].dest = 3;
    instance_settle(instance);
    instance_tick(instance, 3);
    assert_contains(runtime.halt_cause.text, "out of luck");
    instance_destroy(instance);
    runtime_destroy(&runtime);
    module_unload(module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(counts_edges)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
