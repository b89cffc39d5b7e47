/* A sweep's journal. check_sweep.py has the sweeps that are killed and go on. */
#include "sim/sweep/journal.h"
#include "tests/support/accl_log.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

static void a_journal_that_has_been_to_windows(void **state)
{
    const char *const path = scratch_path("journal");
    struct point point = {.key = 7, .result.measurement.time = 1234};
    struct sweep sweep = {.points = {&point, 1, 1}};
    struct journal journal;
    struct error error;

    (void)state;
    assert_true(journal_open(&journal, path, &sweep, &error));
    assert_true(journal_add(&journal, &point, &error));
    journal_close(&journal);
    scratch_text("journal", text_of("\xEF\xBB\xBF%s",
                                    with_all_replaced(scratch_read(path, NULL), "\n", "\r\n")));
    point = (struct point){.key = 7};
    assert_true(journal_open(&journal, path, &sweep, &error));
    journal_close(&journal);
    assert_true(point.is_done);
    assert_int_equal(point.result.measurement.time, 1234);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_journal_that_has_been_to_windows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
