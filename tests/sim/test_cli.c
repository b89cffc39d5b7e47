/* The command lines of the programs, and the report of `cclosim run`. */
#include <stdio.h>
#include <string.h>

#include "tests/support/process.h"
#include "tests/support/socket_json.h"

struct misuse {
    const char *arguments;
    const char *message;
};

static void assert_all_refused(const char *program, const struct misuse *misuses, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        struct process *const process = process_start(program, "%s", misuses[index].arguments);

        process_expect_exit(process, 2);
        assert_contains(process_stderr(process), misuses[index].message);
        assert_string_equal(process_stdout(process), "");
    }
}

static void run_names_a_bad_option(void **state)
{
    static const struct misuse misuses[] = {
        {"", "usage: cclosim COMMAND"},
        {"walk", "there is no command 'walk'; see --help"},
        {"explian", "there is no command 'explian'; did you mean explain?"},
        {"advise nop --spare-memory 1", "--spare-memory takes a whole number from 393216 up,"},
        {"run", "OP is missing: nop, copy"},
        {"run allsum", "not 'allsum'"},
        {"run bcast reduce", "'reduce' is not expected"},
        {"run bcast --colour red", "there is no option --colour"},
        {"run bcast --rank 2", "there is no option --rank; did you mean --ranks?"},
        {"run bcast -x", "there is no option -x"},
        {"run bcast --count", "--count needs a value"},
        {"run bcast --count --json", "--count takes a whole number"},
        {"run bcast --count=", "--count takes a whole number"},
        {"run bcast --count -1", "--count takes a whole number from 0 to 4294967295, not '-1'"},
        {"run bcast --count 1.5K", "--count takes a whole number"},
        {"run bcast --count 4G", "--count takes a whole number"},
        {"run bcast --ranks 0", "--ranks takes a whole number from 1 to"},
        {"run bcast --runs 0", "--runs takes a whole number from 1 to"},
        {"run bcast --rx-buffers 1K", "--rx-buffers takes a whole number from 1 to"},
        {"run bcast --seed 18446744073709551616", "--seed takes a whole number"},
        {"run bcast --seed 17179869184G", "--seed takes a whole number"},
        {"run reduce --func min", "--func must be sum or max, not 'min'"},
        {"run bcast --dtype int8", "--dtype must be float16, "},
        {"run bcast --json=yes", "--json takes no value"},
    };

    (void)state;
    assert_all_refused(CCLOSIM_PROGRAM, misuses, ARRAY_LENGTH(misuses));
}

static void run_names_options_that_conflict(void **state)
{
    static const struct misuse misuses[] = {
        {"run bcast --ranks 3 --root 3 --json", "--root 3 is not among the ranks, 0 to 2"},
        {"run bcast --dtype int32 --wire-dtype float16",
         "--wire-dtype float16 cannot carry --dtype int32"},
        {"run bcast --count 1G", "--count 1,073,741,824 of float32 makes 4 GiB or more"},
        {"run bcast --rx-buffer-bytes 2K --max-eager-bytes 1K",
         "--max-eager-bytes 1024 is below --rx-buffer-bytes 2048"},
        {"run bcast --max-eager-bytes 8K --spare-bytes 8K",
         "--spare-bytes 8192 is not above --max-eager-bytes 8192"},
        {"run alltoall --ranks 4K --count 512M", "--no-payload needs none"},
    };

    (void)state;
    assert_all_refused(CCLOSIM_PROGRAM, misuses, ARRAY_LENGTH(misuses));
}

static void serve_names_a_bad_option(void **state)
{
    static const struct misuse misuses[] = {
        {"serve --loopy", "there is no option --loopy"},
        {"serve 4", "'4' is not expected"},
        {"serve --port", "--port needs a value"},
        {"serve --port 65536", "--port takes a whole number from 1 to 65535, not '65536'"},
        {"serve -n 513", "-n (--ranks) takes a whole number from 1 to 512"},
        {"serve --comms roce", "--comms must be udp, tcp or cyt_rdma, not 'roce'"},
        {"serve --hang-timeout 0", "--hang-timeout takes seconds, above 0"},
        {"serve --hang-timeout nan", "--hang-timeout takes seconds"},
        {"serve --ranks 4 --port 65530", "--port 65530 is too high: the cluster needs 16 ports"},
        {"CCLOSIM_HANG_TIMEOUT=soon serve", "CCLOSIM_HANG_TIMEOUT takes seconds"},
    };

    (void)state;
    assert_all_refused(CCLOSIM_PROGRAM, misuses, ARRAY_LENGTH(misuses));
}

static void emu_names_a_bad_option(void **state)
{
    static const struct misuse misuses[] = {
        {"-q", "there is no option -q"},
        {"--world-size 2", "did you mean --worldsize?"},
        {"-s", "-s (--worldsize) needs a value"},
        {"-s 0", "-s (--worldsize) takes a whole number from 1 to 512, not '0'"},
        {"-l loud", "-l (--loglevel) takes a whole number"},
        {"-c rdma", "-c (--comms) must be udp, tcp or cyt_rdma, not 'rdma'"},
        {"--loopback=1", "--loopback takes no value"},
        {"-s 2 -r 2", "-r (--localrank) 2 is not below -s (--worldsize) 2"},
        {"-p 65535", "--port 65535 is too high"},
        {"CCLOSIM_FAIL_ON_HANG=yes", "CCLOSIM_FAIL_ON_HANG must be 0 or 1, not 'yes'"},
    };

    (void)state;
    assert_all_refused(CCLO_EMU_PROGRAM, misuses, ARRAY_LENGTH(misuses));
}

/* Returns the stdout of a program that must succeed, and say nothing on stderr. */
static const char *output_of(const char *program, const char *arguments)
{
    struct process *const process = process_start(program, "%s", arguments);

    process_expect_exit(process, 0);
    assert_string_equal(process_stderr(process), "");
    return process_stdout(process);
}

static void help_has_examples(void **state)
{
    static const struct {
        const char *program;
        const char *arguments;
        const char *entry;
        const char *example;
    } pages[] = {
        {CCLOSIM_PROGRAM, "--help", "\n  serve ", "\nexamples:\n  cclosim run "},
        {CCLOSIM_PROGRAM, "run --help", "\n  --wire-dtype NAME", "\nexamples:\n  cclosim run "},
        {CCLOSIM_PROGRAM, "serve -h", "\n  --fail-on-hang", "\nexamples:\n  cclosim serve "},
        {CCLO_EMU_PROGRAM, "--help", "\n  -s, --worldsize N", "\nexamples:\n  cclo_emu "},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(pages); index++) {
        const char *const help = output_of(pages[index].program, pages[index].arguments);

        assert_contains(help, "usage: ");
        assert_contains(help, pages[index].entry);
        assert_contains(help, pages[index].example);
    }
}

static yajl_val report_of(const char *options)
{
    char arguments[200];

    snprintf(arguments, sizeof arguments, "run %s --json", options);
    return tree_parse(output_of(CCLOSIM_PROGRAM, arguments));
}

static size_t length_of(yajl_val object, const char *key)
{
    return tree_member(object, key, yajl_t_array)->u.array.len;
}

static yajl_val element_of(yajl_val object, const char *key, size_t index)
{
    assert_true(index < length_of(object, key));
    return tree_member(object, key, yajl_t_array)->u.array.values[index];
}

static int64_t number_of_rank(yajl_val report, const char *key, size_t rank)
{
    return YAJL_GET_INTEGER(element_of(report, key, rank));
}

static void assert_report_is_ok(yajl_val report, size_t ranks)
{
    tree_member(report, "ok", yajl_t_true);
    assert_string_equal(tree_string(report, "status"), "ok");
    assert_int_equal(length_of(report, "wrong"), ranks);
    assert_int_equal(length_of(report, "cycles"), ranks);
    for (size_t rank = 0; rank < ranks; rank++) {
        const int64_t ns_per_cycle = 4;

        assert_int_equal(number_of_rank(report, "wrong", rank), 0);
        assert_in_range(number_of_rank(report, "cycles", rank), 1,
                        tree_number(report, "time_ns") / ns_per_cycle);
    }
    assert_int_equal(strlen(tree_string(report, "digest")), 16);
}

static void the_json_report_has_its_keys(void **state)
{
    static const char *const mishaps[] = {"dropped", "resent", "paused", "marked"};
    yajl_val report = report_of("allreduce --ranks 3 --count 100");
    yajl_val packets = tree_member(report, "packets", yajl_t_object);

    (void)state;
    assert_report_is_ok(report, 3);
    assert_true(tree_number(packets, "data") > 0);
    assert_int_equal(tree_number(packets, "ack"), tree_number(packets, "data"));
    for (size_t index = 0; index < ARRAY_LENGTH(mishaps); index++) {
        assert_int_equal(tree_number(packets, mishaps[index]), 0);
    }
    assert_false(tree_has(report, "sent"));
    yajl_tree_free(report);
}

static void the_text_report_gives_the_same_digest(void **state)
{
    const char *const text = output_of(CCLOSIM_PROGRAM, "run gather --ranks=3 --count 2K");
    yajl_val report = report_of("gather --ranks 3 --count 2048");

    (void)state;
    assert_contains(text, "gather of 2,048 float32 on 3 ranks: ok\n");
    assert_contains(text, tree_string(report, "digest"));
    yajl_tree_free(report);
}

static void a_notice_stays_out_of_the_report(void **state)
{
    struct process *const run =
        process_start(CCLOSIM_PROGRAM, "run barrier --ranks 4 --rx-buffers 290 --json");

    (void)state;
    process_expect_exit(run, 0);
    assert_contains(process_stderr(run), "cannot list 4 ranks and 290 rx buffers");
    yajl_val report = tree_parse(process_stdout(run));

    assert_report_is_ok(report, 4);
    yajl_tree_free(report);
}

static void each_run_has_a_report(void **state)
{
    yajl_val report = report_of("allgather --ranks 3 --count 10 --runs 3");

    (void)state;
    assert_report_is_ok(report, 3);
    assert_int_equal(length_of(report, "runs"), 3);
    for (size_t run = 0; run < 3; run++) {
        assert_report_is_ok(element_of(report, "runs", run), 3);
    }
    assert_string_equal(tree_string(report, "digest"),
                        tree_string(element_of(report, "runs", 2), "digest"));
    yajl_tree_free(report);
}

static void traffic_lists_messages_and_numbers(void **state)
{
    const char *const eager = output_of(
        CCLOSIM_PROGRAM, "run sendrecv --count 300 --max-eager-bytes 2K --traffic --json");
    const char *const rendezvous =
        output_of(CCLOSIM_PROGRAM, "run sendrecv --count 300 --traffic --json");

    (void)state;
    assert_contains(eager, "\"sent\":[[[1,\"eager\",1024],[1,\"eager\",176]],[]]");
    assert_contains(eager, "\"inbound_seq\":[[0,0],[2,0]]");
    assert_contains(eager, "\"outbound_seq\":[[0,2],[0,0]]");
    assert_contains(rendezvous,
                    "\"sent\":[[[1,\"write\",1200],[1,\"done\",0]],[[0,\"address\",0]]]");
    assert_contains(rendezvous, "\"outbound_seq\":[[0,0],[0,0]]");
}

static void assert_same_timing_without_payload(const char *options)
{
    char bare_options[160];

    snprintf(bare_options, sizeof bare_options, "%s --no-payload", options);
    yajl_val full = report_of(options);
    yajl_val bare = report_of(bare_options);

    assert_int_equal(tree_number(bare, "time_ns"), tree_number(full, "time_ns"));
    for (size_t rank = 0; rank < length_of(full, "cycles"); rank++) {
        assert_int_equal(number_of_rank(bare, "cycles", rank),
                         number_of_rank(full, "cycles", rank));
    }
    yajl_tree_free(full);
    yajl_tree_free(bare);
}

static void no_payload_keeps_the_timing(void **state)
{
    (void)state;
    assert_same_timing_without_payload("allreduce --ranks 5 --count 20K --ignore-errata "
                                       "tree-reduce-reads-host,tree-reduce-spare-race");
    assert_same_timing_without_payload("reduce --ranks 4 --count 999 --wire-dtype float16");
    assert_same_timing_without_payload("alltoall --ranks 3 --count 777 --placement mixed "
                                       "--ignore-errata write-keeps-host-flag");
}

static void the_seed_decides_the_digest(void **state)
{
    yajl_val first = report_of("allreduce --ranks 4 --seed 7");
    yajl_val again = report_of("allreduce --ranks 4 --seed 7");
    yajl_val other = report_of("allreduce --ranks 4 --seed 8");

    (void)state;
    assert_string_equal(tree_string(first, "digest"), tree_string(again, "digest"));
    assert_string_not_equal(tree_string(first, "digest"), tree_string(other, "digest"));
    yajl_tree_free(first);
    yajl_tree_free(again);
    yajl_tree_free(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(run_names_a_bad_option),
        PROCESS_TEST(run_names_options_that_conflict),
        PROCESS_TEST(serve_names_a_bad_option),
        PROCESS_TEST(emu_names_a_bad_option),
        PROCESS_TEST(help_has_examples),
        PROCESS_TEST(the_json_report_has_its_keys),
        PROCESS_TEST(the_text_report_gives_the_same_digest),
        PROCESS_TEST(a_notice_stays_out_of_the_report),
        PROCESS_TEST(each_run_has_a_report),
        PROCESS_TEST(traffic_lists_messages_and_numbers),
        PROCESS_TEST(no_payload_keeps_the_timing),
        PROCESS_TEST(the_seed_decides_the_digest),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
