/* A server that is asked for too much, or runs out of memory or disk. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "core/error.h"
#include "core/random.h"
#include "core/sanitizer.h"
#include "sim/server/request.h"
#include "tests/support/process_server.h"
#include "tests/support/process_usage.h"
#include "tests/support/scratch.h"
#include "tests/support/traced.h"

#define SPARE_BYTES (48 * MIB)

static const char WRITE[] = "{\"type\":3,\"addr\":0,\"host\":0,\"wdata\":[";
static const char CUT_OFF[] = "rank 0 ends a connection: its message is over 2 GiB, or finds no";

/* A server of one rank, and a client that it has answered. */
struct pair {
    struct served served;
    struct socket_link link;
};

static struct pair pair_start(const char *options)
{
    struct pair pair = {.served = served_start(1, options)};

    pair.link = socket_connect(ZMQ_REQ, pair.served.port);
    socket_write_word(&pair.link, REG_SPARES, 7);
    return pair;
}

static void set_limit(const struct pair *pair, __rlimit_resource_t resource, uint64_t bytes)
{
    const struct rlimit limit = {bytes, bytes};

    assert_return_code(prlimit(process_id(pair->served.server), resource, &limit, NULL), errno);
}

/* What malloc has mapped for a thread counts in full for RLIMIT_AS, so there is to be one heap. */
static struct pair start_under_cap(const char *options)
{
#if defined(HAS_ASAN) || defined(HAS_TSAN)
    skip(); /* their own memory is mapped from the start */
#endif
    setenv("MALLOC_ARENA_MAX", "1", true);
    const struct pair pair = pair_start(options);

    set_limit(&pair, RLIMIT_AS, usage_of(pair.served.server).mapped_kib * KIB + SPARE_BYTES);
    return pair;
}

static void assert_goes_on(struct pair *pair, int status)
{
    assert_int_equal(read_word_at(pair->served.port, REG_SPARES), 7);
    socket_close(&pair->link);
    served_stop(&pair->served, status);
}

/* The opening, `count` times two characters, and the ending. The caller frees it. */
static char *long_text(const char *opening, const char twins[2], size_t count, const char *ending)
{
    char *const text = malloc(strlen(opening) + 2 * count + strlen(ending) + 1);

    assert_non_null(text);
    char *const middle = stpcpy(text, opening);

    memcpy(middle, twins, 2);
    for (size_t done = 2; done < 2 * count; done *= 2) {
        memcpy(middle + done, middle, min64(done, 2 * count - done));
    }
    memcpy(middle + 2 * count, ending, strlen(ending) + 1);
    return text;
}

static void assert_refused(struct pair *pair, char *request, const char *cause)
{
    socket_send(&pair->link, request, 0);
    free(request);
    assert_contains(socket_receive(&pair->link), cause);
}

/* Its pages are never written, so they take no memory here. */
static void assert_cut_off(struct pair *pair, size_t length)
{
    void *const zeros = mmap(NULL, length, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    assert_true(zeros != MAP_FAILED);
    assert_int_not_equal(zmq_send_const(pair->link.socket, zeros, length, 0), -1);
    process_await_stderr(pair->served.server, CUT_OFF);
    assert_goes_on(pair, 0);
    munmap(zeros, length);
}

static void a_message_over_the_limit_ends_its_connection(void **state)
{
    struct pair pair = pair_start("");

    (void)state;
    assert_cut_off(&pair, REQUEST_MAX_LENGTH + 1);
}

static void a_message_over_the_cap_ends_its_connection(void **state)
{
    struct pair pair = start_under_cap("");

    (void)state;
    assert_cut_off(&pair, 2 * SPARE_BYTES);
}

static void a_client_that_leaves_is_not_said_to_be_cut_off(void **state)
{
    struct pair pair = pair_start("");

    (void)state;
    for (uint32_t client = 0; client < 20; client++) {
        read_word_at(pair.served.port, REG_SPARES);
    }
    assert_goes_on(&pair, 0);
    assert_lacks(process_stderr(pair.served.server), CUT_OFF);
}

static void too_many_bytes_are_refused_before_any_is_kept(void **state)
{
    char *const json = long_text(WRITE, "0,", REQUEST_MAX_BYTES, "0]}");
    struct request request;
    struct error error;

    (void)state;
    assert_false(request_parse(json, strlen(json), KEY_WDATA, &request, &error));
    assert_string_equal(error.text, "the request has over 268435456 bytes");
    assert_null(request.bytes);
    free(json);
}

static void nesting_is_refused_from_just_past_the_limit(void **state)
{
    static const char OPENINGS[] = "[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[";
    static const char CLOSINGS[] = "]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]";
    struct pair pair = pair_start("");

    (void)state;
    for (int depth = REQUEST_MAX_NESTING; depth <= REQUEST_MAX_NESTING + 1; depth++) {
        const char *const reply = socket_ask(&pair.link, "{\"type\":0,\"addr\":0,\"x\":%.*s%.*s}",
                                             depth - 1, OPENINGS, depth - 1, CLOSINGS);

        assert_int_equal(status_of(reply), depth > REQUEST_MAX_NESTING);
    }
    assert_goes_on(&pair, 0);
}

/* Each message fits in what is spare, and what the server would make of it does not. */
static void requests_that_find_no_memory_are_refused(void **state)
{
    const size_t twins = SPARE_BYTES * 3 / 8;
    struct pair pair = start_under_cap("");

    (void)state;
    assert_refused(&pair, long_text("{\"x\":", "[[", twins, ""), "nested over 32 deep");
    assert_refused(&pair, long_text(WRITE, "0,", twins, "0]}"), "no memory for this request");
    assert_refused(&pair, long_text("{\"x\":\"", "\\n", twins, "\"}"),
                   "no memory for this request");
    assert_refused(&pair, long_text("{\"x\":\"", "ab", twins, ""), "no memory for this request");
    socket_allocate(&pair.link, false, 0, SPARE_BYTES);
    assert_contains(socket_ask(&pair.link, "{\"type\":2,\"addr\":0,\"host\":0,\"len\":%u}",
                               (unsigned)SPARE_BYTES),
                    "no memory for the reply");
    assert_goes_on(&pair, 0);
}

static void cards_that_outgrow_the_cap_end_the_server_with_a_message(void **state)
{
    struct error options;

    error_set(&options, "--trace %s", scratch_path("short.trace"));
    struct pair pair = start_under_cap(options.text);
    struct socket_card *const card = socket_card_open(pair.served.port, 0, 1, NULL);
    struct call_words copy = socket_card_words(card, OP_COPY);

    (void)state;
    copy.count = 2 * SPARE_BYTES;
    copy.op0 = GIB;
    copy.result = 2 * GIB;
    socket_allocate(&pair.link, false, GIB, 2 * GIB);
    socket_send_start(&card->link, 0, &copy);
    process_expect_exit(pair.served.server, 2);
    assert_contains(process_stderr(pair.served.server), "out of memory");
    assert_contains(
        process_stdout(cclosim_expecting(0, "show %s --kind verdict", scratch_path("short.trace"))),
        "error, digest");
    socket_card_abandon(card);
    socket_close(&pair.link);
}

static void a_trace_that_finds_no_room_is_told_of_and_the_cards_go_on(void **state)
{
    uint64_t noise[8 * KIB];
    struct error options;

    (void)state;
    error_set(&options, "--trace %s", scratch_path("full.trace"));
    struct pair pair = pair_start(options.text);

    for (size_t index = 0; index < ARRAY_LENGTH(noise); index++) {
        noise[index] = random_at(1, index);
    }
    set_limit(&pair, RLIMIT_FSIZE, sizeof noise / 2);
    socket_write(&pair.link, false, 0, noise, sizeof noise);
    process_await_stderr(pair.served.server, "full.trace: File too large; the cards go on");
    assert_goes_on(&pair, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(a_message_over_the_limit_ends_its_connection),
        PROCESS_TEST(a_message_over_the_cap_ends_its_connection),
        PROCESS_TEST(a_client_that_leaves_is_not_said_to_be_cut_off),
        cmocka_unit_test(too_many_bytes_are_refused_before_any_is_kept),
        PROCESS_TEST(nesting_is_refused_from_just_past_the_limit),
        PROCESS_TEST(requests_that_find_no_memory_are_refused),
        PROCESS_TEST(cards_that_outgrow_the_cap_end_the_server_with_a_message),
        PROCESS_TEST(a_trace_that_finds_no_room_is_told_of_and_the_cards_go_on),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
