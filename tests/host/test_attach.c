/* Local programs that attach to `cclosim serve`, and what the server does with bad ones. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/text.h"
#include "host/link/client.h"
#include "tests/support/host_programs.h"
#include "tests/support/process_server.h"
#include "tests/support/process_usage.h"
#include "tests/support/traced.h"

enum {
    NOBODY = 65534
};

static struct short_text name_of(const struct served *served)
{
    struct short_text name;

    snprintf(name.text, sizeof name.text, "%u", served->port);
    return name;
}

static struct process *start_rank(const struct served *served, const char *program, uint32_t rank,
                                  uint32_t ranks, const char *arguments)
{
    return process_start(program,
                         "CCLOSIM_SERVER=%u OMPI_COMM_WORLD_RANK=%u OMPI_COMM_WORLD_SIZE=%u %s",
                         served->port, rank, ranks, arguments);
}

static void assert_allreduce_works(const struct served *served, uint32_t ranks)
{
    struct process *programs[MOST_SERVED_RANKS];

    for (uint32_t rank = ranks; rank-- > 0;) {
        programs[rank] = start_rank(served, ALLREDUCE, rank, ranks, "");
    }
    for (uint32_t rank = 0; rank < ranks; rank++) {
        process_expect_exit(programs[rank], 0);
    }
}

static void programs_of_any_size_follow_each_other(void **state)
{
    struct served served = served_start(4, "--fail-on-hang --fail-on-findings");
    struct process *const too_large = start_rank(&served, ALLREDUCE, 0, 5, "");

    (void)state;
    process_expect_exit(too_large, 1);
    assert_contains(process_stderr(too_large), "has 5 ranks, and the simulator only 4 cards");
    assert_allreduce_works(&served, 2);
    assert_allreduce_works(&served, 4);
    assert_allreduce_works(&served, 3);
    served_stop(&served, 0);
}

static void a_rank_that_dies_in_a_call_is_reported(void **state)
{
    struct served served = served_start(2, "");
    struct process *const victim = start_rank(&served, MISBEHAVE, 1, 2, "wait");

    (void)state;
    process_expect_exit(start_rank(&served, MISBEHAVE, 0, 2, ""), 0);
    process_await_stdout(victim, "in a call");
    struct process *const second = start_rank(&served, MISBEHAVE, 1, 2, "");

    process_expect_exit(second, 1);
    assert_contains(process_stderr(second), "the card of rank 1 is in use by process");
    assert_contains(process_stderr(cclosim_expecting(2, "reprogram -p %u", served.port)), "in use");
    struct process *const by_port =
        process_start(MISBEHAVE, "CCLO_DEVICE=emulator:port=%u", served.port + 1);

    process_expect_exit(by_port, 1);
    process_await_stderr(served.server, "a local program has this card");
    process_kill(victim);
    process_await_stderr(served.server, "has gone in the middle of its recv");
    assert_allreduce_works(&served, 2);
    served_stop(&served, 0);
}

static void cards_keep_their_state_until_reprogrammed(void **state)
{
    struct served served = served_start(2, "");

    (void)state;
    assert_allreduce_works(&served, 2);
    cclosim_expecting(0, "reprogram --port %u --rank 1", served.port);
    assert_int_equal(read_word_at(served.port, REG_RX_BUFFER_BYTES), KIB);
    assert_int_equal(read_word_at(served.port + 1, REG_RX_BUFFER_BYTES), 0);
    cclosim_expecting(0, "CCLOSIM_SERVER=%u reprogram", served.port);
    assert_int_equal(read_word_at(served.port, REG_RX_BUFFER_BYTES), 0);
    cclosim_expecting(2, "reprogram --port %u --rank 2", served.port);
    assert_allreduce_works(&served, 2);
    served_stop(&served, 0);
}

static int connect_idly(const struct served *served)
{
    const int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    struct link_address address;
    struct error error;

    assert_true(link_address_of("cclosim", name_of(served).text, &address, &error));
    assert_int_equal(connect(connection, (const struct sockaddr *)&address.socket, address.length),
                     0);
    return connection;
}

static void a_server_without_descriptors_turns_programs_away(void **state)
{
    struct served served = served_start(2, "");
    const uint64_t in_use = usage_of(served.server).descriptors;
    struct patience patience = {0};
    int idlers[16];
    const struct rlimit limit = {in_use + ARRAY_LENGTH(idlers) / 2,
                                 in_use + ARRAY_LENGTH(idlers) / 2};

    (void)state;
    assert_int_equal(prlimit(process_id(served.server), RLIMIT_NOFILE, &limit, NULL), 0);
    for (size_t index = 0; index < ARRAY_LENGTH(idlers); index++) {
        idlers[index] = connect_idly(&served);
    }
    process_await_stderr(served.server, "a program is turned away: Too many open files");
    process_expect_exit(start_rank(&served, ALLREDUCE, 0, 1, ""), 1);
    for (size_t index = 0; index < ARRAY_LENGTH(idlers); index++) {
        close(idlers[index]);
    }
    while (usage_of(served.server).descriptors > in_use) {
        keep_waiting(&patience, "the server to close the idle connections");
    }
    assert_allreduce_works(&served, 2);
    served_stop(&served, 0);
}

static uint32_t first_free_descriptor(const struct process *process)
{
    struct error path;

    for (uint32_t descriptor = 0;; descriptor++) {
        error_set(&path, "/proc/%d/fd/%u", process_id(process), descriptor);
        if (lstat(path.text, &(struct stat){0}) != 0) {
            return descriptor;
        }
    }
}

static void the_program_that_gets_the_last_descriptor_is_told_why(void **state)
{
    struct served served = served_start(1, "");
    const rlim_t room = first_free_descriptor(served.server) + 1;

    (void)state;
    assert_int_equal(
        prlimit(process_id(served.server), RLIMIT_NOFILE, &(struct rlimit){room, room}, NULL), 0);
    struct process *const program = start_rank(&served, ALLREDUCE, 0, 1, "");

    process_expect_exit(program, 1);
    assert_contains(process_stderr(program), "the simulator has too many open files");
    process_await_stderr(served.server, "memory is turned away: Too many open files");
    served_stop(&served, 0);
}

static void assert_denied(struct link *link, struct link_request request, const char *words)
{
    assert_int_not_equal(link_ask(link, request, NULL), CCLO_OK);
    assert_contains(link->error.text, words);
}

static void assert_dropped_for(const struct served *served, struct link_request request)
{
    struct link link;

    assert_true(link_attach(&link, name_of(served).text, 0, 0));
    link_post(&link, request);
    while (link_ask(&link, (struct link_request){.kind = LINK_READ_WORD}, NULL) == CCLO_INVALID) {
    }
    assert_true(link_is_lost(&link));
    link_close(&link);
}

static void bad_requests_hurt_only_their_sender(void **state)
{
    struct served served = served_start(2, "");
    const int unsealed = memfd_create("unsealed", MFD_CLOEXEC);
    const struct link_request sharing = {.version = LINK_VERSION, .kind = LINK_SHARE, .bytes = KIB};
    struct link_reply reply;
    struct link link;

    (void)state;
    assert_true(link_attach(&link, name_of(&served).text, 0, 0));
    assert_denied(&link, (struct link_request){.kind = LINK_READ_WORD, .address = 2}, "not a word");
    assert_denied(&link, (struct link_request){.kind = LINK_READ_MEMORY, .bytes = 1}, "allocated");
    assert_denied(&link, (struct link_request){.kind = LINK_ALLOCATE, .bytes = UINT64_MAX}, "48");
    assert_int_equal(
        link_ask(&link, (struct link_request){.kind = LINK_ALLOCATE, .bytes = GIB}, NULL), CCLO_OK);
    assert_denied(&link, (struct link_request){.kind = LINK_READ_MEMORY, .bytes = 2 * MIB},
                  "alloc");
    assert_denied(&link, (struct link_request){.kind = LINK_SYNC, .bytes = 1}, "within a buffer");
    assert_denied(&link, (struct link_request){.kind = LINK_COUNT, .index = 99}, "no counter");
    assert_denied(&link, (struct link_request){.kind = LINK_READ_REGISTER, .address = 120},
                  "no call");
    assert_denied(&link, sharing, "no sealed memory");
    assert_int_equal(ftruncate(unsealed, KIB), 0);
    assert_true(link_send(link.connection, &sharing, sizeof sharing, unsealed, 0));
    assert_int_equal(recv(link.connection, &reply, sizeof reply, 0), sizeof reply);
    assert_contains(reply.cause.text, "no sealed memory");
    close(unsealed);
    assert_true(link_send(link.connection, &sharing, sizeof sharing - 1, -1, 0));
    assert_int_equal(recv(link.connection, &reply, sizeof reply, 0), sizeof reply);
    assert_contains(reply.cause.text, "a request has 103 bytes, not 104");
    link_close(&link);
    assert_dropped_for(&served, (struct link_request){.kind = LINK_KIND_COUNT});
    assert_dropped_for(&served, (struct link_request){.kind = LINK_ATTACH});
    assert_dropped_for(&served, (struct link_request){.kind = LINK_START, .index = 3});
    assert_dropped_for(&served, (struct link_request){.kind = LINK_WRITE_WORD, .address = MIB});
    assert_allreduce_works(&served, 2);
    served_stop(&served, 0);
}

/* The address is worked out first, since another user's own would be another one. */
static void another_user_is_turned_away(void **state)
{
    struct link_address address;
    struct error error;
    int status = 0;

    (void)state;
    if (geteuid() != 0) {
        skip();
    }
    struct served served = served_start(1, "");

    assert_true(link_address_of("cclosim", name_of(&served).text, &address, &error));
    const pid_t child = fork();

    if (child == 0) {
        const int connection = setuid(NOBODY) == 0 ? socket(AF_UNIX, SOCK_SEQPACKET, 0) : -1;
        const bool is_turned_away =
            connect(connection, (const struct sockaddr *)&address.socket, address.length) == 0 &&
            recv(connection, &status, sizeof status, 0) == 0;

        _exit(!is_turned_away || link_is_own_user(connection));
    }
    process_await_stderr(served.server, "another user's program is turned away");
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    served_stop(&served, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(programs_of_any_size_follow_each_other),
        PROCESS_TEST(a_rank_that_dies_in_a_call_is_reported),
        PROCESS_TEST(cards_keep_their_state_until_reprogrammed),
        PROCESS_TEST(bad_requests_hurt_only_their_sender),
        PROCESS_TEST(a_server_without_descriptors_turns_programs_away),
        PROCESS_TEST(the_program_that_gets_the_last_descriptor_is_told_why),
        PROCESS_TEST(another_user_is_turned_away),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
