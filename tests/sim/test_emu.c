/* The processes of `cclo_emu`: one a rank, of which the first to start hosts the cluster. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/process_server.h"

enum {
    RANKS = 3,
    SPARE_WORD = 0x1800,
};

static const char RDMA[] = "-b --comms cyt_rdma";

struct emulators {
    uint32_t port;
    struct process *ranks[RANKS];
};

static struct emulators start_hosted_by(uint32_t host, const char *options)
{
    struct emulators emus = {.port = ports_reserve()};

    for (uint32_t started = 0; started < RANKS; started++) {
        const uint32_t rank = (host + started) % RANKS;

        emus.ranks[rank] = emu_start(emus.port, rank, RANKS, options);
    }
    return emus;
}

static void assert_nothing_is_left(const struct emulators *emus)
{
    const struct listeners listeners = ports_listeners(emus->port);

    assert_no_process_is_left();
    assert_int_equal(listeners.on_loopback | listeners.elsewhere, 0);
}

/* All get the signal before any is waited for, because the host stays for the others. */
static void stop_all(const struct emulators *emus, int status)
{
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        process_signal(emus->ranks[rank], SIGINT);
    }
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        process_expect_exit(emus->ranks[rank], status);
    }
    assert_nothing_is_left(emus);
}

static struct socket_card *open_card(const struct emulators *emus, uint32_t rank)
{
    return socket_card_open(emus->port, rank, RANKS, NULL);
}

static void assert_connected(const struct emulators *emus, uint32_t one, uint32_t other)
{
    struct socket_card *const a = open_card(emus, one);
    struct socket_card *const b = open_card(emus, other);

    assert_can_send(a, b);
    assert_can_send(b, a);
    socket_card_close(a);
    socket_card_close(b);
}

static void any_rank_may_start_first(void **state)
{
    (void)state;
    for (uint32_t host = 0; host < RANKS; host++) {
        const struct emulators emus = start_hosted_by(host, RDMA);

        assert_connected(&emus, 0, 1);
        assert_connected(&emus, 1, 2);
        stop_all(&emus, 0);
    }
}

static void ranks_may_start_at_once(void **state)
{
    struct emulators emus = {.port = ports_reserve()};

    (void)state;
    for (uint32_t rank = RANKS; rank-- > 0;) {
        emus.ranks[rank] = process_start(CCLO_EMU_PROGRAM,
                                         "--worldsize %d --localrank %u --port %u --loopback "
                                         "--loglevel 3 --comms cyt_rdma",
                                         RANKS, rank, emus.port);
    }
    assert_connected(&emus, 0, 1);
    assert_connected(&emus, 0, 2);
    stop_all(&emus, 0);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        assert_string_equal(process_stdout(emus.ranks[rank]), "");
        assert_string_equal(process_stderr(emus.ranks[rank]), "");
    }
}

static void a_call_waits_for_a_rank_that_starts_late(void **state)
{
    const uint32_t port = ports_reserve();
    struct process *const host = emu_start(port, 0, 2, RDMA);
    struct socket_card *const early = socket_card_open(port, 0, 2, NULL);
    const struct pending_recv recv = socket_card_start_recv(early, 5000, 1, 4);
    struct process *const guest = emu_start(port, 1, 2, RDMA);
    struct socket_card *const late = socket_card_open(port, 1, 2, NULL);

    (void)state;
    assert_send_ends(late, 4, &recv);
    socket_card_close(early);
    socket_card_close(late);
    process_stop(guest, 0);
    process_stop(host, 0);
}

static void the_host_stays_until_the_last_has_left(void **state)
{
    const struct emulators emus = start_hosted_by(0, RDMA);

    (void)state;
    process_signal(emus.ranks[0], SIGINT);
    port_await_closed(emus.port);
    assert_connected(&emus, 1, 2);

    process_stop(emus.ranks[1], 0);
    assert_int_equal(read_word_at(emus.port + 2, REG_CONFIGURED), 0);
    assert_true(process_is_running(emus.ranks[0]));

    process_stop(emus.ranks[2], 0);
    process_expect_exit(emus.ranks[0], 0);
    assert_nothing_is_left(&emus);
}

static void the_guests_end_when_the_host_is_killed(void **state)
{
    const struct emulators emus = start_hosted_by(0, RDMA);

    (void)state;
    process_kill(emus.ranks[0]);
    for (uint32_t rank = 1; rank < RANKS; rank++) {
        process_expect_exit(emus.ranks[rank], 1);
        assert_contains(process_stderr(emus.ranks[rank]), "hosted the cluster has died");
    }
    assert_nothing_is_left(&emus);
    process_stop(emu_start(emus.port, 0, 1, ""), 0);
}

static void the_others_carry_on_when_a_guest_is_killed(void **state)
{
    const struct emulators emus = start_hosted_by(0, RDMA);

    (void)state;
    process_kill(emus.ranks[1]);
    port_await_closed(emus.port + 1);
    assert_connected(&emus, 0, 2);
    process_stop(emus.ranks[2], 0);
    process_stop(emus.ranks[0], 0);
    assert_nothing_is_left(&emus);
}

/* Leaves a word, some memory and a stuck call on the card. */
static void soil_card(const struct emulators *emus, uint32_t rank)
{
    struct socket_card *const card = open_card(emus, rank);

    socket_write_word(&card->link, SPARE_WORD, 1234);
    socket_card_start_recv(card, 10, 2, 9);
    socket_card_abandon(card);
}

static void assert_card_is_fresh(const struct emulators *emus, uint32_t rank)
{
    struct socket_link link = socket_connect(ZMQ_REQ, emus->port + rank);

    assert_int_equal(socket_read_word(&link, SPARE_WORD), 0);
    assert_int_equal(socket_read_word(&link, REG_CONFIGURED), 0);
    assert_int_equal(
        status_of(socket_ask(&link, "{\"type\":2,\"addr\":0,\"len\":1,\"host\":false}")), 1);
    assert_false(socket_poll(&link, 0));
    socket_close(&link);
    assert_connected(emus, rank, 2);
}

static void a_guest_that_restarts_gets_a_fresh_card(void **state)
{
    struct emulators emus = start_hosted_by(0, RDMA);

    (void)state;
    soil_card(&emus, 1);
    process_stop(emus.ranks[1], 0);
    port_await_closed(emus.port + 1);
    emus.ranks[1] = emu_start(emus.port, 1, RANKS, RDMA);
    assert_card_is_fresh(&emus, 1);
    stop_all(&emus, 0);
}

static void the_rank_of_the_host_may_restart_too(void **state)
{
    struct emulators emus = start_hosted_by(0, RDMA);
    struct process *const host = emus.ranks[0];

    (void)state;
    soil_card(&emus, 0);
    process_signal(host, SIGINT);
    port_await_closed(emus.port);
    emus.ranks[0] = emu_start(emus.port, 0, RANKS, RDMA);
    assert_card_is_fresh(&emus, 0);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        process_stop(emus.ranks[rank], 0);
    }
    process_expect_exit(host, 0);
    assert_nothing_is_left(&emus);
}

static void assert_refused(struct process *emu, const char *before_port, uint32_t port,
                           const char *after_port)
{
    char message[160];

    snprintf(message, sizeof message, "%s%u%s", before_port, port, after_port);
    process_expect_exit(emu, 2);
    assert_contains(process_stderr(emu), message);
}

static void a_port_in_use_is_named_by_the_host(void **state)
{
    const uint32_t port = ports_reserve();
    const int squatter = port_occupy(port);

    (void)state;
    assert_refused(process_start(CCLO_EMU_PROGRAM, "-p %u", port), "cannot listen on port ", port,
                   " for the commands of rank 0: the port is in use");
    close(squatter);
}

static void a_port_in_use_is_named_by_a_guest(void **state)
{
    const uint32_t port = ports_reserve();
    const uint32_t stream_port = port + 2 * 2 + 1;
    const int squatter = port_occupy(stream_port);
    struct process *const host = emu_start(port, 0, 2, "");

    (void)state;
    assert_refused(process_start(CCLO_EMU_PROGRAM, "-s 2 -r 1 -p %u", port),
                   "cannot listen on port ", stream_port,
                   " for the kernel stream of rank 1: the port is in use");
    close(squatter);
    process_stop(emu_start(port, 1, 2, ""), 0);
    process_stop(host, 0);
}

static void a_process_that_does_not_fit_is_refused(void **state)
{
    static const char cluster[] = " is in use by a cluster with --worldsize 3 and --comms tcp";
    const struct emulators emus = start_hosted_by(0, "");
    struct process *const twin = process_start(CCLO_EMU_PROGRAM, "-s 3 -r 1 -p %u", emus.port);
    struct process *const larger = process_start(CCLO_EMU_PROGRAM, "-s 4 -r 3 -p %u", emus.port);
    struct process *const udp = process_start(CCLO_EMU_PROGRAM, "-s 3 -c udp -p %u", emus.port);

    (void)state;
    assert_refused(twin, "rank 1 is running already on port ", emus.port + 1, "\n");
    assert_refused(larger, "port ", emus.port, cluster);
    assert_refused(udp, "port ", emus.port, cluster);
    assert_lacks(process_stderr(udp), "the cards report");
    assert_connected(&emus, 0, 1);
    stop_all(&emus, 0);
}

static uint32_t times_said(const struct emulators *emus, const char *part)
{
    uint32_t times = 0;

    for (uint32_t rank = 0; rank < RANKS; rank++) {
        const char *const log = process_stderr(emus->ranks[rank]);

        for (const char *at = strstr(log, part); at; at = strstr(at + 1, part)) {
            times++;
        }
    }
    return times;
}

static void the_timing_of_other_stacks_is_mentioned_once(void **state)
{
    const struct emulators tcp = start_hosted_by(0, "-c tcp");

    (void)state;
    stop_all(&tcp, 0);
    assert_int_equal(times_said(&tcp, "report a tcp stack, but the timing is RoCE's"), 1);

    const struct emulators udp = start_hosted_by(2, "-c udp");

    stop_all(&udp, 0);
    assert_int_equal(times_said(&udp, "report a udp stack, but the timing is RoCE's"), 1);
}

static void it_listens_on_loopback_only(void **state)
{
    const uint32_t each_rank = (1U << RANKS) - 1;
    const struct emulators emus = start_hosted_by(0, "");
    struct patience patience = {0};
    struct listeners listeners = ports_listeners(emus.port);

    (void)state;
    /* The kernel's table may skip a row while other programs close sockets. */
    while (listeners.on_loopback != (each_rank | each_rank << 2 * RANKS) && !listeners.elsewhere) {
        keep_waiting(&patience, "just the command and stream ports to be open");
        listeners = ports_listeners(emus.port);
    }
    assert_int_equal(listeners.elsewhere, 0);
    stop_all(&emus, 0);
}

static void a_failed_call_fails_every_process(void **state)
{
    const struct emulators emus = start_hosted_by(0, "CCLOSIM_FAIL_ON_HANG=1 -b");
    struct socket_card *const one = open_card(&emus, 1);
    struct socket_card *const two = open_card(&emus, 2);
    const struct pending_recv from_two = socket_card_start_recv(one, 10, 2, 5);
    const struct pending_recv from_one = socket_card_start_recv(two, 10, 1, 6);

    (void)state;
    assert_times_out(&from_two);
    assert_times_out(&from_one);
    socket_card_close(one);
    socket_card_close(two);
    stop_all(&emus, 1);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        assert_contains(process_stderr(emus.ranks[rank]), "rank 2 waits in recv for rank 1, tag 6");
    }
    assert_contains(process_stderr(emus.ranks[1]), "rank 1: failing its recv, which can never end");
}

static void a_rank_that_joins_after_a_failed_call_fails_too(void **state)
{
    const uint32_t port = ports_reserve();
    struct process *const host = emu_start(port, 0, 2, "CCLOSIM_HANG_TIMEOUT=0.1");
    struct socket_card *const card = socket_card_open(port, 0, 2, NULL);
    const struct pending_recv recv = socket_card_start_recv(card, 10, 1, 5);

    (void)state;
    assert_times_out(&recv);
    socket_card_close(card);
    struct process *const late = emu_start(port, 1, 2, "");

    process_stop(late, 1);
    assert_contains(process_stderr(late), "a stuck call was failed");
    process_stop(host, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(any_rank_may_start_first),
        PROCESS_TEST(ranks_may_start_at_once),
        PROCESS_TEST(a_call_waits_for_a_rank_that_starts_late),
        PROCESS_TEST(the_host_stays_until_the_last_has_left),
        PROCESS_TEST(the_guests_end_when_the_host_is_killed),
        PROCESS_TEST(the_others_carry_on_when_a_guest_is_killed),
        PROCESS_TEST(a_guest_that_restarts_gets_a_fresh_card),
        PROCESS_TEST(the_rank_of_the_host_may_restart_too),
        PROCESS_TEST(a_port_in_use_is_named_by_the_host),
        PROCESS_TEST(a_port_in_use_is_named_by_a_guest),
        PROCESS_TEST(a_process_that_does_not_fit_is_refused),
        PROCESS_TEST(the_timing_of_other_stacks_is_mentioned_once),
        PROCESS_TEST(it_listens_on_loopback_only),
        PROCESS_TEST(a_failed_call_fails_every_process),
        PROCESS_TEST(a_rank_that_joins_after_a_failed_call_fails_too),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
