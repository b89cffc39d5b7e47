/* `cclosim import --expect`, and `cclosim run` on what it writes. */
#include "tests/support/accl_log.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

/* Imports the logs, of which `second` may be NULL, and runs them. Gives the scenario. */
static const char *assert_expecting_run_exits(const char *first, const char *second, int status)
{
    struct process *const import =
        process_start(CCLOSIM_PROGRAM, "import --expect %s %s", scratch_text("1.log", first),
                      second ? scratch_text("2.log", second) : "");

    process_expect_exit(import, 0);
    const char *const yaml = process_stdout(import);

    process_expect_exit(process_start(CCLOSIM_PROGRAM, "run %s", scratch_text("e.yaml", yaml)),
                        status);
    return yaml;
}

static void an_expecting_scenario_passes_just_when_the_logs_are_reproduced(void **state)
{
    static const char *const changes[][2] = {
        {"outbound seq number 1", "outbound seq number 2"},
        {"63 errors", "64 errors"},
        {"(9.000000", "(9.500000"},
        {"test failed", "test completed successfully"},
        {"durationUs:80.5", "durationUs:1000080.5"},
    };
    const char *const first = made_stderr(first_allreduce(64));
    const char *const second = made_both(second_allreduce(64));
    const char *const yaml = assert_expecting_run_exits(first, second, 0);

    (void)state;
    assert_contains(yaml, "inbound: 8, outbound: 8");
    assert_contains(yaml, "status: wrong");
    process_expect_exit(
        process_start(CCLOSIM_PROGRAM, "run %s --revision main", scratch_path("e.yaml")), 1);

    assert_expecting_run_exits(first, text_of("%sHost reads sent: 9999\n", second), 0);
    assert_expecting_run_exits(first, made_stderr(second_allreduce(64)), 0);
    assert_expecting_run_exits(first, first, 0);
    assert_expecting_run_exits(second, NULL, 0);
    for (size_t index = 0; index < ARRAY_LENGTH(changes); index++) {
        assert_expecting_run_exits(
            first, with_last_replaced(second, changes[index][0], changes[index][1]), 1);
    }
}

/* On a0ba7ea, a second run of all tests hangs in its allreduce. */
static void a_logged_hang_is_expected(void **state)
{
    struct made_log log = first_allreduce(64);

    (void)state;
    log.test = 0;
    const char *const root = made_stdout(log);

    log.rank = 1;
    const char *const peer = made_stdout(log);
    const char *const hung = text_of("%sStart allreduce test and reduce function 0 durationUs:1e6",
                                     text_before(peer, "Start allreduce"));

    assert_contains(assert_expecting_run_exits(text_of("%s%s", root, peer), hung, 0),
                    "status: hang");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(an_expecting_scenario_passes_just_when_the_logs_are_reproduced),
        PROCESS_TEST(a_logged_hang_is_expected),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
