/* `cclosim advise`: its command line, and that `cclosim run` bears its reports out. */
#include <string.h>

#include "core/error.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/socket_json.h"

static const char *output_of(const char *command, const char *arguments, int status)
{
    struct process *const process = process_start(CCLOSIM_PROGRAM, "%s %s", command, arguments);

    process_expect_exit(process, status);
    return process_stdout(process);
}

static yajl_val object_in(yajl_val object, const char *key)
{
    return tree_member(object, key, yajl_t_object);
}

static size_t errata_count(yajl_val object, const char *key)
{
    return tree_member(object, key, yajl_t_array)->u.array.len;
}

static int64_t time_of_safe_run(const char *arguments, const char *key)
{
    yajl_val report = tree_parse(output_of("run --json --fail-on-errata", arguments, 0));
    const int64_t time = tree_number(report, key);

    yajl_tree_free(report);
    return time;
}

static void each_command_repeats_its_call_with_no_erratum(void **state)
{
    yajl_val report = tree_parse(output_of("advise --json",
                                           "--ranks 6 allreduce:48K:x10 barrier --dtype int32 "
                                           "bcast:4K:root=5:placement=mixed --topology=leaf-spine "
                                           "--loss 1% --seed 3",
                                           0));
    yajl_val calls = tree_member(report, "calls", yajl_t_array);
    int64_t sum = 0;

    (void)state;
    assert_int_equal(calls->u.array.len, 3);
    for (size_t index = 0; index < calls->u.array.len; index++) {
        yajl_val call = calls->u.array.values[index];
        struct error arguments;

        /* No shell takes the quotes off. */
        error_set(&arguments, "%s", tree_string(call, "command") + strlen("cclosim run "));
        for (char *quote = strchr(arguments.text, '\''); quote; quote = strchr(quote, '\'')) {
            *quote = ' ';
        }
        const int64_t time = time_of_safe_run(arguments.text, "time_ns");

        assert_int_equal(tree_number(object_in(call, "advised"), "time_ns"), time);
        sum += time * tree_number(call, "times");
    }
    assert_int_equal(tree_number(object_in(report, "advised"), "time_ns"), sum);
    assert_true(errata_count(object_in(report, "defaults"), "errata") > 0);
    tree_member(report, "confirmed", yajl_t_true);
    yajl_tree_free(report);
}

static void a_scenario_is_advised_against_the_errata_of_its_sequence(void **state)
{
    static const char *const runs =
        "runs:\n- calls: [{op: bcast, count: 16K}, {op: bcast, count: 16K, root: 1}]\n";
    struct error text;

    (void)state;
    error_set(&text, "%scluster:\n  ranks: 3\n", runs);
    const char *const path = scratch_text("two.yaml", text.text);
    const char *const report = output_of("advise", path, 0);
    const char *const keys = strstr(report, "  rx_buffers: ");
    yajl_val json = tree_parse(output_of("advise --json", path, 0));

    assert_contains(report, "defaults    any-address-from-next-call");
    assert_non_null(keys);
    error_set(&text, "%scluster:\n  ranks: 3\n%.*s\n", runs, (int)(strstr(keys, "\n\n") - keys),
              keys);
    assert_int_equal(time_of_safe_run(scratch_text("advised.yaml", text.text), "all_calls_ns"),
                     tree_number(object_in(json, "advised"), "time_ns"));
    yajl_tree_free(json);
}

static void an_erratum_that_nothing_avoids_is_named_and_no_other_added(void **state)
{
    static const char *const mix = "--ranks 12 barrier allgather:2K";
    const char *const report = output_of("advise", mix, 0);

    (void)state;
    assert_contains(report, "no settings avoid all errata");
    assert_contains(report, "notification-queue-overflow is met with all settings within the "
                            "limits\n  met by     barrier\n  when");
    output_of("advise --fail-on-errata", mix, 1);
    assert_contains(
        output_of("advise --fail-on-errata --ignore-errata notification-queue-overflow", mix, 0),
        "these settings meet no erratum");
}

static void the_memory_that_would_avoid_an_erratum_is_told(void **state)
{
    static const char *const mix = "--ranks 4 reduce_scatter:64K";
    const char *const hint = strstr(output_of("advise --rx-memory 1K", mix, 0), "are met with ");
    struct error arguments;

    (void)state;
    assert_non_null(hint);
    error_set(&arguments, "%s %.*s", mix, (int)strcspn(strchr(hint, '-'), "\n"), strchr(hint, '-'));
    output_of("advise --fail-on-errata", arguments.text, 0);
}

static void safety_may_have_a_price(void **state)
{
    (void)state;
    assert_contains(
        output_of("advise", "--ranks 2 sendrecv:64K --revision a0ba7ea --rx-memory 1K", 0),
        "more time than the defaults, which meet errata");
}

/* The driver's faults are enacted, and the second run gets the first one's count as its limit. */
static void advice_for_the_stock_driver_holds_with_its_faults(void **state)
{
    static const char *const mix = "--ranks 4 reduce_scatter:16K";
    yajl_val report = tree_parse(output_of("advise --json --stock-driver", mix, 0));
    struct error arguments;

    (void)state;
    assert_int_equal(errata_count(object_in(report, "advised"), "errata"), 0);
    error_set(&arguments,
              "reduce_scatter --ranks 4 --count 4K --runs 2 --enact %s --ignore-errata %s %s",
              "config-count-not-written,return-code-ignored",
              "config-count-not-written,return-code-ignored",
              tree_string(object_in(report, "advised"), "run_options"));
    assert_int_equal(time_of_safe_run(arguments.text, "time_ns"),
                     tree_number(object_in(report, "advised"), "time_ns"));
    yajl_tree_free(report);
    assert_contains(output_of("advise", "--ranks 4 reduce_scatter:64K", 0),
                    "Unchanged, it would meet reduce-scatter-overwrites-source");
}

static void a_mix_that_cannot_end_gets_no_advice(void **state)
{
    const char *const path = scratch_text(
        "hang.yaml", "runs:\n- calls: [{op: recv, ranks: 0, from: 1, count: 4}, nop]\n");

    (void)state;
    assert_contains(output_of("advise", path, 1), "none, since the mix fails");
}

static void bad_mixes_are_refused_with_their_cause(void **state)
{
    static const char *const misuses[][2] = {
        {"", "CALL is missing"},
        {"alreduce:1.5K", "no operation 'alreduce'; did you mean allreduce?"},
        {"allreduce", "needs a size in bytes"},
        {"allreduce:64K*10", "'64K*10' is no size in bytes, weight or key"},
        {"allreduce:4K:", "'' is no size"},
        {"allreduce:4K:8K", "'8K' says again"},
        {"allreduce:6", "6 bytes are no whole number of float32"},
        {"allreduce:4G", "cannot count 4 GiB"},
        {"allreduce:4K:x0", "a weight is from x1"},
        {"allreduce:4K:root=1", "allreduce has no root"},
        {"barrier:10", "barrier has no size"},
        {"bcast:4K:root=2", "root 2 is not among the ranks, 0 to 1"},
        {"bcast:4K:type=int32", "did you mean dtype?"},
        {"bcast:4K:dtype=int8", "there is no dtype 'int8'"},
        {"bcast:4K:dtype=int32 --wire-dtype float16", "float16 cannot carry int32"},
        {"bcast:4K --rx-memory 8", "--rx-memory takes a whole number from 1024"},
        {"bcast:4K mix.yaml", "a scenario is the whole mix"},
        {"mix.yaml --ranks 4", "--ranks goes with calls"},
        {"no-such.yaml", "no-such.yaml"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(misuses); index++) {
        struct process *const process =
            process_start(CCLOSIM_PROGRAM, "advise %s", misuses[index][0]);

        process_expect_exit(process, 2);
        assert_contains(process_stderr(process), misuses[index][1]);
        assert_string_equal(process_stdout(process), "");
    }
}

static int64_t advised_time(const char *mix, const char *option)
{
    struct error arguments;

    error_set(&arguments, "%s %s", mix, option);
    yajl_val report = tree_parse(output_of("advise --json", arguments.text, 0));
    const int64_t time = tree_number(object_in(report, "advised"), "time_ns");

    yajl_tree_free(report);
    return time;
}

static void options_narrow_and_widen_the_search(void **state)
{
    static const char *const flat = "--ranks 3 reduce:64K --rx-memory 4K";
    static const char *const many = "--ranks 4 gather:4K:x50 bcast:1K:x50 --rx-memory 64K";

    (void)state;
    assert_contains(output_of("advise --json", flat, 0), "\"has_flat_sums\":true");
    assert_contains(output_of("advise --json --avoid-flat-sums", flat, 0),
                    "\"has_flat_sums\":false");
    assert_true(advised_time(many, "--host-barriers") < advised_time(many, ""));
    assert_contains(output_of("advise --spare-memory 384K", flat, 0), "--spare-bytes 128K");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(each_command_repeats_its_call_with_no_erratum),
        PROCESS_TEST(a_scenario_is_advised_against_the_errata_of_its_sequence),
        PROCESS_TEST(an_erratum_that_nothing_avoids_is_named_and_no_other_added),
        PROCESS_TEST(the_memory_that_would_avoid_an_erratum_is_told),
        PROCESS_TEST(safety_may_have_a_price),
        PROCESS_TEST(advice_for_the_stock_driver_holds_with_its_faults),
        PROCESS_TEST(a_mix_that_cannot_end_gets_no_advice),
        PROCESS_TEST(bad_mixes_are_refused_with_their_cause),
        PROCESS_TEST(options_narrow_and_widen_the_search),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
