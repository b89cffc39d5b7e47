/* Reading libcclo's records: a stored one, changed copies of it, and files that are no good. */
#include <stdlib.h>
#include <string.h>

#include "sim/cli/explain/inputs.h"
#include "tests/support/accl_log.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

/* Two runs on a0ba7ea, of which the second hangs. It must stay as it is, and be read for ever. */
#define STORED SOURCE_DIRECTORY "/tests/sim/stored/record-version-1.jsonl"

static const char *changed(const char *part, const char *by)
{
    return with_last_replaced(scratch_read(STORED, NULL), part, by);
}

static struct process *explain(const char *text, int status)
{
    struct process *const process =
        process_start(CCLOSIM_PROGRAM, "explain --json %s", scratch_text("r", text));

    process_expect_exit(process, status);
    return process;
}

static void a_record_of_version_1_is_read(void **state)
{
    struct process *const process = process_start(CCLOSIM_PROGRAM, "explain %s", STORED);
    struct process *const import = process_start(CCLOSIM_PROGRAM, "import --expect %s", STORED);

    (void)state;
    process_expect_exit(process, 0);
    assert_contains(process_stdout(process), "Cause: rendezvous-advances-sequence.");
    assert_contains(process_stdout(process), "Run 2, as recorded:\n  rank 0 waits in call 2");
    process_expect_exit(import, 0);
    assert_contains(process_stdout(import), "{op: allreduce, count: 16, dtype: int32, func: max}");
    assert_contains(process_stdout(import),
                    "{op: bcast, comm: [1, 0], root: 1, count: 8, dtype: float32, wire_dtype: "
                    "float16,\n    placement: host}");
    process_expect_exit(
        process_start(CCLOSIM_PROGRAM, "run %s", scratch_text("r.yaml", process_stdout(import))),
        0);
}

static void each_kind_of_symptom_counts(void **state)
{
    static const char *const changes[][3] = {
        {"\"outbound\":[2,0]", "\"outbound\":[3,0]", "r:30: run 2, rank 1: sequence numbers"},
        {"\"outbound\":[1,0]", "\"outbound\":[0,0]",
         "r:27: run 2, rank 1: sequence numbers, rank 0 after call 1"},
        {"\"return_code\":0", "\"return_code\":64", "r:27: run 2, rank 1: call 1, alltoall"},
        {"[2,4294967295,32,0,1]", "[2,4294967295,32,0,2]", "r:30: run 2, rank 1: rx buffer 0"},
        {"[1,7,16,1,2]", "[1,8,16,1,2]", "r:20: run 1, rank 0: rx buffer 0"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(changes); index++) {
        assert_contains(process_stdout(explain(changed(changes[index][0], changes[index][1]), 1)),
                        changes[index][2]);
    }
}

static void what_depends_on_timing_does_not_count(void **state)
{
    static const char *const changes[][2] = {
        {"[2,4294967295,32,0,1],[1,0,0,0,0]", "[1,0,0,0,0],[2,4294967295,32,0,1]"},
        {"[2,4294967295,32,0,1]", "[1,0,0,0,0]"},
        {"[1,7,16,1,2]", "[0,7,16,1,2]"},
        {"\"cycles\":284,\"inbound\":[3,0],\"outbound\":[2,0]",
         "\"cycles\":9,\"inbound\":[3,0],\"outbound\":[3,0]"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(changes); index++) {
        explain(changed(changes[index][0], changes[index][1]), 0);
    }
}

static void a_call_that_the_card_times_out_is_a_hang(void **state)
{
    const char *const text = changed("\"stuck\"", "\"end\",\"call\":2,\"return_code\":2048");

    (void)state;
    assert_contains(process_stdout(explain(text, 0)), "r:30: a call that the card timed out");
}

static void an_unknown_commit_tries_each_revision(void **state)
{
    const char *const text = with_all_replaced(scratch_read(STORED, NULL), "2696576574", "256");

    (void)state;
    assert_contains(process_stdout(explain(text, 0)), "commit 000001 is not one that is modelled");
}

static void streams_leave_only_outcomes_to_compare(void **state)
{
    const char *const text =
        with_all_replaced(changed("\"buffer_flags\":1280", "\"buffer_flags\":1"), "[0,3]", "[0,9]");

    (void)state;
    assert_contains(process_stdout(explain(text, 0)), "a scenario has no streams");
}

static void absurd_sizes_are_refused(void **state)
{
    const char *const text =
        with_all_replaced(scratch_read(STORED, NULL), "\"count\":16", "\"count\":1000000000");

    (void)state;
    assert_contains(process_stderr(explain(text, 2)), "which is too much to simulate");
}

static struct evidence evidence;
static struct error error;

/* `second` may be NULL. */
static bool read_texts(const char *first, const char *second)
{
    static const char *paths[2];

    paths[0] = scratch_text("a", first);
    paths[1] = second ? scratch_text("b", second) : NULL;
    evidence_destroy(&evidence);
    evidence = (struct evidence){0};
    return evidence_read(&(struct word_list){paths, second ? 2 : 1}, &evidence, &error);
}

static void mistakes_are_named_with_their_lines(void **state)
{
    static const char *const changes[][3] = {
        {"\"cclo_record\":1", "\"cclo_record\":2", "a:22: the record has version 2"},
        {"\"ranks\":2", "\"ranks\":3", "a:22: this run has 3 ranks"},
        {"\"ranks\":2", "\"ranks\":4000000000", "a:22: \"ranks\" has 4000000000"},
        {"\"rx_buffers\":2", "\"rx_buffers\":3", "a:27: \"rx\" must be a list of 3"},
        {"\"in_flight\":3", "\"in_flight\":0", "a:22: \"in_flight\" has 0"},
        {"\"count\":16", "\"count\":1.5", "a:28: \"count\" has 1.5"},
        {"\"count\":16", "\"count\":-1", "a:28: \"count\" has -1"},
        {"\"count\":16", "\"count\":\"16\"", "a:28: \"count\" has no number"},
        {"\"count\":16", "\"count\":16,\"count\":8", "a:28: the key \"count\" is there twice"},
        {"\"count\":16", "\"counts\":16", "a:28: the key \"count\" is missing"},
        {"\"count\":16", "\"count\":4000000000", "a:28: count 4,000,000,000 of int32 makes 4 GiB"},
        {"\"count\":16", "\"count\":", "a:28: each line of a record is one JSON object"},
        {"\"root\":0", "\"root\":2", "a:28: \"root\" has 2"},
        {"\"allreduce\"", "\"config\"", "a:28: \"operation\" has config"},
        {"\"compression\":0", "\"compression\":8", "a:28: \"compression\" is set, but int32"},
        {"\"buffer_flags\":0", "\"buffer_flags\":64", "a:28: \"buffer_flags\" has the bits 0x40"},
        {"\"comm\":[1,0]", "\"comm\":[1,1]", "a:8: \"comm\" has rank 1 twice"},
        {"\"comm\":[1,0]", "\"comm\":[0]", "a:8: \"comm\" lacks rank 1"},
        {"\"call\":2,\"op", "\"call\":3,\"op", "a:28: rank 1 starts call 3, where call 2 is next"},
        {"\"call\":1,\"ret", "\"call\":2,\"ret",
         "a:27: rank 1 ends call 2, which is not in flight"},
        {"\"stuck\",\"rank\":1", "\"stuck\",\"rank\":5", "a:30: rank 5 has no \"open\""},
        {"\"stuck\"", "\"pause\"", "a:30: \"event\" has pause"},
        {"[1,0,0,0,0]", "[1,0,0,0]", "a:30: each entry of \"rx\" must be"},
        {"]]}\n{", "]]}{", "a:29: each line of a record is one JSON object"},
        {"]]}\n", "]]}\nSegmentation fault\n", "a:31: each line of a record is one JSON object"},
        {"false", "[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "a:28: values are nested more than 32 deep"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(changes); index++) {
        assert_false(read_texts(changed(changes[index][0], changes[index][1]), NULL));
        assert_contains(error.text, changes[index][2]);
    }
    assert_false(read_texts(scratch_read(STORED, NULL), made_both(first_allreduce(64))));
    assert_contains(error.text, "give records or logs, not both");
}

static void a_line_has_a_limit(void **state)
{
    const char *const whole = scratch_read(STORED, NULL);
    char *text = NULL;

    (void)state;
    assert_true(asprintf(&text, "{%*s%s", (int)(4 * MIB), "", whole + 1) > 0);
    assert_false(read_texts(text, NULL));
    assert_contains(error.text, "a:1: the line is longer than 4 MiB");
    memmove(text + 1, text + 1 + KIB, strlen(text + KIB));
    assert_true(read_texts(text, NULL));
    free(text);
}

static void files_are_read_as_people_and_killed_programs_leave_them(void **state)
{
    const char *const whole = scratch_read(STORED, NULL);
    const char *const cut = text_before(whole, "\"inbound\":[0,0],\"outbound\":[0,2]");

    (void)state;
    assert_true(read_texts(
        text_of("\xEF\xBB\xBF```json\n%s```", with_all_replaced(whole, "\n", " \r\n\r\n")), NULL));
    assert_int_equal(session_at(&evidence.records, 1, 1)->leaving, LEFT_STUCK);
    assert_true(read_texts(changed("\"count\":16", "\"new\":{\"count\":[1]},\"count\":17"), NULL));
    assert_int_equal(session_at(&evidence.records, 1, 1)->calls.items[1].call.count, 17);

    assert_true(read_texts(cut, NULL));
    assert_int_equal(session_at(&evidence.records, 1, 0)->leaving, LEFT_WITHOUT_WORD);
    assert_contains(evidence.records.gaps.kept[0].text, "a:29 was cut short");
    assert_true(read_texts(text_of("%s%s", cut, whole), NULL));
    assert_int_equal(evidence.records.run_count, 4);
    assert_int_equal(session_at(&evidence.records, 2, 0)->line, 29);
}

static const char *opening(uint32_t rank, uint32_t time)
{
    const char *const first = text_before(scratch_read(STORED, NULL), "\n");

    return with_all_replaced(
        text_of("%s\n", with_all_replaced(first, "\"rank\":0", text_of("\"rank\":%u", rank))),
        "\"time\":", text_of("\"time\":%u,\"was\":", time));
}

/* `runs` has a digit for each run: bit r is set if rank r is in it. */
static void assert_runs_are(const char *first, const char *second, const char *runs)
{
    assert_true(read_texts(first, second));
    assert_int_equal(evidence.records.run_count, strlen(runs));
    for (uint32_t run = 0; runs[run]; run++) {
        assert_int_equal(runs[run] - '0', (session_at(&evidence.records, run, 0) ? 1 : 0) +
                                              (session_at(&evidence.records, run, 1) ? 2 : 0));
    }
}

static void a_rank_may_be_missing_from_a_run(void **state)
{
    const char *const twice = text_of("%s%s", opening(0, 100), opening(0, 200));

    (void)state;
    assert_runs_are(twice, opening(1, 101), "31");
    assert_runs_are(twice, opening(1, 199), "13");
    assert_runs_are(twice, text_of("%s%s", opening(1, 97), opening(1, 197)), "33");
    assert_runs_are(twice, text_of("%s%s", opening(1, 200), opening(1, 300)), "132");
    assert_runs_are(opening(0, 5), text_of("%s%s", opening(0, 5), opening(1, 5)), "13");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(a_record_of_version_1_is_read),
        PROCESS_TEST(each_kind_of_symptom_counts),
        PROCESS_TEST(what_depends_on_timing_does_not_count),
        PROCESS_TEST(a_call_that_the_card_times_out_is_a_hang),
        PROCESS_TEST(an_unknown_commit_tries_each_revision),
        PROCESS_TEST(streams_leave_only_outcomes_to_compare),
        PROCESS_TEST(absurd_sizes_are_refused),
        cmocka_unit_test(mistakes_are_named_with_their_lines),
        cmocka_unit_test(a_line_has_a_limit),
        cmocka_unit_test(files_are_read_as_people_and_killed_programs_leave_them),
        cmocka_unit_test(a_rank_may_be_missing_from_a_run),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    evidence_destroy(&evidence);
    return failures;
}
