/* The lists and ranges of a sweep. */
#include "sim/sweep/axis.h"
#include "tests/support/test.h"
#include "traces/line.h"

/* The values with spaces between them, or the error. */
static struct description read_list(enum axis_kind kind, const char *list)
{
    struct sweep_axis axis = {.kind = kind};
    struct description text = {""};
    struct error error;

    if (axis_add(&axis, list, &error)) {
        for (size_t index = 0; index < axis.values.count; index++) {
            line_add(&text, "%s%s", index > 0 ? " " : "", axis.values.items[index]);
        }
    } else {
        line_add(&text, "%s", error.text);
    }
    axis_destroy(&axis);
    return text;
}

static void lists_give_their_values_once(void **state)
{
    static const struct {
        enum axis_kind kind;
        const char *list;
        const char *values;
    } cases[] = {
        {AXIS_AMOUNTS, "8,2, 4", "8 2 4"},
        {AXIS_AMOUNTS, "0,1K..4K,2048", "0 1024 2048 4096"},
        {AXIS_AMOUNTS, "08,09,10", "8 9 10"},
        {AXIS_AMOUNTS, "1,0,0.5", "1 0 0.5"},
        {AXIS_AMOUNTS, "3..20", "3 6 12"},
        {AXIS_AMOUNTS, "1..100:x10", "1 10 100"},
        {AXIS_AMOUNTS, "0..2K:+1K", "0 1024 2048"},
        {AXIS_AMOUNTS, "5..5", "5"},
        {AXIS_AMOUNTS, "0.01,2%", "0.01 2%"},
        {AXIS_AMOUNTS, "9223372036854775808..18446744073709551615", "9223372036854775808"},
        {AXIS_INDICES, "0..3", "0 1 2 3"},
        {AXIS_TIMES, "250ns..1us,7", "250000 500000 1000000 7"},
        {AXIS_TIMES, "1ns..2ns:+0.5ns", "1000 1500 2000"},
        {AXIS_NAMES, "sum,max,sum", "sum max"},
        {AXIS_PHRASES, "pfc,ecn", "pfc,ecn"},
        {AXIS_FILES, "../a.so:0,2-3,b.so,1.so", "../a.so:0,2-3 b.so 1.so"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        assert_string_equal(read_list(cases[index].kind, cases[index].list).text,
                            cases[index].values);
    }
}

static void mistakes_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"", "missing"},
        {"1,,2", "missing"},
        {"1..", "no range"},
        {"..4", "no range"},
        {"1...4", "no range"},
        {"1..4:2", "no range"},
        {"1..4:x1", "no range"},
        {"1..4:+0", "no range"},
        {"1ns..4ns", "no range"},
        {"4..1", "below"},
        {"0..8", "multiply from"},
        {"1..1G:+1", "over 10,000 values"},
        {"4,096", "lie within one"},
        {"0,01", "lie within one"},
        {"1,05%", "lie within one"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        assert_contains(read_list(AXIS_AMOUNTS, cases[index][0]).text, cases[index][1]);
    }
    assert_contains(read_list(AXIS_TIMES, "1..4us").text, "no range");
    assert_string_equal(read_list(AXIS_INDICES, "8,09,10").text,
                        read_list(AXIS_INDICES, "8..10").text);
}

static void a_size_with_marks_for_thousands_is_noticed(void **state)
{
    const struct sweep_axis sizes = {.kind = AXIS_AMOUNTS};

    (void)state;
    assert_true(axis_list_may_be_one_size(&sizes, "16,384"));
    assert_true(axis_list_may_be_one_size(&sizes, "4,194,304"));
    assert_false(axis_list_may_be_one_size(&sizes, "128,256,512"));
    assert_false(axis_list_may_be_one_size(&sizes, "1,024K"));
    assert_false(axis_list_may_be_one_size(&sizes, "1024,2048"));
    assert_false(axis_list_may_be_one_size(&sizes, "0"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_give_their_values_once),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_size_with_marks_for_thousands_is_noticed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
