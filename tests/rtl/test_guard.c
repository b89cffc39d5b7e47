/* The guard's time limit. test_instance.c tries the guard on real designs. */
#include <errno.h>
#include <time.h>

#include "rtl/module/guard.h"
#include "tests/support/test.h"

/* It is off the CPU, as on a loaded machine or under a debugger. */
static void doze(void *unused)
{
    struct timespec rest = {.tv_nsec = 600000000};

    (void)unused;
    while (nanosleep(&rest, &rest) != 0 && errno == EINTR) {
    }
}

static void spin(void *unused)
{
    (void)unused;
    for (volatile bool spins = true; spins;) {
    }
}

static struct error locate(void *unused, const char *fault)
{
    struct error error;

    (void)unused;
    error_set(&error, "%s", fault);
    return error;
}

static void only_time_on_the_cpu_counts(void **state)
{
    (void)state;
    guard_enable(0.2);
    assert_null(guard_call(&(struct guarded_call){doze, locate, NULL, false}));
    assert_contains(guard_call(&(struct guarded_call){spin, locate, NULL, false}), "endless loop");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_time_on_the_cpu_counts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
