/* Kernel plug-ins on the command line: under `run` and `serve`, and in their traces. */
#include "sim/kernel/kernels.h"
#include "tests/support/plugins.h"
#include "tests/support/process_server.h"
#include "tests/support/puppet.h"
#include "tests/support/scratch.h"
#include "tests/support/traced.h"

enum {
    PATIENCE = 2000
};

static const struct cclo_settings settings = {.max_eager_bytes = 32 * KIB};

static void a_kernel_is_told_of_a_world_above_the_fixed_words(void **state)
{
    (void)state;
    assert_contains(process_stdout(cclosim_expecting(0, "run nop --ranks 340 --plugin %s:0,339",
                                                     plugin_path("relay"))),
                    "relay.so on rank 0: 1 call, 1 beat in, 1 out");
}

static void run_reports_what_each_kernel_did(void **state)
{
    const char *const relay = plugin_path("relay");

    (void)state;
    assert_contains(process_stdout(cclosim_expecting(
                        0, "run allreduce --ranks 3 --fail-on-findings --plugin %s", relay)),
                    "  kernel   relay.so on rank 2: 1 call, 1 beat in, 1 out\n");
    assert_contains(
        process_stdout(cclosim_expecting(0, "run nop --runs 2 --json --plugin %s:1", relay)),
        "\"kernels\":[{\"rank\":1,\"plugin\":\"relay.so\",\"calls\":1,\"failed_calls\":0,"
        "\"beats_in\":0,\"beats_out\":1}]");
}

static void run_fails_with_a_kernel_that_does(void **state)
{
    static const struct {
        uint32_t rank;
        const char *status;
        const char *cause;
    } faults[] = {
        {4, ": hang", "rank 4 waits in recv for rank 0"},
        {4, ": hang", "the recv on that rank is its call"},
        {5, ": error", "kernel puppet_kernel.so: an unknown operation returned 0x4000"},
        {6, ": error", "port s_axis_call_req: tlast came with word 12"},
        {7, ": hang", "it has sent 7 of the 15 words"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(faults); index++) {
        struct process *const run =
            cclosim_expecting(1, "run nop --ranks 8 --patience %d --plugin %s:%u", PATIENCE,
                              plugin_path("puppet_kernel"), faults[index].rank);

        assert_contains(process_stdout(run), faults[index].status);
        assert_contains(process_stderr(run), faults[index].cause);
    }
}

static void the_readers_of_traces_take_a_kernels_requests(void **state)
{
    const char *const trace = scratch_path("relay.trace");
    const char *const slower = scratch_path("slower.trace");

    (void)state;
    cclosim_expecting(0, "run allreduce --ranks 3 --runs 2 --trace %s --plugin %s", trace,
                      plugin_path("relay"));
    cclosim_expecting(0, "replay %s", trace);
    cclosim_expecting(0, "replay %s --set switch_delay_ps=9000000 --trace %s", trace, slower);
    cclosim_expecting(0, "replay %s", slower);
    cclosim_expecting(0, "state %s", trace);
    cclosim_expecting(0, "explain %s", trace);
    cclosim_expecting(0, "diff %s %s", trace, trace);
    assert_contains(process_stdout(cclosim_expecting(0, "show %s --kind stream-out", slower)),
                    "246");
}

static struct served serve_with(const char *plugin, const char *options)
{
    struct error text;

    error_set(&text, "--plugin %s --trace %s %s", plugin_path(plugin), scratch_path("served.trace"),
              options);
    struct served served = served_start(2, text.text);

    served_begin_program(&served, &settings);
    return served;
}

static void relay_to_rank_1(struct served *served)
{
    struct socket_card *const sender = served->cards[0];
    struct socket_card *const receiver = served->cards[1];
    struct cclo_buffer *const result = socket_card_ramp(receiver, 0, LONG_COUNT);

    socket_card_check(sender,
                      cclo_stream_put(sender->world, socket_card_ramp(sender, 5, LONG_COUNT),
                                      LONG_COUNT, 0, 1, NULL));
    socket_card_check(
        receiver, cclo_copy(receiver->cclo, stream_of(receiver->cclo), result, LONG_COUNT, NULL));
    assert_holds_ramp(result, 7, LONG_COUNT);
}

static void outside_programs_use_a_served_kernel(void **state)
{
    struct served served = serve_with("relay", "");
    struct process *const server = served.server;

    (void)state;
    relay_to_rank_1(&served);
    served_end_program(&served);
    served_begin_program(&served, &settings);
    relay_to_rank_1(&served);
    socket_send_start(&served.cards[0]->link, PLUGIN_CONTROLLER,
                      &(struct call_words){.operation = OP_NOP});
    assert_contains(socket_receive(&served.cards[0]->link), "belongs to this rank's kernel");
    served_stop(&served, 0);
    assert_contains(process_stderr(server), "kernel relay.so on rank 1: 2 calls, 378 beats in");
    cclosim_expecting(0, "replay %s", scratch_path("served.trace"));
    cclosim_expecting(0, "replay %s --set switch_delay_ps=9000000", scratch_path("served.trace"));
}

/* Each kernel waits for the other's rank, whose host may only be slow. */
static void a_server_names_waiting_kernels_and_lets_them_wait(void **state)
{
    struct served served = serve_with("puppet_kernel", "--fail-on-hang --patience 2000");
    struct cclo_buffer *results[2];

    (void)state;
    for (uint32_t number = 0; number < 2; number++) {
        struct socket_card *const card = served.cards[number];
        struct rank rank = {.cclo = card->cclo, .world = card->world, .number = number};
        struct kernel_beat recv = request_for(&rank, OP_RECV, 50, 1 - number);

        results[number] = socket_card_ramp(card, 0, 50);
        put_address(recv.words + 13, results[number]);
        tell_puppet(&rank, CALL, recv);
    }
    process_await_stderr(served.server, "kernel puppet_kernel.so on rank 1 has stood still");
    assert_contains(process_stderr(served.server), "possible hang");
    for (uint32_t number = 0; number < 2; number++) {
        struct socket_card *const card = served.cards[number];

        socket_card_check(
            card, cclo_send(card->world, socket_card_ramp(card, 77, 50), 50, 1 - number, 7, NULL));
    }
    for (uint32_t number = 0; number < 2; number++) {
        struct rank rank = {.cclo = served.cards[number]->cclo};

        assert_int_equal(pull_beat(&rank).words[0], 0);
        assert_holds_ramp(results[number], 77, 50);
    }
    served_stop(&served, 0);
    cclosim_expecting(0, "replay %s", scratch_path("served.trace"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(a_kernel_is_told_of_a_world_above_the_fixed_words),
        PROCESS_TEST(run_reports_what_each_kernel_did),
        PROCESS_TEST(run_fails_with_a_kernel_that_does),
        PROCESS_TEST(the_readers_of_traces_take_a_kernels_requests),
        PROCESS_TEST(outside_programs_use_a_served_kernel),
        PROCESS_TEST(a_server_names_waiting_kernels_and_lets_them_wait),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
