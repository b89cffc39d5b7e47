/* `cclosim serve`: cards that outlive their programs, and what it does about stuck calls. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/process_server.h"
#include "tests/support/socket_json.h"

enum {
    EAGER_COUNT = 10,
    RENDEZVOUS_COUNT = 5000,
    TAG = 7,
};

static struct served start_pair(const char *options)
{
    struct served served = served_start(2, options);

    served_begin_program(&served, NULL);
    return served;
}

static void abandon(struct served *served, uint32_t rank)
{
    socket_card_abandon(served->cards[rank]);
    served->cards[rank] = NULL;
}

/* With --json, it follows the line that says that the server is ready. */
static yajl_val final_report(const struct served *served)
{
    const char *const output = process_stdout(served->server);

    return tree_parse(output + strcspn(output, "\n"));
}

static void it_reports_when_ready_and_when_stopped(void **state)
{
    const struct served served = served_start(3, "--json");
    yajl_val ready = tree_parse(process_stdout(served.server));

    (void)state;
    assert_string_equal(tree_string(ready, "status"), "ready");
    assert_string_equal(tree_string(ready, "comms"), "cyt_rdma");
    assert_int_equal(tree_number(ready, "ranks"), 3);
    assert_int_equal(tree_number(ready, "port"), served.port);
    assert_int_equal(ports_listeners(served.port).elsewhere, 0);
    process_signal(served.server, SIGTERM);
    process_expect_exit(served.server, 0);
    yajl_val report = final_report(&served);

    tree_member(report, "ok", yajl_t_true);
    assert_int_equal(tree_number(report, "failed_calls"), 0);
    yajl_tree_free(ready);
    yajl_tree_free(report);
}

static void a_port_in_use_is_named(void **state)
{
    const uint32_t port = ports_reserve();
    const int squatter = port_occupy(port + 1);
    struct process *const server = process_start(CCLOSIM_PROGRAM, "serve --port %u", port);
    char message[80];

    (void)state;
    snprintf(message, sizeof message, "port %u for the commands of rank 1: the port is in use",
             port + 1);
    process_expect_exit(server, 2);
    assert_contains(process_stderr(server), message);
    assert_string_equal(process_stdout(server), "");
    close(squatter);
}

static void cards_keep_their_state_for_the_next_program(void **state)
{
    const uint64_t spare_word = 0x1800;
    struct served served = start_pair("");
    char bytes[4];

    (void)state;
    assert_can_send(served.cards[0], served.cards[1]);
    socket_write_word(&served.cards[1]->link, spare_word, 1234);
    socket_write(&served.cards[1]->link, false, GIB, "kept", 4);
    served_end_program(&served);
    assert_int_equal(read_word_at(served.port + 1, REG_CONFIGURED), 0);

    served_begin_program(&served, NULL);
    assert_int_equal(socket_read_word(&served.cards[1]->link, spare_word), 1234);
    socket_read(&served.cards[1]->link, false, GIB, bytes, 4);
    assert_memory_equal(bytes, "kept", 4);
    assert_can_send(served.cards[0], served.cards[1]);
    served_stop(&served, 0);
}

static void a_hang_is_explained_and_left_alone(void **state)
{
    struct served served = start_pair("");
    struct socket_card *const sender = served.cards[0];
    const struct cclo_buffer *const source = socket_card_ramp(sender, 0, EAGER_COUNT);

    (void)state;
    socket_card_check(sender, cclo_send(sender->world, source, EAGER_COUNT, 1, 8, NULL));
    const struct pending_recv answer = socket_card_start_recv(sender, EAGER_COUNT, 1, 9);
    const struct pending_recv recv = socket_card_start_recv(served.cards[1], EAGER_COUNT, 0, TAG);

    process_await_stderr(served.server, ": nothing can move\n");
    assert_contains(process_stderr(served.server),
                    "  rank 0 waits in recv for rank 1, tag 9, sequence number 0\n"
                    "    its rx buffers hold no other message\n"
                    "  rank 1 waits in recv for rank 0, tag 7, sequence number 0\n"
                    "    rx buffer 0 holds rank 0, tag 8, sequence number 0: the tags differ\n");
    assert_false(cclo_test(answer.request));
    assert_false(cclo_test(recv.request));
    abandon(&served, 0);
    abandon(&served, 1);
    served_stop(&served, 0);
}

/* A call is failed in the same breath as it is explained, so by then it has had its chance. */
static void assert_only_suspected(const struct served *served, const struct pending_recv *recv)
{
    process_await_stderr(served->server, "nothing moves, but a rank may only be slow\n");
    assert_contains(process_stderr(served->server), "  rank 1 has no call pending\n");
    assert_false(cclo_test(recv->request));
}

static void assert_slow_rank_is_awaited(const char *options)
{
    struct served served = start_pair(options);
    const struct pending_recv recv = socket_card_start_recv(served.cards[0], EAGER_COUNT, 1, TAG);

    assert_only_suspected(&served, &recv);
    assert_send_ends(served.cards[1], TAG, &recv);
    served_stop(&served, 0);
}

static void a_slow_rank_is_not_failed(void **state)
{
    (void)state;
    assert_slow_rank_is_awaited("");
    assert_slow_rank_is_awaited("--fail-on-hang");
}

static void assert_late_rank_is_awaited(struct served *served)
{
    served->cards[0] = socket_card_open(served->port, 0, 2, NULL);
    const struct pending_recv recv = socket_card_start_recv(served->cards[0], EAGER_COUNT, 1, TAG);

    assert_only_suspected(served, &recv);
    served->cards[1] = socket_card_open(served->port, 1, 2, NULL);
    assert_send_ends(served->cards[1], TAG, &recv);
    served_stop(served, 0);
}

static void a_rank_that_is_late_for_the_next_program_has_not_gone(void **state)
{
    struct served served = start_pair("--fail-on-hang");

    (void)state;
    served_end_program(&served);
    assert_late_rank_is_awaited(&served);
}

static void fail_on_hang_fails_a_deadlock(void **state)
{
    struct served served = start_pair("--fail-on-hang --json");
    const struct pending_recv first = socket_card_start_recv(served.cards[0], EAGER_COUNT, 1, TAG);
    const struct pending_recv second =
        socket_card_start_recv(served.cards[1], RENDEZVOUS_COUNT, 0, TAG);

    (void)state;
    assert_times_out(&first);
    assert_times_out(&second);
    served_end_program(&served);

    served_begin_program(&served, NULL);
    assert_can_send(served.cards[0], served.cards[1]);
    served_stop(&served, 1);
    assert_contains(process_stderr(served.server), "rank 1: failing its recv, which can never end");
    assert_contains(process_stderr(served.server), "2 stuck calls failed");
    yajl_val report = final_report(&served);

    tree_member(report, "ok", yajl_t_false);
    assert_string_equal(tree_string(report, "status"), "hang");
    assert_int_equal(tree_number(report, "failed_calls"), 2);
    yajl_tree_free(report);
}

static void fail_on_hang_fails_a_wait_for_a_rank_that_has_gone(void **state)
{
    struct served served = start_pair("--fail-on-hang");
    const struct pending_recv recv = socket_card_start_recv(served.cards[0], EAGER_COUNT, 1, TAG);

    (void)state;
    abandon(&served, 1);
    assert_times_out(&recv);
    served_stop(&served, 1);
    assert_contains(process_stderr(served.server), "  rank 1 has gone\n");
}

static void the_hang_timeout_fails_a_wait_for_a_slow_rank(void **state)
{
    struct served served = start_pair("--hang-timeout 0.2");
    const struct pending_recv recv = socket_card_start_recv(served.cards[0], EAGER_COUNT, 1, TAG);

    (void)state;
    assert_times_out(&recv);
    served_stop(&served, 1);
    assert_contains(process_stderr(served.server), "rank 0 waits in recv for rank 1, tag 7");
    assert_contains(process_stderr(served.server),
                    "rank 0: failing its recv, which has passed the hang timeout");
    assert_contains(process_stderr(served.server), "1 stuck call failed");
}

/* Runs a new program after one that was killed. Its first message is like the one left stuck. */
static void assert_next_program_works(struct served *served, uint32_t count)
{
    abandon(served, 0);
    abandon(served, 1);
    served_begin_program(served, NULL);
    for (uint32_t controller = 0; controller <= KERNEL_CONTROLLER; controller++) {
        assert_false(socket_poll(&served->cards[1]->link, controller));
    }
    const struct pending_recv recv = socket_card_start_recv(served->cards[1], count, 0, TAG);

    assert_send_ends(served->cards[0], TAG, &recv);
}

static void a_recv_of_a_killed_program_is_dropped(void **state)
{
    static const uint32_t counts[] = {EAGER_COUNT, RENDEZVOUS_COUNT};
    struct served served = start_pair("");

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(counts); index++) {
        socket_card_start_recv(served.cards[1], counts[index], 0, TAG);
        assert_next_program_works(&served, counts[index]);
    }
    served_stop(&served, 0);
    assert_contains(process_stderr(served.server),
                    "rank 1: a reset drops the recv that an earlier program left unfinished");
}

/* Unlike a recv, it is never parked, so a reset would queue behind it on any controller. */
static struct call_words stuck_collective(struct socket_card *card)
{
    struct call_words words = socket_card_words(card, OP_ALLREDUCE);

    words.count = EAGER_COUNT;
    return words;
}

static void collectives_of_a_killed_program_are_dropped(void **state)
{
    struct served served = start_pair("");

    (void)state;
    for (uint32_t controller = 0; controller <= KERNEL_CONTROLLER; controller++) {
        const struct call_words words = stuck_collective(served.cards[1]);

        socket_start(&served.cards[1]->link, controller, &words);
        socket_start(&served.cards[1]->link, controller, &words);
        assert_next_program_works(&served, EAGER_COUNT);
    }
    served_stop(&served, 0);
}

static void an_ending_that_nobody_polled_is_dropped(void **state)
{
    struct served served = start_pair("");

    (void)state;
    for (uint32_t controller = 0; controller <= KERNEL_CONTROLLER; controller++) {
        socket_start(&served.cards[1]->link, controller, &(struct call_words){.operation = OP_NOP});
    }
    assert_next_program_works(&served, EAGER_COUNT);
    served_stop(&served, 0);
}

/* The server is frozen meanwhile, so that it learns of the call and of the death together. */
static void a_call_that_arrives_after_its_client_died_is_dropped(void **state)
{
    struct served served = start_pair("");
    struct socket_card *const card = served.cards[1];
    const struct call_words words = stuck_collective(card);
    const int until_sent = -1;

    (void)state;
    process_freeze(served.server);
    zmq_setsockopt(card->link.socket, ZMQ_LINGER, &until_sent, sizeof until_sent);
    socket_send_start(&card->link, KERNEL_CONTROLLER, &words);
    abandon(&served, 0);
    abandon(&served, 1);
    process_signal(served.server, SIGCONT);

    served_begin_program(&served, NULL);
    assert_can_send(served.cards[0], served.cards[1]);
    served_stop(&served, 0);
}

static void send_ramp(struct socket_card *sender, int32_t first)
{
    const struct cclo_buffer *const source = socket_card_ramp(sender, first, EAGER_COUNT);

    socket_card_check(sender, cclo_send(sender->world, source, EAGER_COUNT, 1, TAG, NULL));
}

/* Rank 0 sends before rank 1 has even started. */
static void assert_early_message_arrives(struct served *served, int32_t first)
{
    served->cards[0] = socket_card_open(served->port, 0, 2, NULL);
    send_ramp(served->cards[0], first);
    served->cards[1] = socket_card_open(served->port, 1, 2, NULL);
    const struct pending_recv recv = socket_card_start_recv(served->cards[1], EAGER_COUNT, 0, TAG);

    socket_card_check(served->cards[1], cclo_wait(recv.request));
    assert_holds_ramp(recv.buffer, first, EAGER_COUNT);
}

static void a_program_gets_its_own_messages_and_none_of_the_last(void **state)
{
    struct served served = start_pair("--hang-timeout 5");

    (void)state;
    socket_card_close(served.cards[1]);
    send_ramp(served.cards[0], 666);
    socket_card_close(served.cards[0]);
    assert_early_message_arrives(&served, 1);

    /* A killed program leaves its cards receiving, and a reset of such a card drops messages. */
    abandon(&served, 0);
    abandon(&served, 1);
    assert_early_message_arrives(&served, 100);
    served_stop(&served, 0);
}

static void a_check_of_its_port_does_not_make_a_rank_gone(void **state)
{
    struct served served = served_start(2, "--fail-on-hang");

    (void)state;
    assert_int_equal(read_word_at(served.port + 1, REG_CONFIGURED), 0);
    assert_late_rank_is_awaited(&served);
}

static void a_reset_of_another_rank_leaves_a_live_call_alone(void **state)
{
    struct served served = start_pair("");
    struct call_words words = socket_card_words(served.cards[0], OP_RECV);
    struct socket_link kernel = socket_connect(ZMQ_REQ, served.port);

    (void)state;
    words.count = RENDEZVOUS_COUNT;
    words.root = 1;
    socket_start(&kernel, KERNEL_CONTROLLER, &words);
    socket_close(&kernel);
    const struct pending_recv recv = socket_card_start_recv(served.cards[0], EAGER_COUNT, 1, TAG);

    socket_card_close(served.cards[1]);
    served.cards[1] = socket_card_open(served.port, 1, 2, NULL);
    assert_send_ends(served.cards[1], TAG, &recv);
    served_stop(&served, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(it_reports_when_ready_and_when_stopped),
        PROCESS_TEST(a_port_in_use_is_named),
        PROCESS_TEST(cards_keep_their_state_for_the_next_program),
        PROCESS_TEST(a_hang_is_explained_and_left_alone),
        PROCESS_TEST(a_slow_rank_is_not_failed),
        PROCESS_TEST(a_rank_that_is_late_for_the_next_program_has_not_gone),
        PROCESS_TEST(fail_on_hang_fails_a_deadlock),
        PROCESS_TEST(fail_on_hang_fails_a_wait_for_a_rank_that_has_gone),
        PROCESS_TEST(the_hang_timeout_fails_a_wait_for_a_slow_rank),
        PROCESS_TEST(a_recv_of_a_killed_program_is_dropped),
        PROCESS_TEST(collectives_of_a_killed_program_are_dropped),
        PROCESS_TEST(an_ending_that_nobody_polled_is_dropped),
        PROCESS_TEST(a_call_that_arrives_after_its_client_died_is_dropped),
        PROCESS_TEST(a_program_gets_its_own_messages_and_none_of_the_last),
        PROCESS_TEST(a_check_of_its_port_does_not_make_a_rank_gone),
        PROCESS_TEST(a_reset_of_another_rank_leaves_a_live_call_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
