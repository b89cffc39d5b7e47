/* `cclosim replay` from outside, on traces of scenarios and of programs that use a server. */
#include <stdio.h>
#include <string.h>

#include "tests/support/process_server.h"
#include "tests/support/scratch.h"
#include "tests/support/socket_json.h"

enum {
    TAG = 5,
    COUNT = 512,
};

static const char *trace_of(const char *example)
{
    const char *const path = scratch_path("run.trace");
    struct process *const run = process_start(CCLOSIM_PROGRAM, "run %s/examples/%s.yaml --trace %s",
                                              SOURCE_DIRECTORY, example, path);
    struct patience patience = {0};

    while (process_is_running(run)) {
        keep_waiting(&patience, "the scenario");
    }
    return path;
}

static struct process *replay(const char *path, const char *options, int status)
{
    struct process *const process = process_start(CCLOSIM_PROGRAM, "replay %s %s", path, options);

    process_expect_exit(process, status);
    return process;
}

static const char *output_of(const char *path, const char *options, int status)
{
    return process_stdout(replay(path, options, status));
}

static void assert_same_digest(const char *report, const char *other)
{
    yajl_val a = tree_parse(report);
    yajl_val b = tree_parse(other);

    assert_string_equal(tree_string(a, "digest"), tree_string(b, "digest"));
    yajl_tree_free(a);
    yajl_tree_free(b);
}

static void it_gives_the_digest_of_run(void **state)
{
    const char *const path = scratch_path("op.trace");
    const char *const job = "run reduce --ranks 3 --count 3K --runs 2 --json";
    struct process *const run = process_start(CCLOSIM_PROGRAM, "%s --trace %s", job, path);
    struct process *const ideal = process_start(CCLOSIM_PROGRAM, "%s --profile ideal", job);

    (void)state;
    process_expect_exit(run, 0);
    process_expect_exit(ideal, 0);
    const char *const report = output_of(path, "--json", 0);

    assert_contains(report, "\"matches\":true");
    assert_same_digest(report, process_stdout(run));
    assert_same_digest(output_of(path, "--json --profile ideal", 0), process_stdout(ideal));
}

static void it_tells_what_would_have_fixed_a_run(void **state)
{
    const char *const path = trace_of("second-run");

    (void)state;
    assert_contains(output_of(path, "", 0), "run 2 was wrong in 1,022 elements; digest");
    assert_contains(output_of(path, "--without flat-reduce-writes-host-spare", 0),
                    "run 2 was wrong in 1,022 elements, and is now right");
    assert_contains(output_of(path, "--revision main", 0), "and is now right");
    assert_contains(output_of(path, "--without config-count-not-written --json", 1),
                    "{\"run\":1,\"status\":\"wrong\",\"wrong\":[511,511]");
    assert_contains(output_of(path, "--without return-code-ignored", 1),
                    "config returns 0x10000, not 0x0");
}

static void a_hang_may_end_or_stay(void **state)
{
    const char *const path = trace_of("hang-after-alltoall");
    const char *const fixed = output_of(path, "--enact none", 0);

    (void)state;
    assert_contains(fixed, "run 2 hung, and is now right, as far as its program got");
    assert_contains(fixed, "allreduce has ended, where it hung");
    assert_contains(output_of(path, "--profile ideal", 1),
                    "hung, and still hangs\n  hang at cycle");
}

static void what_cannot_be_judged_is_not_called_fixed(void **state)
{
    (void)state;
    assert_contains(output_of(trace_of("mismatched-calls"), "--profile ideal", 1),
                    "cannot tell whether that is fixed\n  2 calls cannot be judged");
}

static void it_stops_at_a_cycle(void **state)
{
    const char *const path = trace_of("second-run");
    const char *const output = output_of(path, "--until 18,204", 0);

    (void)state;
    assert_contains(output, "stopped after cycle 18,204\n  rank 0, since cycle");
    assert_contains(output, "allreduce, count 512");
    assert_contains(output_of(path, "--cycle 18204 --profile default --json", 0),
                    "\"stopped_at\":18204,\"under_way\":[{\"call\"");
    assert_contains(output_of(path, "--until 1G", 0), "the replay is over");
}

static void a_cut_off_trace_replays_to_its_end(void **state)
{
    size_t length = 0;
    const char *const bytes = scratch_read(trace_of("tour"), &length);
    const char *const path = scratch_bytes("cut.trace", bytes, length - 1);
    struct process *const exact = replay(path, "--json", 0);

    (void)state;
    assert_contains(process_stdout(exact), "\"complete\":false");
    assert_contains(process_stderr(exact), "cut off");
    assert_contains(output_of(path, "--profile ideal", 0), "is still right");
}

static void bad_options_are_refused(void **state)
{
    const char *const path = trace_of("second-run");
    char overwriting[256];

    (void)state;
    snprintf(overwriting, sizeof overwriting, "--trace %s", path);
    assert_contains(process_stderr(replay(path, overwriting, 2)), "would overwrite");
    assert_contains(process_stderr(replay(path, "--set mtu=5", 2)), "the nearest is mtu_bytes");
    assert_contains(process_stderr(replay(path, "--without return-code", 2)), "no erratum");
    assert_contains(process_stderr(replay(path, "--engine vhdl", 2)), "must be model, rtl");
    assert_contains(process_stderr(replay(path, "--until soon", 2)), "takes one cycle");
    replay(path, "", 0);
}

static struct served serve_pair(const char *path, const char *options)
{
    char all[256];

    snprintf(all, sizeof all, "--json --trace %s %s", path, options);
    return served_start(2, all);
}

/* Both ranks are driven from one thread, so each starts its call before either waits. */
static void allreduce_in_host_memory(struct served *served)
{
    struct cclo_request *requests[2];
    int32_t elements[COUNT];

    for (int32_t index = 0; index < COUNT; index++) {
        elements[index] = index;
    }
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct socket_card *const card = served->cards[rank];
        struct cclo_buffer *buffers[2];

        for (uint32_t index = 0; index < 2; index++) {
            socket_card_check(card, cclo_buffer_create(card->cclo, CCLO_INT32, COUNT,
                                                       CCLO_HOST_MEMORY, &buffers[index]));
        }
        socket_card_check(card, cclo_buffer_write(buffers[0], 0, elements, COUNT));
        socket_card_check(card, cclo_allreduce(card->world, buffers[0], buffers[1], COUNT, CCLO_SUM,
                                               &(struct cclo_options){.request = &requests[rank]}));
    }
    for (uint32_t rank = 0; rank < 2; rank++) {
        socket_card_check(served->cards[rank], cclo_wait(requests[rank]));
    }
}

static void a_served_program_is_replayed_and_judged(void **state)
{
    const char *const path = scratch_path("served.trace");
    struct served served =
        serve_pair(path, "--revision a0ba7ea --enact flat-reduce-writes-host-spare");

    (void)state;
    served_begin_program(&served, NULL);
    assert_can_send(served.cards[0], served.cards[1]);
    served_end_program(&served);
    served_begin_program(&served, NULL);
    allreduce_in_host_memory(&served);
    served_stop(&served, 0);
    const char *const report = strchr(process_stdout(served.server), '\n');

    assert_same_digest(output_of(path, "--json", 0), report);
    assert_same_digest(output_of(path, "--json --engine model", 1), report);
    const char *const fixed = output_of(path, "--enact none --profile ideal", 0);

    assert_contains(fixed, "run 1 was right, and is still right");
    assert_contains(fixed, "run 2 was wrong in 1,022 elements, and is now right");
}

static void a_served_program_may_hang_or_be_killed(void **state)
{
    const char *const path = scratch_path("served.trace");
    struct served served = serve_pair(path, "--hang-timeout 0.05");

    (void)state;
    served_begin_program(&served, NULL);
    const struct pending_recv recv = socket_card_start_recv(served.cards[0], COUNT, 1, TAG);

    assert_times_out(&recv);
    socket_card_start_recv(served.cards[1], COUNT, 0, TAG);
    socket_card_abandon(served.cards[1]);
    served.cards[1] = NULL;
    served_end_program(&served);
    served_begin_program(&served, NULL);
    assert_can_send(served.cards[0], served.cards[1]);
    served_stop(&served, 1);
    const char *const report = strchr(process_stdout(served.server), '\n');

    assert_same_digest(output_of(path, "--json", 0), report);
    assert_same_digest(output_of(path, "--json --engine model", 1), report);
    const char *const changed = output_of(path, "--profile ideal", 1);

    assert_contains(changed, "run 1 hung, and still hangs");
    assert_contains(changed, "run 2 was right, and is still right");
}

/* A limit that is never set makes the sends go by rendezvous, so they wait. */
static void a_rank_that_now_waits_lets_the_others_go_on(void **state)
{
    const char *const path = scratch_path("served.trace");
    const struct cclo_settings settings = {.rx_buffer_bytes = 64 * KIB};
    const uint32_t count = 10 * KIB;
    struct served served = serve_pair(path, "");

    (void)state;
    for (uint32_t run = 1; run <= 3; run++) {
        served_begin_program(&served, &settings);
        struct socket_card *const sender = served.cards[0];

        socket_card_check(sender, cclo_send(sender->world, socket_card_ramp(sender, 7, count),
                                            count, 1, TAG, NULL));
        if (run != 2) {
            const struct pending_recv recv = socket_card_start_recv(served.cards[1], count, 0, TAG);

            socket_card_check(recv.card, cclo_wait(recv.request));
        }
        served_end_program(&served);
    }
    served_stop(&served, 0);
    const char *const output =
        output_of(path, "--enact config-count-not-written,return-code-ignored", 1);

    assert_contains(output, "run 1 was right, and is still right");
    assert_contains(output, "run 2 was right, and now hangs");
    assert_contains(output, "rank 0 waits in send");
    assert_contains(output, "run 3 was right, and is still right");
    assert_contains(output, "4 calls were judged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(it_gives_the_digest_of_run),
        PROCESS_TEST(it_tells_what_would_have_fixed_a_run),
        PROCESS_TEST(a_hang_may_end_or_stay),
        PROCESS_TEST(what_cannot_be_judged_is_not_called_fixed),
        PROCESS_TEST(it_stops_at_a_cycle),
        PROCESS_TEST(a_cut_off_trace_replays_to_its_end),
        PROCESS_TEST(bad_options_are_refused),
        PROCESS_TEST(a_served_program_is_replayed_and_judged),
        PROCESS_TEST(a_served_program_may_hang_or_be_killed),
        PROCESS_TEST(a_rank_that_now_waits_lets_the_others_go_on),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
