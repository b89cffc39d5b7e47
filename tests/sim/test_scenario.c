/* The format of scenarios: what it means, what it refuses, and that the examples hold. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "sim/scenario/scenario.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

/* A scenario for four ranks whose one run has this step, or expects this, on line 4. */
#define STEP(text)   "cluster: {ranks: 4}\nruns:\n- calls:\n  - " text "\n"
#define EXPECT(text) "cluster: {ranks: 4}\nruns:\n- calls: [nop]\n  expect: " text "\n"
#define STATE(text)  EXPECT("{state: [" text "]}")

/* Or has this for its cluster, on line 2. */
#define CLUSTER(text) "runs: [{}]\ncluster: " text "\n"

static struct scenario read_text(const char *text)
{
    struct scenario scenario;
    struct error error = {""};
    const bool ok = scenario_read(scratch_text("s.yaml", text), &scenario, &error);

    assert_string_equal(error.text, "");
    assert_true(ok);
    return scenario;
}

static void assert_refused(const char *text, uint32_t line, const char *cause)
{
    const char *const path = scratch_text("s.yaml", text);
    struct scenario scenario;
    struct error error = {""};
    struct error place;
    const bool ok = scenario_read(path, &scenario, &error);

    scenario_destroy(&scenario);
    error_set(&place, "%s:%u: ", path, line);
    assert_contains(error.text, cause);
    assert_contains(error.text, place.text);
    assert_false(ok);
}

static void defaults_are_those_of_run(void **state)
{
    struct scenario scenario = read_text("runs: [calls: [allreduce]]");
    const struct job *const job = &scenario.runs[0].job;
    const struct cclo_settings usual = cclo_complete_settings((struct cclo_settings){0});

    (void)state;
    assert_int_equal(scenario.ranks, 2);
    assert_int_equal(scenario.revision, REVISION_MAIN);
    assert_int_equal(scenario.enacted, 0);
    assert_int_equal(scenario.runs[0].expected.status, RUN_OK);
    assert_memory_equal(&job->settings, &usual, sizeof usual);
    assert_int_equal(job->seed, 1);
    assert_true(job->tolerates_findings);
    assert_int_equal(job->step_count, 1);
    assert_int_equal(job->steps[0].call.operation, OP_ALLREDUCE);
    assert_int_equal(job->steps[0].call.count, 1024);
    assert_int_equal(job->steps[0].call.type, CCLO_FLOAT32);
    assert_int_equal(job->steps[0].call.input.kind, INPUT_RANDOM);
    scenario_destroy(&scenario);
}

static void a_run_overrides_settings_before_they_are_completed(void **state)
{
    struct scenario scenario =
        read_text("cluster: {rx-buffers: 3, rx_buffer_bytes: 2K, revision: a0ba7ea, enact: all}\n"
                  "runs: [{repeat: 2}, {rx_buffer_bytes: 4k, reprogram: yes}]\n");

    (void)state;
    assert_int_equal(scenario.run_count, 3);
    assert_int_equal(scenario.runs[1].job.settings.max_eager_bytes, 2048);
    assert_int_equal(scenario.runs[2].job.settings.max_eager_bytes, 4096);
    assert_int_equal(scenario.runs[2].job.settings.rx_buffers, 3);
    assert_int_equal(scenario.runs[2].job.steps[0].kind, STEP_REPROGRAM);
    assert_true(scenario.enacts_all);
    assert_int_equal(scenario_cluster(&scenario).card.enacted, errata_enactable(REVISION_A0BA7EA));
    scenario_destroy(&scenario);
}

static void aliases_repeat_calls_and_merge_keys(void **state)
{
    static const uint32_t comm[] = {3, 0, 1, 2};
    struct scenario scenario =
        read_text("cluster: {ranks: 5}\n"
                  "runs:\n"
                  "- calls: &two\n"
                  "  - &big {op: reduce-scatter, count: 1M, comm: [3, 0-2], kill_after: 1.5 us}\n"
                  "  - delay: 10 cycles\n"
                  "- calls: [*two, *two, {count: 7, <<: *big}]\n");
    const struct job *const job = &scenario.runs[1].job;

    (void)state;
    assert_int_equal(job->step_count, 5);
    assert_int_equal(job->steps[2].call.count, MIB);
    assert_int_equal(job->steps[3].duration, 40 * PS_PER_NS);
    assert_int_equal(job->steps[4].call.count, 7);
    assert_int_equal(job->steps[4].duration, 1500 * PS_PER_NS);
    assert_true(job->steps[4].is_killed);
    assert_memory_equal(job->steps[4].comm.ranks, comm, sizeof comm);
    scenario_destroy(&scenario);
}

static void expected_values_spread_over_their_lists(void **state)
{
    static const struct {
        const char *name;
        double value;
        uint32_t line;
    } wanted[] = {
        {"rank 0's wrong elements", 5, 3},
        {"rank 1's wrong elements", 5, 3},
        {"rank 0's inbound sequence number for rank 1", 64, 5},
        {"rank 1's inbound sequence number for rank 1", 64, 5},
        {"rank 1's status of rx buffer 2", RX_ERROR, 6},
        {"rank 1's status of rx buffer 3", RX_ERROR, 6},
        {"rank 1's tag in rx buffer 2", TAG_ANY, 6},
        {"rank 1's tag in rx buffer 3", TAG_ANY, 6},
        {"rank 0's result element 4", -0.5, 7},
        {"rank 0's result element 9", 1, 7},
        {"rank 0's result element 10", 2, 7},
    };
    struct scenario scenario =
        read_text("runs:\n"
                  "- expect:\n"
                  "    wrong: 5\n"
                  "    state:\n"
                  "    - {rank: all, peer: 1, inbound: 0x40}\n"
                  "    - {rank: 1, rx_buffer: 2-3, status: error, tag: any}\n"
                  "    - {rank: 0, elements: {4: -0.5, 9: [1, 2]}}\n");
    const struct step *const step = scenario.runs[0].job.steps;

    (void)state;
    assert_int_equal(step->expected_count, ARRAY_LENGTH(wanted));
    for (size_t index = 0; index < ARRAY_LENGTH(wanted); index++) {
        assert_string_equal(expected_value_name(&step->expected[index]).text, wanted[index].name);
        assert_true(step->expected[index].value == wanted[index].value);
        assert_int_equal(step->expected[index].line, wanted[index].line);
    }
    scenario_destroy(&scenario);
}

static void a_run_is_met_only_if_all_that_it_expects_came(void **state)
{
    struct scenario scenario =
        read_text(EXPECT("{status: hang, errata: spare-overrun, findings: left-over, wrong: 3}"));
    const struct scenario_run *const run = scenario.runs;
    struct observation seen = {run->job.steps[1].expected, true, 3};
    const struct outcome met = {
        .status = RUN_HANG,
        .errata = erratum_bit(SPARE_OVERRUN) | erratum_bit(RAGGED_SEGMENT),
        .findings.counts = {[MONITOR_LEFT_OVER] = 1, [MONITOR_STRAY_WRITE] = 1},
        .observations = {&seen, 1, 1},
    };
    struct outcome others[] = {met, met, met};

    (void)state;
    others[0].status = RUN_OK;
    others[1].errata = erratum_bit(RAGGED_SEGMENT);
    others[2].findings.counts[MONITOR_LEFT_OVER] = 0;
    for (size_t index = 0; index < ARRAY_LENGTH(others); index++) {
        assert_false(scenario_run_is_met(run, &others[index]));
    }
    assert_true(scenario_run_is_met(run, &met));
    seen.value = 4;
    assert_false(scenario_run_is_met(run, &met));
    scenario_destroy(&scenario);
}

static const struct {
    const char *text;
    uint32_t line;
    const char *cause;
} mistakes[] = {
    {"# nothing\n", 1, "holds no scenario"},
    {"- barrier\n", 1, "a scenario takes keys with values, not a list"},
    {"title: x\n", 1, "needs the key runs"},
    {"runs: []\n", 1, "at least one run"},
    {"runs:\n  calls: [nop]\n", 2, "runs takes a list"},
    {"future: 1\nversion: 3\n", 2, "has version 3, and this cclosim reads up to version 2"},
    {"runs: [{}]\ntitel: x\n", 2, "no key 'titel'; did you mean 'title'?"},
    {"runs: [{}]\n\"\\e[2J\": x\n", 2, "no key '?[2J'; the nearest is"},
    {"runs: [{}]\ntitle: [x]\n", 2, "title takes text, not a list"},
    {"runs: [{}]\ntitle: \"a\\0b\"\n", 2, "zero byte"},
    {"runs: [{}]\ntitle: caf\xE9 noir\n", 2, "save the file as UTF-8"},
    {"runs: [{}]\n[a]: x\n", 2, "takes words as keys"},
    {"runs: [{}]\n---\nruns: [{}]\n", 2, "a second document"},
    {"runs: [{}]\ntitle: !!binary eA==\n", 2, "no YAML tags"},
    {"# x\n%TAG ! x\n---\nruns: [{}]\n", 2, "no YAML tags"},
    {"runs:\n\t- calls: [nop]\n", 2, "indent with spaces"},
    {"Try this:\n```yaml\nruns: [{}]\n```\n", 2, "Markdown fences"},
    {"title:\u00A0x\nruns: [{}]\n", 2, "no-break spaces"},
    {"runs: [{}]\ntitle: a: b\n", 2, "not valid YAML"},
    {"\nruns: [*lost]\n", 2, "no anchor &lost"},
    {"\nruns: &self [*self]\n", 2, "lies within what it names"},
    {"\nruns: [[[[[[[[[[[[[[[[[[[[\n", 2, "nested more than 16 deep"},
    {"runs:\n- {repeat: 0}\n", 2, "repeat takes a whole number from 1"},
    {"runs:\n- {repeat: 100000}\n- {}\n", 3, "100,000 runs"},
    {"runs:\n- {reprogram: maybe}\n", 2, "true or false"},
    {"runs:\n- calls: barrier\n", 2, "calls takes a list of steps"},
    {"cluster: {max_eager_bytes: 1K}\nruns:\n- rx_buffer_bytes: 2K\n", 3, "1024 is below"},
    {CLUSTER("{rx_buffers: 1, rx-buffers: 2}"), 2, "has the key rx_buffers twice"},
    {CLUSTER("{ranks: 0}"), 2, "from 1 to 8192, not '0'"},
    {CLUSTER("{ranks: }"), 2, "and is empty"},
    {CLUSTER("{revision: mian}"), 2, "did you mean 'main'?"},
    {CLUSTER("{enact: [return-code-ignord]}"), 2, "return-code-ignored"},
    {CLUSTER("{enact: spare-overrun}"), 2, "enacted"},
    {CLUSTER("{spare_bytes: 1K}"), 2, "spare_bytes 1024 is not above max_eager_bytes 1024"},
    {CLUSTER("{page_bytes: 5000}"), 2, "a power of two"},
    {STEP("alreduce"), 4, "did you mean 'allreduce'?"},
    {STEP("{op: bcast, cuont: 1}"), 4, "did you mean 'count'?"},
    {STEP("{count: 1}"), 4, "needs one of the keys op, delay and expect"},
    {STEP("{op: allreduce, root: 1}"), 4, "allreduce does not use the key root"},
    {STEP("{op: barrier, count: 1}"), 4, "barrier does not use the key count"},
    {STEP("{op: nop, delay: 1us}"), 4, "nop does not use the key delay"},
    {STEP("{op: host_barrier, ranks: 0}"), 4, "does not use the key ranks"},
    {STEP("{op: recv, ranks: 0, to: 1}"), 4, "recv does not use the key to"},
    {STEP("{op: send, to: 1}"), 4, "send needs the keys ranks"},
    {STEP("{op: send, ranks: 0, to: 4}"), 4, "to 4 is not among the ranks"},
    {STEP("{op: send, ranks: 0, to: 1, tag: -1}"), 4, "tag takes any, or"},
    {STEP("{op: bcast, comm: [2, 3], root: 2}"), 4, "of the communicator, 0 to 1"},
    {STEP("{op: bcast, comm: [2, 3], ranks: 0}"), 4, "ranks has 0, which is not in comm"},
    {STEP("{op: bcast, comm: [[0, 1], [2, 3]]}"), 4, "not a list"},
    {STEP("{op: bcast, ranks: 2-4}"), 4, "only 0 to 3"},
    {STEP("{op: bcast, ranks: 3-1}"), 4, "a range such as 0-3"},
    {STEP("{op: bcast, ranks: [0-2, 1]}"), 4, "ranks has 1 twice"},
    {STEP("{op: bcast, ranks: []}"), 4, "an empty list"},
    {STEP("{op: bcast, count: 1.5}"), 4, "count takes a whole number"},
    {STEP("{op: bcast, count: 1G}"), 4, "4 GiB or more"},
    {STEP("{op: bcast, dtype: int32, wire_dtype: float16}"), 4, "only float32 compresses"},
    {STEP("{op: bcast, input: {start: 2G}}"), 4, "fits in an int32"},
    {STEP("{op: bcast, input: indx}"), 4, "did you mean 'index'?"},
    {STEP("delay: 5"), 4, "with its unit"},
    {STEP("delay: -5us"), 4, "with its unit"},
    {STEP("delay: 11s"), 4, "up to 10 s"},
    {STEP("expect: {status: ok}"), 4, "status is about a whole run"},
    {STEP("expect: {}"), 4, "expects nothing"},
    {EXPECT("{status: hung}"), 4, "did you mean 'hang'?"},
    {EXPECT("{errata: [spare-overun]}"), 4, "spare-overrun"},
    {EXPECT("{findings: [leftover]}"), 4, "did you mean 'left-over'?"},
    {EXPECT("{wrong: [0, 0]}"), 4, "2 numbers for 4 ranks"},
    {STATE("{cycles: 1}"), 4, "needs the key rank"},
    {STATE("{rank: 0}"), 4, "expects nothing of its rank"},
    {STATE("{rank: 0, inbound: 1}"), 4, "inbound needs the key peer"},
    {STATE("{rank: 0, peer: 1, cycles: 1}"), 4, "expects nothing of its peer"},
    {STATE("{rank: 0, rx_buffer: 16, length: 1}"), 4, "only 0 to 15"},
    {STATE("{rank: 0, rx_buffer: 0, status: idel}"), 4, "did you mean 'idle'?"},
    {STATE("{rank: 0, elements: 3}"), 4, "elements takes {index: value"},
    {STATE("{rank: 0, elements: [1, x]}"), 4, "takes a number, not 'x'"},
    {STATE("{rank: 0, elements: {0: [1, 2], 1: 2}}"), 4, "element 1 comes after element 1"},
    {STATE("{rank: 0, elements: {4294967295: [1, 2]}}"), 4, "run past index"},
    {"cluster: {ranks: 8K}\nruns:\n- expect: {state: {rank: all, peer: all, inbound: 0}}\n", 3,
     "at most 2,000,000"},
};

static void each_mistake_is_named_with_its_line(void **state)
{
    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(mistakes); index++) {
        assert_refused(mistakes[index].text, mistakes[index].line, mistakes[index].cause);
    }
}

/* After a header of five lines, each line is the pattern with A for its number, B for the last's.
 */
static void assert_lines_refused(const char *pattern, uint32_t line, const char *cause)
{
    char *text = NULL;
    size_t length = 0;
    FILE *const out = open_memstream(&text, &length);

    fputs("cluster: {ranks: 8K}\nruns:\n- name: x\n  calls:\n  - &n0 nop\n", out);
    for (uint32_t number = 1; number < 300; number++) {
        for (const char *next = pattern; *next; next++) {
            if (*next == 'A' || *next == 'B') {
                fprintf(out, "%u", number - (*next == 'B'));
            } else {
                fputc(*next, out);
            }
        }
    }
    fclose(out);
    assert_refused(text, line, cause);
    free(text);
}

static void a_small_file_cannot_ask_for_too_much(void **state)
{
    (void)state;
    assert_lines_refused("  - &nA [*nB, *nB, *nB, *nB, *nB, *nB, *nB, *nB, *nB, *nB]\n", 11,
                         "over 1,000,000 keys and values");
    assert_lines_refused("  - [nop, nop]\n", 249, "on 8192 ranks may have at most 488 steps");
    assert_lines_refused("  - &nA nop\n", 261, "at most 256 anchors");
    assert_lines_refused("  - {op: barrier, comm: [0, A]}\n", 262, "at most 256 communicators");
}

static void each_example_goes_as_it_expects(void **state)
{
    glob_t examples;

    (void)state;
    assert_int_equal(glob(SOURCE_DIRECTORY "/examples/*.yaml", 0, NULL, &examples), 0);
    for (size_t index = 0; index < examples.gl_pathc; index++) {
        const char *const path = examples.gl_pathv[index];
        const char *const copy = scratch_text(strrchr(path, '/') + 1, scratch_read(path, NULL));

        process_expect_exit(process_start(CCLOSIM_PROGRAM, "run %s", copy), 0);
    }
    globfree(&examples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_those_of_run),
        cmocka_unit_test(a_run_overrides_settings_before_they_are_completed),
        cmocka_unit_test(aliases_repeat_calls_and_merge_keys),
        cmocka_unit_test(expected_values_spread_over_their_lists),
        cmocka_unit_test(a_run_is_met_only_if_all_that_it_expects_came),
        cmocka_unit_test(each_mistake_is_named_with_its_line),
        cmocka_unit_test(a_small_file_cannot_ask_for_too_much),
        PROCESS_TEST(each_example_goes_as_it_expects),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
