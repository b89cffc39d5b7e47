/* `--algorithm`, as its users give it. */
#include <string.h>
#include <unistd.h>

#include "tests/support/algorithms.h"
#include "tests/support/scratch.h"
#include "tests/support/traced.h"

#define EXAMPLES SOURCE_DIRECTORY "/examples/algorithms/"
#define RING     EXAMPLES "ring-allreduce.xml"
#define RACY     EXAMPLES "racy-allreduce.xml"
#define EXCHANGE EXAMPLES "exchange-allreduce.json"

static void the_file_gives_the_ranks_the_root_and_a_count(void **state)
{
    const struct algorithm_shape shape = {OP_REDUCE, .gpus = 3, .channels = 1, .count = 5,
                                          .root = 2};
    struct process *run = cclosim_expecting(0, "run allreduce --algorithm " RING);

    (void)state;
    assert_contains(process_stdout(run), "allreduce of 1,024 float32 on 4 ranks: ok\n");
    assert_contains(process_stdout(run), "  by       ring-allreduce, which is proved right\n");
    assert_string_equal(process_stderr(run), "");
    run = cclosim_expecting(0, "run reduce --json --runs 2 --algorithm %s",
                            save_algorithm("reduce.xml", ring_algorithm(shape)));
    assert_contains(process_stdout(run), "\"proved\":true,\"served_calls\":2,\"unfit_calls\":0");
}

/* GPU 0 sends the least, but only GPU 1 writes an output. */
static void the_root_is_where_the_output_is(void **state)
{
    const struct algorithm_shape shape = {OP_REDUCE, .gpus = 2, .root = 1};
    struct algorithm *const algorithm =
        sketch_algorithm(shape, 1, "0 >1 <1: r s1, rrs i0; 1 >0 <0: s i0, s i0, r o0;");

    (void)state;
    algorithm->gpus[0].declared_chunks[BUFFER_OUTPUT] = 1;
    cclosim_expecting(0, "run reduce --algorithm %s", save_algorithm("detour.xml", algorithm));
}

static void the_solvers_file_is_explained_and_run(void **state)
{
    struct process *const run = cclosim_expecting(0, "run allreduce --algorithm " EXCHANGE);

    (void)state;
    assert_contains(process_stderr(run), "receive and send on the same buffer index");
    assert_contains(process_stdout(run), "proved right");
}

static void assert_refused(const char *arguments, const char *words)
{
    struct process *const run = cclosim_expecting(2, "run %s", arguments);

    assert_contains(process_stderr(run), words);
    assert_string_equal(process_stdout(run), "");
}

static void what_does_not_fit_is_refused(void **state)
{
    const struct algorithm_shape shape = {OP_BCAST, .gpus = 2};
    const char *const astray =
        save_algorithm("astray.xml", sketch_algorithm(shape, 2, "0 >1: s i1 *2;"));

    (void)state;
    assert_refused("allgather --algorithm " RING, "is for allreduce, not for allgather");
    assert_refused("barrier --algorithm " RING, "goes with a collective that moves data");
    assert_refused("allreduce --ranks 8 --algorithm " RING, "is for 4 ranks, not for --ranks 8");
    assert_refused("allreduce --count 1001 --algorithm " RING, "try --count 1004");
    assert_refused("allreduce --rx-buffer-bytes 8 --spare-bytes 16 --algorithm " RING,
                   "needs --spare-bytes 24 or more");
    assert_refused("allreduce --algorithm nowhere.xml", "nowhere.xml");
    assert_contains(process_stderr(cclosim_expecting(2, "run bcast --algorithm %s", astray)),
                    "cannot be run");
}

static void the_file_is_never_written_over(void **state)
{
    static const char *const options[] = {"trace", "output", "junit", "pcap"};
    const char *const text = scratch_read(RING, NULL);
    const char *const path = scratch_text("own.xml", text);

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(options); index++) {
        cclosim_expecting(2, "run allreduce --algorithm %s --%s %s", path, options[index], path);
    }
    cclosim_expecting(2, "exec --algorithm %s --trace %s true", path, path);
    assert_string_equal(scratch_read(path, NULL), text);
}

static void a_trace_replays_without_the_file(void **state)
{
    const char *const path = scratch_text("gone.json", scratch_read(EXCHANGE, NULL));
    const char *const trace = scratch_path("gone.trace");

    (void)state;
    cclosim_expecting(0,
                      "run allreduce --algorithm %s --loss 5%% --set block_jitter_cycles=900 "
                      "--trace %s",
                      path, trace);
    assert_int_equal(unlink(path), 0);
    assert_contains(process_stdout(cclosim_expecting(0, "replay %s", trace)), "events match");
    assert_contains(process_stdout(cclosim_expecting(0, "explain %s --rank 1", trace)),
                    "Nothing goes astray");
    const char *const summary = process_stdout(cclosim_expecting(0, "show --summary %s", trace));

    assert_contains(summary, "  algorithm=exchange-allreduce (");
    assert_lacks(summary, "algorithm_file");
}

static void a_replay_can_take_another_algorithm(void **state)
{
    const struct algorithm_shape shape = {OP_ALLREDUCE, .gpus = 4};
    const char *const idle =
        save_algorithm("idle.xml", sketch_algorithm(shape, 1, "0: cpy i0 o0;"));
    const char *const trace = traced_run("built-in.trace", "allreduce --ranks 4 --dtype int32");

    (void)state;
    assert_contains(process_stdout(cclosim_expecting(0, "replay %s --algorithm " RING, trace)),
                    "is still right");
    assert_contains(process_stdout(cclosim_expecting(1, "replay %s --algorithm %s", trace, idle)),
                    "is now wrong");
}

static void a_scenario_uses_it_where_it_fits(void **state)
{
    const char *const path = scratch_text("mixed.yaml", "version: 1\n"
                                                        "cluster: {ranks: 4}\n"
                                                        "runs:\n"
                                                        "- calls:\n"
                                                        "  - {op: allreduce, count: 400}\n"
                                                        "  - {op: allgather, count: 400}\n"
                                                        "  - {op: allreduce, count: 401}\n");
    struct process *const run = cclosim_expecting(0, "run %s --json --algorithm " RING, path);

    (void)state;
    assert_contains(process_stdout(run), "\"served_calls\":1,\"unfit_calls\":1");
    assert_contains(process_stderr(run), "1 call ran the built-in allreduce");
    const char *const other = scratch_text(
        "other.yaml",
        "version: 1\ncluster: {ranks: 4}\nruns:\n- calls:\n  - {op: gather, count: 4}\n");

    assert_contains(process_stderr(cclosim_expecting(0, "run %s --algorithm " RING, other)),
                    "the algorithm was not used");
}

static void a_ranks_own_block_may_come_back_rounded(void **state)
{
    const char *const bcast =
        save_algorithm("back.xml", sketch_algorithm((struct algorithm_shape){OP_BCAST, .gpus = 2},
                                                    1, "0 >1 <1: s i0, r i0; 1 >0 <0: rcs i0;"));
    const char *const gather = save_algorithm(
        "round.xml", sketch_algorithm((struct algorithm_shape){OP_GATHER, .gpus = 2}, 2,
                                      "0 >1 <1: s i0, r o0, r o1; 1 >0 <0: rcs s0, s i0;"));
    const char *const trace = scratch_path("back.trace");

    (void)state;
    cclosim_expecting(0, "run gather --wire-dtype float16 --algorithm %s", gather);
    cclosim_expecting(0, "run bcast --wire-dtype float16 --algorithm %s --trace %s", bcast, trace);
    cclosim_expecting(0, "replay %s --engine model", trace);
}

static void names_do_not_steer_the_terminal(void **state)
{
    const char *const path = scratch_text(
        "a\033z.xml",
        "<algo name='a&#155;z' ngpus='2' nchunksperloop='1'><gpu id='0'/><gpu id='1'/></algo>");
    struct process *const run = cclosim_expecting(1, "run bcast --algorithm %s", path);

    (void)state;
    assert_contains(process_stdout(run), "  by       a z, which is wrong");
    assert_contains(process_stderr(run), "a z.xml:");
}

static void a_race_is_warned_of_and_found(void **state)
{
    struct process *const run = cclosim_expecting(0, "run allreduce --json --algorithm " RACY);
    struct process *const search =
        cclosim_expecting(1,
                          "explore allreduce --algorithm " RACY
                          " --set block_jitter_cycles=5000 --seeds 40 --output %s",
                          scratch_path("found"));
    const char *const command = strstr(process_stdout(search), "cclosim run ");

    (void)state;
    assert_contains(process_stderr(run), "warning: the algorithm is wrong");
    assert_contains(process_stdout(run), "\"proved\":false");
    assert_non_null(command);
    const char *const arguments = command + strlen("cclosim ");

    assert_contains(
        process_stdout(cclosim_expecting(1, "%.*s", (int)strcspn(arguments, "\n"), arguments)),
        ": wrong in ");
}

static void explore_names_a_wait_for_a_block(void **state)
{
    const struct algorithm_shape shape = {OP_ALLREDUCE, .gpus = 2};
    const char *const path = save_algorithm(
        "stuck.xml", sketch_algorithm(shape, 1, "0: cpy i0 s0 ^1.0 !; 0: cpy i0 s1 ^0.0 !;"));
    struct process *const search = cclosim_expecting(
        1, "explore allreduce --algorithm %s --seeds 2 --output %s", path, scratch_path("stuck"));

    (void)state;
    assert_contains(process_stdout(search), "hang: no-step");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(the_file_gives_the_ranks_the_root_and_a_count),
        PROCESS_TEST(the_root_is_where_the_output_is),
        PROCESS_TEST(the_solvers_file_is_explained_and_run),
        PROCESS_TEST(what_does_not_fit_is_refused),
        PROCESS_TEST(the_file_is_never_written_over),
        PROCESS_TEST(a_trace_replays_without_the_file),
        PROCESS_TEST(a_replay_can_take_another_algorithm),
        PROCESS_TEST(a_scenario_uses_it_where_it_fits),
        PROCESS_TEST(a_ranks_own_block_may_come_back_rounded),
        PROCESS_TEST(names_do_not_steer_the_terminal),
        PROCESS_TEST(a_race_is_warned_of_and_found),
        PROCESS_TEST(explore_names_a_wait_for_a_block),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
