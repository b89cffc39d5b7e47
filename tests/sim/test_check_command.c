/* `cclosim check`: its reports, its warnings about GPU runtimes, and the XML that it writes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/algorithms.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/socket_json.h"

#define ALONE SHAPE(ALLREDUCE, .gpus = 1)

/* Frees the text. */
static const char *file_with(char *text)
{
    const char *const path = scratch_text("algorithm", text);

    free(text);
    return path;
}

/* Frees the algorithm. */
static const char *file_of(struct algorithm *algorithm)
{
    return save_algorithm("algorithm", algorithm);
}

static struct process *check(const char *path, const char *options, int status)
{
    assert_int_equal(chdir(scratch_path(".")), 0);
    struct process *const process = process_start(CCLOSIM_PROGRAM, "check %s%s", path, options);

    process_expect_exit(process, status);
    return process;
}

static void a_right_algorithm_is_described(void **state)
{
    const char *const path = file_of(all_pairs_algorithm(SHAPE(ALLREDUCE, 3, 1, .count = 3)));
    const char *const text = process_stdout(check(path, "", 0));
    yajl_val report = tree_parse(process_stdout(check(path, " --json", 0)));

    (void)state;
    assert_contains(text,
                    "test: allreduce on 3 GPUs, out of place; 9 chunks, 36 steps in 9 thread");
    assert_contains(text,
                    ":1: warning: msccl, rccl and azure can hang: it needs room for 3 chunks");
    assert_contains(text, "\nright: ");
    assert_string_equal(tree_string(report, "verdict"), "right");
    assert_int_equal(tree_number(report, "min_fifo_depth"), 3);
    assert_int_equal(tree_member(report, "warnings", yajl_t_array)->u.array.len, 1);
    yajl_tree_free(report);
}

static void a_finding_names_its_place(void **state)
{
    const char *const path =
        file_of(sketch_algorithm(ALONE, 20, "0: cpy i0 o0; 0: cpy i1 o1, cpy s3 o2"));
    struct process *const process = check(path, " -o wrong.xml", 1);
    yajl_val report = tree_parse(process_stdout(check(path, " --json", 1)));
    yajl_val finding = tree_member(report, "findings", yajl_t_array)->u.array.values[0];

    (void)state;
    assert_contains(
        process_stdout(process),
        "algorithm:8: unwritten-read: GPU 0, thread block 1, step 1, chunk s[3]: it reads");
    assert_contains(process_stdout(process), "... and 8 more of the kind wrong-output\n"
                                             "wrong: 1 unwritten-read, 18 wrong-output\n");
    assert_contains(process_stderr(process), "wrong.xml is not written");
    assert_int_equal(access("wrong.xml", F_OK), -1);
    assert_string_equal(tree_string(finding, "kind"), "unwritten-read");
    assert_string_equal(tree_string(finding, "buffer"), "s");
    assert_int_equal(tree_number(finding, "thread_block"), 1);
    assert_int_equal(tree_number(finding, "chunk"), 3);
    assert_int_equal(tree_number(finding, "line"), 8);
    yajl_tree_free(report);
}

static void a_custom_collective_must_be_named(void **state)
{
    struct algorithm *const algorithm = ring_algorithm(SHAPE(REDUCE, 3, 1, .count = 1, .root = 2));

    (void)state;
    algorithm->operation = OP_NOP;
    const char *const path = file_of(algorithm);

    assert_contains(process_stdout(check(path, "", 0)), "outputs NOT proved");
    assert_contains(process_stderr(check(path, " -o out.xml", 2)), "not proved right");
    assert_contains(process_stdout(check(path, " --collective reduce", 0)), "root 2 (inferred)");
    assert_contains(process_stdout(check(path, " --collective reduce --root 1", 1)),
                    "out-of-range");
    const char *const as_bcast = process_stdout(check(path, " --collective bcast", 1));

    assert_contains(as_bcast, "bcast on 3 GPUs");
    assert_contains(as_bcast, "name it with --root");
}

static void the_solvers_exchange_becomes_xml(void **state)
{
    const char *const path = file_with(solver_json(SHAPE(ALLREDUCE, 2, .count = 1), "0:0>1 0:1>0"));

    (void)state;
    assert_contains(process_stdout(check(path, " -o out.xml", 0)), "GPUs 0 and 1 swap address 0");
    assert_lacks(process_stdout(check("out.xml", "", 0)), "warning");
    check(path, " --in-place -o both.xml", 0);
    assert_contains(scratch_read("both.xml", NULL), "inplace=\"1\" outofplace=\"1\"");
    assert_contains(process_stderr(check(path, " -o ./algorithm", 2)), "--output");
    assert_contains(scratch_read(path, NULL), "msccl_type");
    assert_contains(process_stderr(check(path, " -o absent/out.xml", 2)), "cannot write");
    assert_contains(process_stderr(check("absent.xml", "", 2)), "cannot read absent.xml");
    file_with(solver_json(SHAPE(ALLTOALL, 2, .count = 1), "1:1>0 2:0>1"));
    assert_contains(process_stderr(check(path, " --in-place", 2)), "out of place only");
}

static void a_max_bytes_of_0_is_rewritten(void **state)
{
    struct algorithm *const algorithm =
        ring_algorithm(SHAPE(ALLREDUCE, 2, .channels = 1, .count = 1));

    (void)state;
    algorithm->settings.most_bytes = 0;
    const char *const path = file_of(algorithm);

    assert_contains(process_stdout(check(path, "", 0)), "maxBytes=\"0\" fits no call");
    check(path, " --runtime msccl -o bound.xml", 0);
    assert_lacks(process_stdout(check("bound.xml", "", 0)), "warning");
}

static void xml_is_written_for_a_runtime(void **state)
{
    struct algorithm *const algorithm = ring_algorithm(SHAPE(REDUCE_SCATTER, 2, 1, .count = 1));

    (void)state;
    algorithm->gpus[0].blocks[0].channel = algorithm->gpus[1].blocks[0].channel = 500;
    free(algorithm->name);
    algorithm->name = calloc(400, 1);
    assert_non_null(algorithm->name);
    memset(algorithm->name, '&', 399);
    const char *path = file_of(algorithm);

    assert_contains(process_stdout(check(path, "", 0)), "chan=\"500\" is past the limit of 32");
    assert_lacks(process_stdout(check(path, " -o out.xml", 0)), "msccl would");
    assert_lacks(process_stdout(check(path, " -o out.xml --runtime rccl", 0)), "rccl");
    assert_contains(scratch_read("out.xml", NULL), "coll=\"reducescatter\"");
    assert_in_range(strcspn(scratch_read("out.xml", NULL) + strlen("<algo name=\""), "\""), 1, 254);

    path = file_of(ring_algorithm(SHAPE(ALLREDUCE, 40, 1, .count = 1)));
    check(path, " -o out.xml", 0);
    assert_contains(process_stderr(check(path, " -o long.xml --runtime azure", 2)),
                    "azure could not");
    path = file_of(ring_algorithm(SHAPE(ALLREDUCE, 2, 1, .count = 72)));
    assert_contains(process_stderr(check(path, " -o long.xml", 2)), "no runtime could run it");
    assert_int_equal(access("long.xml", F_OK), -1);
}

static void assert_warning(struct algorithm *algorithm, const char *warning)
{
    assert_contains(process_stdout(check(file_of(algorithm), "", 0)), warning);
}

static void warnings_say_what_runtimes_would_do(void **state)
{
    (void)state;
    assert_warning(
        sketch_algorithm(ALONE, 1, "0: cpy i0 s0 !; 0: nop ^0.0, cpy s0 o0"),
        ":8: warning: msccl, rccl and azure would refuse the file: the step after a nop");
    assert_warning(ring_algorithm(SHAPE(ALLREDUCE, 3, 1, .count = 2)),
                   "it needs room for 3 chunks");
    assert_warning(sketch_algorithm(ALONE, 1, "0: nop, cpy i0 o0"),
                   "misread the file: a nop without");
    assert_warning(
        sketch_algorithm(ALONE, 2, "0: cpy i0 o0 *2, cpy i0 s0 *2, re i0 s0 *2, re i0 s0"),
        "fused, although their cnt differs");
    assert_warning(ring_algorithm(SHAPE(BCAST, 2, 65, .count = 1)),
                   "rccl would refuse the file: GPU 0 has 65 thread blocks, and the limit is 64");
    assert_warning(all_pairs_algorithm(SHAPE(GATHER, 34, 1, .count = 1)),
                   "more than 32 thread blocks");
    assert_warning(ring_algorithm(SHAPE(BCAST, 2, 2, .count = 40000)), "does not fit in 16 bits");

    const char *const bare = scratch_text("bare", "<?xml version='1.0'?><algo coll='allreduce' "
                                                  "inplace='1'><gpu id='0' i_chunks='1'/></algo>");
    const char *const text = process_stdout(check(bare, "", 0));

    assert_contains(text, "the attribute name is missing");
    assert_contains(text, "does not take an XML declaration");
}

/* Changes the first `old` in a file that all runtimes take. */
static const char *report_on_changed(const char *old, const char *new)
{
    struct algorithm *const algorithm =
        sketch_algorithm(ALONE, 1, "0: cpy i0 s0 !; 0: nop ^0.0, cpy s0 o0 ^0.0");
    char *const text = algorithm_to_xml(algorithm);
    const char *const place = strstr(text, old);
    char *changed = NULL;

    assert_non_null(place);
    assert_true(
        asprintf(&changed, "%.*s%s%s", (int)(place - text), text, new, place + strlen(old)) > 0);
    free(text);
    algorithm_destroy(algorithm);
    return process_stdout(check(file_with(changed), "", 0));
}

static void xml_that_their_parser_refuses_is_named_with_its_line(void **state)
{
    static const char *const examples[][4] = {
        {" proto", "\n proto", ":1: warning", "a line break"},
        {" cnt", "\tcnt", ":4: warning", "a tab within"},
        {"  <gpu", "\t<gpu", ":2: warning", "indenting by tabs"},
        {"cnt=\"1\"", "cnt='1'", ":4: warning", "not written name="},
        {"cnt=", "cnt =", ":4: warning", "not written name="},
        {" cnt", "        cnt", ":4: warning", "so many spaces"},
        {"</tb>", "</tb >", ":5: warning", "a space in a closing tag"},
        {"</tb>", "</tb> sums", ":5: warning", "text between the tags"},
        {"</tb>", "</tb><![CDATA[ a=\" ]]>", ":5: warning", "text between the tags"},
        {"\"cpy\"", "\"CPY\"", ":4: warning", "the wrong case"},
        {"\"allreduce\"", "\"AllReduce\"", ":1: warning", "this spelling of coll"},
        {"nop\" srcbuf=\"i", "nop\" srcbuf=\"q", ":7: warning", "a buffer other than"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(examples); index++) {
        const char *const report = report_on_changed(examples[index][0], examples[index][1]);

        assert_contains(report, examples[index][2]);
        assert_contains(report, examples[index][3]);
    }
    assert_lacks(report_on_changed(" cnt", "       cnt"), "warning");
    assert_lacks(report_on_changed("test", "a='b' > c"), "warning");
    assert_lacks(report_on_changed("</tb>", "</tb><!--> it's\n\t<tb> -->"), "warning");
    assert_lacks(
        process_stdout(check(SOURCE_DIRECTORY "/examples/algorithms/ring-allreduce.xml", "", 0)),
        "warning");
}

static void a_misspelt_attribute_is_pointed_out(void **state)
{
    const char *const report = report_on_changed("cnt=", "count=");

    (void)state;
    assert_contains(report,
                    ":4: note: <step> lacks the attribute cnt, and has count, which is ignored");
    assert_contains(report,
                    ":4: warning: msccl, rccl and azure would refuse the file: the attribute cnt");
    assert_lacks(report_on_changed("cnt=", "colour=\"red\" cnt="), "note");
}

static void a_path_that_is_not_utf8_leaves_the_report_valid(void **state)
{
    (void)state;
    save_algorithm("caf\xE9", sketch_algorithm(ALONE, 1, "0: cpy i0 o0"));
    yajl_val report = tree_parse(process_stdout(check("caf\xE9", " --json", 0)));

    assert_string_equal(tree_string(report, "file"), "caf?");
    yajl_tree_free(report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(a_right_algorithm_is_described),
        PROCESS_TEST(a_finding_names_its_place),
        PROCESS_TEST(a_custom_collective_must_be_named),
        PROCESS_TEST(the_solvers_exchange_becomes_xml),
        PROCESS_TEST(a_max_bytes_of_0_is_rewritten),
        PROCESS_TEST(xml_is_written_for_a_runtime),
        PROCESS_TEST(warnings_say_what_runtimes_would_do),
        PROCESS_TEST(xml_that_their_parser_refuses_is_named_with_its_line),
        PROCESS_TEST(a_misspelt_attribute_is_pointed_out),
        PROCESS_TEST(a_path_that_is_not_utf8_leaves_the_report_valid),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
