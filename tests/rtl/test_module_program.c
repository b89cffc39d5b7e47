/* Modules within the program `cclosim`. */
#include "tests/support/plugins.h"
#include "tests/support/process.h"

static void runs_three_kinds_of_systemc_together(void **state)
{
    (void)state;
    require_systemc_engine();
    struct process *const run =
        process_start(CCLOSIM_PROGRAM,
                      "run allreduce --ranks 4 --count 3000 --dtype int32 --engine systemc "
                      "--plugin %s --plugin %s",
                      plugin_path("systemc_reducer"), plugin_path("relay_sc"));

    process_expect_exit(run, 0);
    assert_contains(process_stdout(run), ": ok");
    assert_contains(process_stdout(run), "relay_sc.so on rank 3: 1 call");
    assert_string_equal(process_stderr(run), "");
}

/* The probe takes the id of the max of this type for an order. */
static void assert_reports(const char *dtype, const char *fault)
{
    require_rtl_engine();
    struct process *const run = process_start(
        CCLOSIM_PROGRAM,
        "CCLOSIM_PLUGIN_SECONDS=1 run combine --ranks 3 --func max --dtype %s --plugin %s:2 --json",
        dtype, plugin_path("probe"));

    process_expect_exit(run, 1);
    assert_contains(process_stdout(run), "rank 2, cycle ");
    assert_contains(process_stdout(run), fault);
}

static void reports_a_crash(void **state)
{
    (void)state;
    assert_reports("int32", "the reducer probe.so stopped: its native code crashed");
}

static void reports_an_endless_loop(void **state)
{
    (void)state;
    assert_reports("int64", "has not returned for 1 s");
}

static void refuses_a_time_limit_that_is_no_number(void **state)
{
    struct process *const run =
        process_start(CCLOSIM_PROGRAM, "CCLOSIM_PLUGIN_SECONDS=soon run nop");

    (void)state;
    process_expect_exit(run, 2);
    assert_contains(process_stderr(run), "CCLOSIM_PLUGIN_SECONDS must be a number");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(runs_three_kinds_of_systemc_together),
        PROCESS_TEST(reports_a_crash),
        PROCESS_TEST(reports_an_endless_loop),
        PROCESS_TEST(refuses_a_time_limit_that_is_no_number),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
