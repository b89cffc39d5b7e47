/* All readers of a server's trace agree on how each of its runs went. */
#include <stdio.h>
#include <string.h>

#include "tests/support/process_server.h"
#include "tests/support/scratch.h"
#include "tests/support/traced.h"
#include "traces/fates.h"

#define ERRATUM "rendezvous-advances-sequence"

enum {
    TAG = 5,
    EAGER_COUNT = 16,
    RENDEZVOUS_COUNT = 5000,
};

static struct served start_pair(const char *options)
{
    char all[256];

    snprintf(all, sizeof all, "--trace %s %s", scratch_path("served.trace"), options);
    struct served served = served_start(2, all);

    served_begin_program(&served, NULL);
    return served;
}

static const char *output_of(const char *command, int status)
{
    return process_stdout(
        cclosim_expecting(status, "%s %s", command, scratch_path("served.trace")));
}

static void abandon(struct served *served, uint32_t rank)
{
    socket_card_abandon(served->cards[rank]);
    served->cards[rank] = NULL;
}

static void send_ramp(struct socket_card *card, uint32_t count, uint32_t rank, uint32_t tag)
{
    socket_card_check(
        card, cclo_send(card->world, socket_card_ramp(card, 0, count), count, rank, tag, NULL));
}

static void start_recv_of_other_tag(struct served *served)
{
    send_ramp(served->cards[0], EAGER_COUNT, 1, TAG + 1);
    socket_card_start_recv(served->cards[1], EAGER_COUNT, 0, TAG);
}

/* Both ranks are driven from one thread, so each starts its call before either waits. */
static void allreduce_on_both(struct served *served, enum cclo_function second, bool ends_well)
{
    struct cclo_request *requests[2];

    for (uint32_t rank = 0; rank < 2; rank++) {
        struct socket_card *const card = served->cards[rank];

        socket_card_check(card, cclo_allreduce(card->world, socket_card_ramp(card, 0, EAGER_COUNT),
                                               socket_card_ramp(card, 0, EAGER_COUNT), EAGER_COUNT,
                                               rank == 0 ? CCLO_SUM : second,
                                               &(struct cclo_options){.request = &requests[rank]}));
    }
    for (uint32_t rank = 0; rank < 2; rank++) {
        assert_int_equal(cclo_wait(requests[rank]) == CCLO_OK, ends_well);
    }
}

static void send_by_rendezvous(struct served *served, uint32_t from)
{
    const struct pending_recv recv =
        socket_card_start_recv(served->cards[1 - from], RENDEZVOUS_COUNT, from, TAG);

    assert_send_ends(served->cards[from], TAG, &recv);
}

static void calls_that_were_failed_together_may_all_end(void **state)
{
    struct served served = start_pair("--revision a0ba7ea --enact " ERRATUM " --fail-on-hang");

    (void)state;
    send_by_rendezvous(&served, 0);
    send_by_rendezvous(&served, 1);
    allreduce_on_both(&served, CCLO_SUM, false);
    served_stop(&served, 1);
    assert_contains(output_of("replay --engine model", 1), "run 1 hung, and still hangs");
    assert_contains(output_of("replay --without " ERRATUM, 0), "run 1 hung, and is now right");
    assert_contains(output_of("explain --json", 0), "\"causes\":[\"" ERRATUM "\"]");
}

/* Rank 0's second recv times out, since its peer is still to get over the first hang. */
static void a_timeout_that_another_hang_caused_goes_with_it(void **state)
{
    struct served served = start_pair("--revision a0ba7ea --enact " ERRATUM " --hang-timeout 0.3");
    struct pending_recv recv;

    (void)state;
    send_by_rendezvous(&served, 0);
    send_ramp(served.cards[0], EAGER_COUNT, 1, TAG);
    recv = socket_card_start_recv(served.cards[1], EAGER_COUNT, 0, TAG);
    assert_times_out(&recv);
    recv = socket_card_start_recv(served.cards[0], EAGER_COUNT, 1, TAG);
    assert_times_out(&recv);
    send_ramp(served.cards[1], EAGER_COUNT, 0, TAG);
    served_stop(&served, 1);
    assert_contains(output_of("replay --enact none", 0), "run 1 hung, and is now right");
}

static void a_call_that_never_ends_has_hung_without_a_stall(void **state)
{
    struct served served = start_pair("");

    (void)state;
    start_recv_of_other_tag(&served);
    process_await_stderr(served.server, "possible hang");
    process_stop(served.server, 0);
    abandon(&served, 0);
    abandon(&served, 1);
    assert_contains(output_of("explain", 0), "the tags differ");
    assert_contains(output_of("replay", 0), "run 1 hung");
    assert_contains(output_of("show --summary --json", 0), "\"status\":\"hang\"");
}

static void a_program_that_is_killed_for_hanging_has_hung(void **state)
{
    struct served served = start_pair("");

    (void)state;
    start_recv_of_other_tag(&served);
    abandon(&served, 1);
    served_end_program(&served);
    served_begin_program(&served, NULL);
    assert_can_send(served.cards[0], served.cards[1]);
    served_stop(&served, 0);
    const char *const text = output_of("replay --engine model", 1);

    assert_contains(text, "run 1 hung, and still hangs");
    assert_contains(text, "run 2 was right, and is still right");
    assert_contains(output_of("explain", 0), "the tags differ");
    assert_contains(output_of("diff", 1), "verdict: hang against no hang or error");
}

static void a_call_that_returns_a_code_is_named(void **state)
{
    struct served served = start_pair("");
    struct socket_card *const card = served.cards[0];
    struct call_words words = socket_card_words(card, OP_COPY);

    (void)state;
    words.count = EAGER_COUNT;
    words.op0 = words.result = UINT64_C(0x90000000);
    socket_start(&card->link, KERNEL_CONTROLLER, &words);
    assert_int_not_equal(socket_finish(&card->link, KERNEL_CONTROLLER), 0);
    served_stop(&served, 0);
    assert_contains(output_of("explain", 1), "rank 0: copy returned 0x");
    assert_contains(output_of("replay", 0), "run 1 failed");
    assert_contains(output_of("replay --engine model", 1), "run 1 failed, and still fails");
}

static void a_hang_belongs_to_the_run_that_hung(void **state)
{
    struct served served = start_pair("--hang-timeout 0.3");
    const struct pending_recv recv = socket_card_start_recv(served.cards[1], EAGER_COUNT, 0, TAG);
    const char *const script = scratch_path("plot.gp");

    (void)state;
    assert_times_out(&recv);
    served_end_program(&served);
    served_begin_program(&served, NULL);
    assert_can_send(served.cards[0], served.cards[1]);
    served_stop(&served, 1);
    const char *const summary = output_of("show --summary", 0);
    const char *const report = output_of("replay --json", 0);

    assert_contains(summary, "events, hang\n  run 2: ");
    assert_contains(summary, "events, not judged; the server stops");
    assert_contains(report, "{\"run\":1,\"status\":\"hang\"");
    assert_contains(report, "{\"run\":2,\"status\":null");
    assert_contains(output_of("explain", 0), "rank 1 waits in recv");
    assert_contains(output_of("explain --run 2", 0), "Nothing is wrong");
    cclosim_expecting(0, "export %s -o %s", scratch_path("served.trace"), script);
    assert_contains(scratch_read(script, NULL), "'run 1: hang'");
    assert_contains(scratch_read(script, NULL), "'run 2'");
}

static void a_stall_that_passes_is_no_hang(void **state)
{
    struct served served = start_pair("");
    struct pending_recv recvs[2];

    (void)state;
    for (uint32_t rank = 0; rank < 2; rank++) {
        recvs[rank] = socket_card_start_recv(served.cards[rank], EAGER_COUNT, 1 - rank, TAG);
    }
    process_await_stderr(served.server, ": nothing can move\n");
    for (uint32_t rank = 0; rank < 2; rank++) {
        assert_send_ends(served.cards[1 - rank], TAG, &recvs[rank]);
    }
    served_end_program(&served);
    served_begin_program(&served, NULL);
    allreduce_on_both(&served, CCLO_MAX, true);
    served_stop(&served, 0);
    assert_contains(output_of("show --kind stall", 0), "nothing can move");
    assert_contains(output_of("explain --run 1", 0), "Nothing is wrong");
    assert_contains(output_of("explain", 0), "call-mismatch");
    assert_contains(output_of("replay --engine model", 0), "run 1 was right, and is still right");
}

static bool is_fault_known(const char *settings, struct trace_event last)
{
    struct fates *const fates =
        fates_create(&(struct trace_header){.ranks = 1, .settings = settings});

    last.id = 3;
    fates_see(fates, &(struct trace_event){.id = 1, .kind = TRACE_PROGRAM, .program = {1}});
    fates_see(fates, &(struct trace_event){.id = 2, .kind = TRACE_CALL});
    fates_see(fates, &last);
    const bool is_known = fates_of(fates, 1) != NULL;

    fates_destroy(fates);
    return is_known;
}

static void moving_cards_and_hidden_codes_are_no_faults(void **state)
{
    struct trace_event verdict = {.rank = NO_RANK, .kind = TRACE_VERDICT};
    const struct trace_event end = {.kind = TRACE_CALL_END, .call_end = {.return_code = 4}};

    (void)state;
    assert_true(is_fault_known("hosts=socket\n", verdict));
    verdict.verdict.is_moving = true;
    assert_false(is_fault_known("hosts=socket\n", verdict));
    assert_true(is_fault_known("hosts=socket\n", end));
    assert_false(is_fault_known("enacted=return-code-ignored\nhosts=socket\n", end));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(calls_that_were_failed_together_may_all_end),
        PROCESS_TEST(a_timeout_that_another_hang_caused_goes_with_it),
        PROCESS_TEST(a_call_that_never_ends_has_hung_without_a_stall),
        PROCESS_TEST(a_program_that_is_killed_for_hanging_has_hung),
        PROCESS_TEST(a_call_that_returns_a_code_is_named),
        PROCESS_TEST(a_hang_belongs_to_the_run_that_hung),
        PROCESS_TEST(a_stall_that_passes_is_no_hang),
        cmocka_unit_test(moving_cards_and_hidden_codes_are_no_faults),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
