/* `cclosim explain` and `cclosim import` on logs. What the logs show is worked out on paper. */
#include <string.h>

#include "core/registers.h"
#include "tests/support/accl_log.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/socket_json.h"

#define DAMAGE   "flat-reduce-writes-host-spare"
#define HIDING   "config-count-not-written,return-code-ignored"
#define STAND_IN "rendezvous-advances-sequence"

/* `second` may be NULL. */
static struct process *start(const char *command, const char *first, const char *second)
{
    return process_start(CCLOSIM_PROGRAM, "%s %s %s", command, scratch_text("1.log", first),
                         second ? scratch_text("2.log", second) : "");
}

static const char *output_of(const char *command, const char *first, const char *second, int status)
{
    struct process *const process = start(command, first, second);

    process_expect_exit(process, status);
    return process_stdout(process);
}

static const char *report_on(const char *first, const char *second, int status)
{
    return output_of("explain --json", first, second, status);
}

/* The strings of one of the report's arrays, with commas between them. */
static const char *list_in(const char *report, const char *key)
{
    yajl_val tree = tree_parse(report);
    yajl_val array = tree_member(tree, key, yajl_t_array);
    const char *list = "";

    for (size_t index = 0; index < array->u.array.len; index++) {
        list = text_of("%s%s%s", list, index ? "," : "", array->u.array.values[index]->u.string);
    }
    yajl_tree_free(tree);
    return list;
}

static void assert_explains_second_run(const char *report)
{
    assert_contains(report, "\"reproduced\":true");
    assert_contains(list_in(report, "causes"), HIDING "," DAMAGE);
    assert_string_equal(list_in(report, "damage"), DAMAGE);
    assert_string_equal(list_in(report, "hiding"), HIDING);
    assert_string_equal(list_in(report, "reprogrammed"), "ok,ok");
}

static void assert_not_reproduced(const char *report)
{
    assert_contains(report, "\"reproduced\":false");
    assert_string_equal(list_in(report, "causes"), "");
    assert_string_equal(list_in(report, "damage"), "");
    assert_contains(report, "\"closest\":{");
}

static void the_second_run_is_explained_at_any_count(void **state)
{
    static const uint32_t counts[] = {64, 208, 8192};

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(counts); index++) {
        assert_explains_second_run(report_on(made_stderr(first_allreduce(counts[index])),
                                             made_both(second_allreduce(counts[index])), 0));
    }
}

static void the_text_tells_the_story(void **state)
{
    static const char *const parts[] = {
        "Reproduced",
        "inbound 16, outbound 16",
        "seq 15, 32 of 64 bytes",
        "127 errors, each the rank's own value",
        "untouched",
        "Does the damage: flat-reduce-writes-host-spare",
        "off: run 1 right, run 2 right",
        "off: run 1 wrong, run 2 wrong",
        "off: run 1 stops with an error",
        "reprogrammed between the runs: run 1 right, run 2 right",
        "the count register holds 0: refused, unseen",
        "goes eagerly",
        "holds 128 from run 1: accepted",
        "goes by rendezvous",
        "512 bytes to rank 0's host memory",
        "127 wrong elements",
        "count 128 (from the buffers' sizes)",
        "no stdout",
    };
    const char *text =
        output_of("explain", with_all_replaced(made_stderr(first_allreduce(128)), "\n", " "),
                  with_all_replaced(made_both(second_allreduce(128)), "\n", "\033[0m\r\n"), 0);

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(parts); index++) {
        assert_contains(text, parts[index]);
        text = strstr(text, parts[index]);
    }
}

static void a_doctored_number_is_named(void **state)
{
    static const struct {
        bool is_in_second;
        const char *part;
        const char *by;
        const char *message;
    } changes[] = {
        {false, "inbound seq number 8", "inbound seq number 9", "rank 1: logged 9, simulated 8"},
        {false, "seq: 7", "seq: 5", "number of rx buffer 1: logged 5, simulated 7"},
        {false, "32/64", "64/64", "occupancy of rx buffer 1: logged 64, simulated 32"},
        {false, "tag: ffffffff", "tag: 7", "tag of rx buffer 1: logged 7, simulated ffffffff"},
        {false, "src: 1", "src: 0", "source of rx buffer 1"},
        {false, "ENQUEUED", "RESERVED", "logged RESERVED, simulated ENQUEUED"},
        {false, "Buffer 1", "Buffer 2", "simulated nothing"},
        {true, "outbound seq number 1", "outbound seq number 2", "logged 2, simulated 1"},
        {true, "outbound seq number 1", "outbound seq number 0", "logged 0, simulated 1"},
        {true, "63 errors", "64 errors", "error count: logged 64, simulated 63"},
        {true, "(9.000000", "(9.500000", "element 9: logged 9.5, simulated 9"},
        {true, "test failed", "test completed successfully", "logged passed, simulated failed"},
        {true, "durationUs:80.5", "durationUs:1000080.5", "logged a call hangs"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(changes); index++) {
        const char *logs[] = {made_stderr(first_allreduce(64)), made_both(second_allreduce(64))};
        const char **const log = &logs[changes[index].is_in_second];

        *log = with_last_replaced(*log, changes[index].part, changes[index].by);
        const char *const report = report_on(logs[0], logs[1], 1);

        assert_not_reproduced(report);
        assert_contains(list_in(report, "mismatches"), changes[index].message);
    }
}

static void logs_that_contradict_themselves_name_no_cause(void **state)
{
    const char *const first = made_stderr(first_allreduce(64));
    const char *const second =
        with_last_replaced(made_both(second_allreduce(64)), "!= 18", "!= 19");

    (void)state;
    assert_not_reproduced(report_on(first, second, 1));
    assert_contains(output_of("explain", first, second, 1), "should be 18, not 19");
}

static void counters_do_not_decide(void **state)
{
    const char *const report =
        report_on(made_both(first_allreduce(64)),
                  text_of("%sHost reads sent: 9999\n", made_both(second_allreduce(64))), 0);

    (void)state;
    assert_explains_second_run(report);
    assert_contains(report, "\"agrees\":false,\"symptom\":false");
}

static void patched_firmware_must_be_asked_for(void **state)
{
    struct made_log second = second_allreduce(64);

    (void)state;
    second.outbound = 0;
    const char *const first = made_both(first_allreduce(64));

    assert_contains(output_of("explain", first, made_both(second), 1), "--enact");
    assert_string_equal(
        list_in(output_of("explain --json --enact " HIDING "," DAMAGE, first, made_both(second), 0),
                "causes"),
        HIDING "," DAMAGE);
}

static void an_unknown_commit_tries_both_revisions(void **state)
{
    struct made_log first = first_allreduce(64);
    struct made_log second = second_allreduce(64);

    (void)state;
    first.commit = second.commit = "123456";
    const char *const report = report_on(made_both(first), made_both(second), 0);

    assert_explains_second_run(report);
    assert_contains(list_in(report, "assumptions"), "a0ba7ea fits best");
    assert_not_reproduced(
        output_of("explain --json --revision main", made_both(first), made_both(second), 1));

    second.outbound = 0;
    assert_contains(list_in(report_on(made_both(first), made_both(second), 0), "assumptions"),
                    "taken as patched");
}

static void a_lone_later_run_gets_an_earlier_one(void **state)
{
    const char *const report = report_on(made_both(second_allreduce(96)), NULL, 0);

    (void)state;
    assert_string_equal(list_in(report, "causes"), DAMAGE "," STAND_IN);
    assert_string_equal(list_in(report, "hiding"), HIDING);
    assert_contains(list_in(report, "assumptions"), "run 0");
    assert_contains(output_of("explain", made_both(second_allreduce(96)), NULL, 0),
                    "Cause: " DAMAGE ".\n");
}

static void a_large_count_fails_at_once(void **state)
{
    struct made_log log = second_allreduce(8208);

    (void)state;
    const char *const report = report_on(made_both(log), NULL, 0);

    assert_string_equal(list_in(report, "damage"), DAMAGE);
    assert_string_equal(list_in(report, "hiding"), "");
    assert_lacks(list_in(report, "assumptions"), "run 0");
}

static void more_ranks_and_other_ranks_are_explained(void **state)
{
    struct made_log first = first_allreduce(96);
    struct made_log second = second_allreduce(96);

    (void)state;
    first.ranks = second.ranks = 4;
    first.test = second.test = OP_REDUCE;
    first.repetitions = second.repetitions = 2;
    assert_string_equal(list_in(report_on(made_stdout(first), made_stdout(second), 0), "damage"),
                        DAMAGE);

    /* Rank 1 gets rank 0's wrong sum. */
    second = second_allreduce(96);
    const char *const root = made_both(second);

    second.rank = 1;
    const char *const report =
        report_on(made_both(first_allreduce(96)), text_of("%s%s", root, made_stdout(second)), 0);

    assert_explains_second_run(report);
    assert_contains(report, "\"run\":2,\"rank\":1,\"what\":\"result\"");
}

static void a_stand_in_is_told_from_what_acted(void **state)
{
    const char *const first = made_stderr(first_allreduce(64));
    const char *const root = made_both(second_allreduce(64));
    const char *const text = output_of("explain", first, root, 0);
    const char *report = report_on(first, root, 0);

    (void)state;
    assert_string_equal(list_in(report, "causes"), HIDING "," DAMAGE "," STAND_IN);
    assert_string_equal(list_in(report, "stand_ins"), STAND_IN);
    assert_string_equal(list_in(report, "actual_causes"),
                        "eager-overruns-rx-buffer," HIDING "," DAMAGE
                        ",host-flags-become-stream-flags");
    assert_contains(text, "Stand-in: " STAND_IN);
    assert_contains(text_before(text, STAND_IN), "Shapes what was logged: host-flags-become");

    /* Where the bcast does not go eagerly, the same erratum does give the number. */
    report = output_of("explain --json --enact " HIDING "," DAMAGE "," STAND_IN, first, root, 0);
    assert_string_equal(list_in(report, "stand_ins"), "");
    assert_string_equal(list_in(report, "actual_causes"), list_in(report, "causes"));
}

static void causes_are_what_faultless_cards_would_not_log(void **state)
{
    struct made_log first = first_allreduce(64);
    struct made_log second = second_allreduce(64);
    const char *const text = output_of("explain", made_stderr(first), made_stderr(second), 0);

    (void)state;
    assert_string_equal(list_in(report_on(made_stderr(first), made_stderr(second), 0), "causes"),
                        HIDING "," STAND_IN);
    assert_contains(text,
                    "Cause of those values: config-count-not-written and return-code-ignored");
    assert_contains(text, "run 1 right, run 2 wrong");
    assert_lacks(text, "no fault");

    /* Faultless cards take the eager limit, and so use no sequence numbers. */
    assert_string_equal(list_in(report_on(made_both(first), NULL, 0), "causes"), HIDING);
    assert_string_equal(list_in(report_on(made_stdout(first), NULL, 0), "causes"), "");
    assert_contains(output_of("explain", made_stdout(first), NULL, 0), "show no fault");

    first.commit = second.commit = "723d8e";
    second.is_wrong = false;
    second.outbound = 0;
    assert_string_equal(list_in(report_on(made_both(first), made_both(second), 0), "causes"),
                        HIDING);
    assert_string_equal(list_in(report_on(made_both(second), NULL, 0), "damage"), "");
}

static void one_more_run_finds_the_cards_as_they_were_left(void **state)
{
    const char *const log = made_both(first_allreduce(64));
    const char *const report = report_on(log, log, 0);

    (void)state;
    assert_contains(list_in(report, "assumptions"), "reprogrammed");
    assert_string_equal(list_in(report, "repeated"), "ok,ok,wrong");
    assert_string_equal(list_in(report_on(log, NULL, 0), "repeated"), "ok,wrong");
}

static void every_test_of_the_program_is_simulated(void **state)
{
    static const uint32_t tests[] = {0,         OP_SEND,      OP_BCAST,     OP_SCATTER, OP_GATHER,
                                     OP_REDUCE, OP_ALLGATHER, OP_ALLREDUCE, OP_BARRIER};

    (void)state;
    for (uint32_t index = 0; index < ARRAY_LENGTH(tests); index++) {
        struct made_log log = {.ranks = 3 + index % 2,
                               .test = tests[index],
                               .count = 48,
                               .repetitions = 2,
                               .is_on_card = index % 2,
                               .is_eager = true};
        const char *const root = made_stdout(log);

        log.rank = 1;
        assert_string_equal(list_in(report_on(root, made_stdout(log), 0), "causes"), "");
        process_expect_exit(
            start(text_of("import -o %s", scratch_path("s.yaml")), root, made_stdout(log)), 0);
        process_expect_exit(process_start(CCLOSIM_PROGRAM, "run %s", scratch_path("s.yaml")), 0);
    }
}

static void faults_that_cannot_be_enacted_are_suspects(void **state)
{
    struct made_log log = second_allreduce(16384);

    (void)state;
    log.ranks = 8;
    log.test = OP_REDUCE;
    log.is_on_card = true;
    log.factor = 0;
    const char *const report = report_on(made_stdout(log), NULL, 1);

    assert_not_reproduced(report);
    assert_contains(list_in(report, "suspects"), "tree-reduce-drops-result");
}

/* The last element of 65 leaves rank 1 an empty chunk, on which the real firmware hangs. */
static void reproduced_logs_have_suspects_too(void **state)
{
    const char *const first = made_stdout(first_allreduce(65));
    const char *const second = made_both(second_allreduce(65));
    const char *const report = report_on(first, second, 0);
    const char *const text = output_of("explain", first, second, 0);

    (void)state;
    assert_explains_second_run(report);
    assert_string_equal(list_in(report, "suspects"), "allreduce-empty-tail");
    assert_contains(text,
                    "Caution: the real design is also predicted to meet allreduce-empty-tail");
    assert_contains(text, "Suspect, which cannot be enacted: allreduce-empty-tail");
    assert_lacks(output_of("explain", made_both(first_allreduce(64)), NULL, 0), "Caution");
}

/* The second run's writes put rank 0 numbers ahead, so its eager message is never taken. */
static void a_hang_is_explained(void **state)
{
    struct made_log log = first_allreduce(64);

    (void)state;
    log.test = 0;
    const char *const root = made_stdout(log);

    log.rank = 1;
    const char *const first = text_of("%s%s", root, made_stdout(log));
    const char *const endings[][2] = {
        {"Start scatter", ""},
        {"Start allreduce", "Start allreduce test and reduce function 0...\n"},
        {"Start allreduce", "Start allreduce test and reduce function 0 durationUs:1e6 7 errors!"},
    };

    for (size_t index = 0; index < ARRAY_LENGTH(endings); index++) {
        const char *const second =
            text_of("%s%s", text_before(made_stdout(log), endings[index][0]), endings[index][1]);
        const char *const report = output_of("explain --json --revision a0ba7ea", first, second, 0);

        if (index == 0) {
            assert_string_equal(list_in(report, "causes"), "");
        } else {
            assert_contains(list_in(report, "causes"), "host-flags-become-stream-flags");
            assert_contains(list_in(report, "causes"), "rendezvous-advances-sequence");
        }
    }
}

static void an_imported_scenario_runs_and_its_trace_is_explained(void **state)
{
    const char *const trace = scratch_path("imported.trace");
    const char *const path = scratch_path("imported.yaml");
    const char *const first = made_stderr(first_allreduce(64));
    const char *const second = made_both(second_allreduce(64));
    struct process *const import = start("import", first, second);

    (void)state;
    process_expect_exit(import, 0);
    assert_contains(process_stderr(import), "assumed: for run 1");
    assert_contains(process_stdout(import), "# assumed: for run 1");
    assert_lacks(process_stdout(import), "inbound");
    assert_lacks(process_stdout(import), "wrong");

    assert_contains(output_of(text_of("import --json -o %s", path), first, second, 0),
                    "\"runs\":2");
    assert_string_equal(scratch_read(path, NULL), process_stdout(import));

    struct process *const run =
        process_start(CCLOSIM_PROGRAM, "run %s --json --trace %s", path, trace);

    process_expect_exit(run, 1);
    assert_contains(process_stdout(run), "\"wrong\":[0,0]");
    assert_contains(process_stdout(run), "\"wrong\":[63,63]");
    process_expect_exit(process_start(CCLOSIM_PROGRAM, "run %s --revision main", path), 0);

    struct process *const explain = process_start(CCLOSIM_PROGRAM, "explain --json %s", trace);

    process_expect_exit(explain, 0);
    assert_contains(list_in(process_stdout(explain), "causes"), DAMAGE);
}

static void bad_usage_is_named(void **state)
{
    const char *const log = made_both(first_allreduce(64));
    const char *const misuses[][3] = {
        {"explain", "Dear diary\n", "is no log of ACCL's"},
        {"import", "", "is no log of ACCL's"},
        {"explain", text_before(log, "Start"), "nothing to explain"},
        {"explain --enact return-code-ignore", log, "return-code-ignored"},
        {"import --expect", with_last_replaced(log, "count:64", "count:32"), "contradict"},
        {"explain /no/such.log", log, "/no/such.log"},
        {text_of("import -o %s", scratch_path("1.log")), log, "would be overwritten"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(misuses); index++) {
        struct process *const process = start(misuses[index][0], misuses[index][1], NULL);

        process_expect_exit(process, 2);
        assert_contains(process_stderr(process), misuses[index][2]);
        assert_string_equal(process_stdout(process), "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(the_second_run_is_explained_at_any_count),
        PROCESS_TEST(the_text_tells_the_story),
        PROCESS_TEST(a_doctored_number_is_named),
        PROCESS_TEST(logs_that_contradict_themselves_name_no_cause),
        PROCESS_TEST(counters_do_not_decide),
        PROCESS_TEST(patched_firmware_must_be_asked_for),
        PROCESS_TEST(an_unknown_commit_tries_both_revisions),
        PROCESS_TEST(a_lone_later_run_gets_an_earlier_one),
        PROCESS_TEST(a_large_count_fails_at_once),
        PROCESS_TEST(more_ranks_and_other_ranks_are_explained),
        PROCESS_TEST(a_stand_in_is_told_from_what_acted),
        PROCESS_TEST(causes_are_what_faultless_cards_would_not_log),
        PROCESS_TEST(one_more_run_finds_the_cards_as_they_were_left),
        PROCESS_TEST(every_test_of_the_program_is_simulated),
        PROCESS_TEST(faults_that_cannot_be_enacted_are_suspects),
        PROCESS_TEST(reproduced_logs_have_suspects_too),
        PROCESS_TEST(a_hang_is_explained),
        PROCESS_TEST(an_imported_scenario_runs_and_its_trace_is_explained),
        PROCESS_TEST(bad_usage_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
