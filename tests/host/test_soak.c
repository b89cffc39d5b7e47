/*
 * A server holds no more after many programs than after the first few. Each makes 500 calls in its
 * rounds, and every third is killed in a later one. CCLOSIM_TEST_SCALE=20 gives 200 programs after
 * those first.
 */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "core/error.h"
#include "core/random.h"
#include "core/sanitizer.h"
#include "tests/support/host_programs.h"
#include "tests/support/jobs.h"
#include "tests/support/process_server.h"
#include "tests/support/process_usage.h"
#include "tests/support/scratch.h"
#include "tests/support/traced.h"

enum {
    RANKS = 2,
    ROUNDS = 25,
    CALLS_PER_PROGRAM = RANKS * ROUNDS * 10,
    KILLED_EVERY = 3,
    WARMING_PROGRAMS = KILLED_EVERY + 1,
    USUAL_PROGRAMS = 10,

    /* malloc's heap spreads for the first few hundred connections. Its least block has 32 bytes. */
    SLACK_BYTES = 256 * KIB,
    SLACK_BYTES_PER_CALL = 8,
    MOST_SLACK_BYTES = 768 * KIB,
};

/* A sanitizer holds freed memory back, and maps as it likes. AddressSanitizer sees leaks itself. */
#if defined(HAS_ASAN) || defined(HAS_TSAN)
static const bool MEMORY_TELLS = false;
#else
static const bool MEMORY_TELLS = true;
#endif

struct soak {
    const char *device; /* as in CCLO_DEVICE; NULL for the server's ports */
    bool is_traced;
    bool reprograms; /* after a kill, as Coyote's users must */
    bool moves_on;   /* each program puts its buffers where none have been */

    struct served served;
    uint64_t idle_descriptors;
    uint64_t programs;
    struct process_usage warm;
    struct process_usage last;
};

static void run_program(struct soak *soak)
{
    const bool is_killed = ++soak->programs % KILLED_EVERY == 0;
    const uint32_t port = soak->served.port;
    struct process *ranks[RANKS];
    struct error device;

    error_set(&device, "emulator:port=%u", port);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        ranks[rank] = process_start(
            SOAK_PROGRAM,
            "CCLO_DEVICE=%s CCLOSIM_SERVER=%u CCLO_RANK=%u CCLO_RANKS=%d %d %s %" PRIu64,
            soak->device ? soak->device : device.text, port, rank, RANKS, ROUNDS,
            is_killed ? "stuck" : "well", soak->moves_on ? soak->programs : 1);
    }
    for (uint32_t rank = 0; is_killed && rank < RANKS; rank++) {
        process_await_stdout(ranks[rank], "in a call");
    }
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        if (is_killed) {
            process_kill(ranks[rank]);
        } else {
            process_expect_exit(ranks[rank], 0);
        }
        process_forget(ranks[rank]);
    }
    if (is_killed && soak->reprograms) {
        process_forget(cclosim_expecting(0, "reprogram --port %u", port));
    }
}

static void earn_refusal(const struct soak *soak)
{
    struct socket_link link = socket_connect(ZMQ_REQ, soak->served.port);

    assert_int_equal(status_of(socket_ask(&link, "{\"type\":3,\"wdata\":[1,2")), 1);
    socket_close(&link);
}

/* A trace's compressor takes memory by the size of its blocks, which depends on the machine's pace.
 */
static void fill_trace_block(const struct soak *soak)
{
    struct socket_link link = socket_connect(ZMQ_REQ, soak->served.port);
    uint64_t noise[16 * KIB];

    for (size_t index = 0; index < ARRAY_LENGTH(noise); index++) {
        noise[index] = random_at(1, index);
    }
    socket_write(&link, true, GIB, noise, sizeof noise);
    socket_close(&link);
}

/* Waits until the server has seen the last of them off. */
static struct process_usage usage_after(struct soak *soak, uint64_t programs)
{
    struct patience patience = {0};

    for (uint64_t count = 0; count < programs; count++) {
        run_program(soak);
        earn_refusal(soak);
    }
    while (usage_of(soak->served.server).descriptors != soak->idle_descriptors) {
        keep_waiting(&patience, "the server to have only the descriptors that it began with");
    }
    return usage_of(soak->served.server);
}

static void run_soak(struct soak *soak, uint64_t programs)
{
    struct error options;

    error_set(&options, "--loglevel 4 %s%s", soak->is_traced ? "--trace " : "",
              soak->is_traced ? scratch_path("soak.trace") : "");
    soak->served = served_start(RANKS, options.text);
    soak->idle_descriptors = usage_of(soak->served.server).descriptors;
    fill_trace_block(soak);
    soak->warm = usage_after(soak, WARMING_PROGRAMS);
    soak->last = usage_after(soak, programs);
    served_stop(&soak->served, 0);
    print_message(
        "over %" PRIu64 " programs and %" PRIu64 " calls: %" PRIu64 " to %" PRIu64 " KiB, %" PRIu64
        " to %" PRIu64 " mappings, %" PRIu64 " descriptors, %" PRIu64 " threads\n",
        programs, programs * CALLS_PER_PROGRAM, soak->warm.resident_kib, soak->last.resident_kib,
        soak->warm.mappings, soak->last.mappings, soak->last.descriptors, soak->last.threads);
}

static bool is_flat(const struct soak *soak)
{
    const uint64_t calls = (soak->programs - WARMING_PROGRAMS) * CALLS_PER_PROGRAM;
    const uint64_t slack_kib =
        min64(SLACK_BYTES + SLACK_BYTES_PER_CALL * calls, MOST_SLACK_BYTES) / KIB;

    return soak->last.resident_kib <= soak->warm.resident_kib + slack_kib &&
           soak->last.mappings <= soak->warm.mappings;
}

static void assert_stays_flat(struct soak soak)
{
    run_soak(&soak, seeds_to_try(USUAL_PROGRAMS));
    const char *const log = process_stderr(soak.served.server);

    assert_contains(log, "unwritten-read");
    assert_contains(log, "eager-send-to-self");
    assert_contains(log, "refuses a request");
    assert_contains(log,
                    soak.device ? "has gone in the middle of its recv" : "a reset drops the recv");
    assert_int_equal(soak.last.threads, soak.warm.threads);
    assert_true(!MEMORY_TELLS || is_flat(&soak));
}

static void by_sockets(void **state)
{
    (void)state;
    assert_stays_flat((struct soak){0});
}

static void by_sockets_with_a_trace(void **state)
{
    (void)state;
    assert_stays_flat((struct soak){.is_traced = true});
}

static void by_link(void **state)
{
    (void)state;
    assert_stays_flat((struct soak){.device = "sim"});
}

static void by_link_with_a_trace(void **state)
{
    (void)state;
    assert_stays_flat((struct soak){.device = "sim", .is_traced = true});
}

static void by_link_with_shared_memory(void **state)
{
    (void)state;
    if (access(COYOTE_PROGRAM, X_OK) != 0) {
        skip();
    }
    assert_stays_flat((struct soak){.device = "coyote", .reprograms = true});
}

/* A card keeps every page that has been written, so this server must grow. */
static void growth_is_noticed(void **state)
{
    struct soak soak = {.device = "sim", .moves_on = true};

    (void)state;
    if (!MEMORY_TELLS) {
        skip();
    }
    run_soak(&soak, USUAL_PROGRAMS);
    assert_false(is_flat(&soak));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(by_sockets),
        PROCESS_TEST(by_sockets_with_a_trace),
        PROCESS_TEST(by_link),
        PROCESS_TEST(by_link_with_a_trace),
        PROCESS_TEST(by_link_with_shared_memory),
        PROCESS_TEST(growth_is_noticed),
    };

    if (argc > 1) {
        cmocka_set_test_filter(argv[1]);
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
