/* Every command that reads a trace, on one that is cut off or has a byte changed. */
#include "tests/support/scratch.h"
#include "tests/support/traced.h"

static const char *const commands[] = {
    "show --summary", "state", "diff", "export", "replay", "replay --enact none", "explain",
};

static void damage_is_named_and_never_ok(void **state)
{
    size_t length = 0;
    char *const bytes = scratch_read(traced_second_run(), &length);
    const size_t places[] = {2, 9, 30, length / 2, length - 1};

    (void)state;
    for (size_t place = 0; place < ARRAY_LENGTH(places); place++) {
        bytes[places[place]] ^= 0x10;
        const char *const path = scratch_bytes("damaged.trace", bytes, length);

        bytes[places[place]] ^= 0x10;
        for (size_t command = 0; command < ARRAY_LENGTH(commands); command++) {
            assert_contains(process_stderr(cclosim_expecting(2, "%s %s", commands[command], path)),
                            "damaged");
        }
        assert_lacks(process_stdout(cclosim_expecting(2, "replay %s --json", path)), "\"ok\":true");
        process_teardown(state);
    }
}

static void an_impossible_event_is_damage_too(void **state)
{
    const struct trace_event events[] = {
        {.id = 1, .kind = TRACE_PROGRAM, .program = {2}},
        {.id = 2, .kind = TRACE_KILL, .rank = 7},
    };
    const char *const path = traced_events("impossible.trace", events, ARRAY_LENGTH(events));

    (void)state;
    for (size_t command = 0; command < ARRAY_LENGTH(commands); command++) {
        assert_contains(process_stderr(cclosim_expecting(2, "%s %s", commands[command], path)),
                        "damaged");
    }
}

static void a_cut_is_named_and_the_rest_is_read(void **state)
{
    size_t length = 0;
    const char *const bytes = scratch_read(traced_second_run(), &length);
    const char *const path = scratch_bytes("cut.trace", bytes, length - 1);

    (void)state;
    for (size_t command = 0; command < ARRAY_LENGTH(commands); command++) {
        const int status = commands[command][0] == 'd'; /* the two runs differ */

        assert_contains(process_stderr(cclosim_expecting(status, "%s %s", commands[command], path)),
                        "cut off");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(damage_is_named_and_never_ok),
        PROCESS_TEST(an_impossible_event_is_damage_too),
        PROCESS_TEST(a_cut_is_named_and_the_rest_is_read),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
