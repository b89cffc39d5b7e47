/* The requests of the command socket, good and bad. */
#include "tests/support/process_server.h"
#include "tests/support/socket_json.h"

#define WILD_ADDRESS UINT64_C(0x7fff00000000)

/* A server of one rank that no driver has set up, and a connection to it. */
struct bare_card {
    struct served served;
    struct socket_link link;
};

static struct bare_card bare_card_start(void)
{
    const struct served served = served_start(1, "");

    return (struct bare_card){served, socket_connect(ZMQ_REQ, served.port)};
}

static void bare_card_stop(struct bare_card *card)
{
    socket_close(&card->link);
    served_stop(&card->served, 0);
}

static struct served start_with_program(uint32_t ranks)
{
    struct served served = served_start(ranks, "");

    served_begin_program(&served, NULL);
    return served;
}

static void words_are_read_and_written(void **state)
{
    struct bare_card card = bare_card_start();

    (void)state;
    assert_int_equal(socket_read_word(&card.link, 0x100), 0);
    socket_write_word(&card.link, 0x100, UINT32_MAX);
    socket_write_word(&card.link, REAL_EXCHANGE_BYTES - 4, 5);
    assert_int_equal(socket_read_word(&card.link, 0x100), UINT32_MAX);
    assert_int_equal(socket_read_word(&card.link, 0x104), 0);
    assert_int_equal(socket_read_word(&card.link, REAL_EXCHANGE_BYTES - 4), 5);
    bare_card_stop(&card);
}

static int64_t status_of_read(struct socket_link *link, uint32_t address, uint32_t bytes)
{
    return status_of(
        socket_ask(link, "{\"type\":2,\"addr\":%u,\"len\":%u,\"host\":false}", address, bytes));
}

static void memory_ends_at_the_highest_byte_allocated_or_written(void **state)
{
    struct bare_card card = bare_card_start();
    char bytes[4];

    (void)state;
    assert_int_equal(status_of_read(&card.link, 0, 1), 1);
    socket_allocate(&card.link, false, 0x1000, 0x100);
    assert_int_equal(status_of_read(&card.link, 0x10FF, 1), 0);
    assert_int_equal(status_of_read(&card.link, 0x10FF, 2), 1);

    socket_write(&card.link, false, 0x1FFF, "ab", 2);
    socket_allocate(&card.link, false, 0x1FF0, 0x10); /* a slice, which must clear nothing */
    socket_read(&card.link, false, 0x1FFD, bytes, 4);
    assert_memory_equal(bytes, "\0\0ab", 4);
    assert_int_equal(status_of_read(&card.link, 0x2000, 2), 1);
    socket_read(&card.link, false, 0x2000, bytes, 0);
    bare_card_stop(&card);
}

static void host_and_card_memory_are_separate(void **state)
{
    struct bare_card card = bare_card_start();
    char bytes[4];

    (void)state;
    socket_write(&card.link, true, 0x40, "host", 4);
    assert_int_equal(status_of_read(&card.link, 0x40, 4), 1);
    socket_write(&card.link, false, 0x40, "card", 4);
    socket_read(&card.link, true, 0x40, bytes, 4);
    assert_memory_equal(bytes, "host", 4);
    socket_read(&card.link, false, 0x40, bytes, 4);
    assert_memory_equal(bytes, "card", 4);
    bare_card_stop(&card);
}

static void bytes_may_be_signed_or_null(void **state)
{
    static const char *const writes[] = {
        "{\"type\":3,\"addr\":0,\"host\":false,\"wdata\":[-128,-1,0,127,255]}",
        "{\"type\":3,\"addr\":0,\"host\":false,\"wdata\":null}",
        "{\"type\":3,\"addr\":0,\"host\":false,\"wdata\":[]}",
        "{\n\t\"addr\" : 5,\n\t\"host\" : false,\n\t\"type\" : 3,\n\t\"wdata\" : [ 9 ]\n}\n",
    };
    const uint8_t expected[] = {128, 255, 0, 127, 255, 9};
    struct bare_card card = bare_card_start();
    uint8_t bytes[sizeof expected];

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(writes); index++) {
        assert_int_equal(status_of(socket_ask(&card.link, "%s", writes[index])), 0);
    }
    socket_read(&card.link, false, 0, bytes, sizeof bytes);
    assert_memory_equal(bytes, expected, sizeof expected);
    bare_card_stop(&card);
}

static void other_keys_are_skipped(void **state)
{
    static const char write[] = "{\"type\":3,\"addr\":0,\"host\":false,\"wdata\":[1,2],"
                                "\"data\":[3,4],\"note\":{\"addr\":64,\"wdata\":[5,6]}}";
    struct bare_card card = bare_card_start();
    uint8_t bytes[2];

    (void)state;
    assert_int_equal(status_of(socket_ask(&card.link, "%s", write)), 0);
    socket_read(&card.link, false, 0, bytes, sizeof bytes);
    assert_memory_equal(bytes, "\1\2", sizeof bytes);
    bare_card_stop(&card);
}

struct bad_request {
    const char *json;
    int status;
    const char *error;
};

static void assert_refused(struct served *served, const struct bad_request *request)
{
    yajl_val reply = tree_parse(socket_ask(&served->cards[0]->link, "%s", request->json));

    assert_contains(tree_string(reply, "error"), request->error);
    assert_int_equal(tree_number(reply, "status"), request->status);
    assert_contains(process_stderr(served->server), tree_string(reply, "error"));
    yajl_tree_free(reply);
}

/* They go to rank 0 while rank 1 is in a call, which must come to no harm. */
static void assert_all_refused(const struct bad_request *requests, size_t count)
{
    struct served served = start_with_program(2);
    const struct pending_recv recv = socket_card_start_recv(served.cards[1], 10, 0, 7);

    for (size_t index = 0; index < count; index++) {
        assert_refused(&served, &requests[index]);
    }
    assert_send_ends(served.cards[0], 7, &recv);
    assert_can_send(served.cards[1], served.cards[0]);
    served_stop(&served, 0);
}

static void malformed_json_is_refused(void **state)
{
    static const struct bad_request requests[] = {
        {"", 1, "not valid JSON"},
        {"hello", 1, "not valid JSON"},
        {"{\"type\":0,\"addr\":0", 1, "not valid JSON, at byte 18"},
        {"{\"type\":0,\"addr\":0}}", 1, "not valid JSON"},
        {"{\"type\":3,\"addr\":0,\"host\":false,\"wdata\":[1,2", 1, "not valid JSON"},
        {"{\"\xff\":0}", 1, "not valid JSON"},
        {"[0]", 1, "not a JSON object"},
        {"null", 1, "not a JSON object"},
        {"7", 1, "not a JSON object"},
        {"{\"a\":[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", 1, "nested over 32 deep"},
    };

    (void)state;
    assert_all_refused(requests, ARRAY_LENGTH(requests));
}

static void a_missing_key_is_named(void **state)
{
    static const struct bad_request requests[] = {
        {"{}", 1, "'type' is missing"},
        {"{\"type\":0}", 1, "'addr' is missing"},
        {"{\"type\":1,\"addr\":0}", 1, "'wdata' is missing"},
        {"{\"type\":2,\"addr\":0,\"host\":false}", 1, "'len' is missing"},
        {"{\"type\":3,\"addr\":0,\"host\":false}", 1, "'wdata' is missing"},
        {"{\"type\":4,\"addr\":0,\"len\":4}", 1, "'host' is missing"},
        {"{\"type\":5,\"ctrl_id\":0,\"scenario\":255}", -1, "'count' is missing"},
        {"{\"type\":6}", -1, "'ctrl_id' is missing"},
    };

    (void)state;
    assert_all_refused(requests, ARRAY_LENGTH(requests));
}

static void a_value_of_the_wrong_type_is_named(void **state)
{
    static const struct bad_request requests[] = {
        {"{\"type\":\"read\"}", 1, "'type' must be a whole number"},
        {"{\"type\":0,\"addr\":\"0\"}", 1, "'addr' must be a whole number"},
        {"{\"type\":0,\"addr\":4.5}", 1, "'addr' must be a whole number"},
        {"{\"type\":0,\"addr\":null}", 1, "'addr' must be a whole number"},
        {"{\"type\":0,\"addr\":[0]}", 1, "'addr' must be a whole number"},
        {"{\"type\":1,\"addr\":0,\"wdata\":[1]}", 1, "'wdata' must be a whole number"},
        {"{\"type\":2,\"addr\":0,\"len\":4,\"host\":\"yes\"}", 1, "'host' must be"},
        {"{\"type\":3,\"addr\":0,\"host\":true,\"wdata\":1}", 1, "'wdata' must be an array"},
        {"{\"type\":3,\"addr\":0,\"host\":true,\"wdata\":[1,[2]]}", 1, "'wdata' must be an array"},
        {"{\"type\":3,\"addr\":0,\"host\":true,\"wdata\":[true,1]}", 1, "'wdata' must be an array"},
    };

    (void)state;
    assert_all_refused(requests, ARRAY_LENGTH(requests));
}

static void a_value_out_of_range_is_named(void **state)
{
    static const struct bad_request requests[] = {
        {"{\"type\":7}", 1, "'type' must be a whole number from 0 to 6"},
        {"{\"type\":1,\"addr\":0,\"wdata\":4294967296}", 1, "'wdata' must be a whole number"},
        {"{\"type\":3,\"addr\":0,\"host\":true,\"wdata\":[256]}", 1, "from -128 to 255"},
        {"{\"type\":3,\"addr\":0,\"host\":true,\"wdata\":[-129]}", 1, "from -128 to 255"},
        {"{\"type\":5,\"ctrl_id\":3}", -1, "'ctrl_id' must be a whole number from 0 to 2"},
        {"{\"type\":6,\"ctrl_id\":3}", -1, "'ctrl_id' must be a whole number from 0 to 2"},
        {"{\"type\":6,\"ctrl_id\":-1}", -1, "'ctrl_id' must be a whole number from 0 to 2"},
    };

    (void)state;
    assert_all_refused(requests, ARRAY_LENGTH(requests));
}

static void a_wild_address_or_huge_length_is_refused(void **state)
{
    static const struct bad_request requests[] = {
        {"{\"type\":0,\"addr\":8192}", 1, "0x2000 is not a word of exchange memory"},
        {"{\"type\":0,\"addr\":18446744073709551612}", 1, "is not a word of exchange memory"},
        {"{\"type\":0,\"addr\":18446744073709551616}", 1, "'addr' must be a whole number"},
        {"{\"type\":1,\"addr\":4294967296,\"wdata\":1}", 1, "is not a word of exchange memory"},
        {"{\"type\":2,\"addr\":4294967296,\"len\":4,\"host\":false}", 1, "what is allocated"},
        {"{\"type\":2,\"addr\":0,\"len\":268435456,\"host\":false}", 1, "what is allocated"},
        {"{\"type\":2,\"addr\":1,\"len\":18446744073709551615,\"host\":false}", 1, "'len' must be"},
        {"{\"type\":3,\"addr\":18446744073709551615,\"wdata\":[1],\"host\":true}", 1, "'addr'"},
        {"{\"type\":3,\"addr\":281474976710655,\"wdata\":[1,2],\"host\":true}", 1, "48 bits"},
        {"{\"type\":4,\"addr\":0,\"len\":1099511627776,\"host\":true}", 1, "'len' must be"},
    };

    (void)state;
    assert_all_refused(requests, ARRAY_LENGTH(requests));
}

static void assert_call_fails(struct socket_card *card, struct call_words words, uint32_t code)
{
    socket_start(&card->link, 0, &words);
    assert_int_equal(socket_finish(&card->link, 0), code);
}

static void a_call_with_a_wild_address_fails(void **state)
{
    struct served served = start_with_program(2);
    struct socket_card *const card = served.cards[0];
    struct call_words copy = socket_card_words(card, OP_COPY);

    (void)state;
    copy.count = 16;
    copy.op0 = WILD_ADDRESS;
    assert_call_fails(card, copy, RETURN_BAD_ADDRESS);
    copy.op0 = 0;
    copy.result = UINT64_MAX - 3;
    assert_call_fails(card, copy, RETURN_BAD_ADDRESS);
    copy.result = 0;
    copy.count = UINT32_MAX;
    assert_call_fails(card, copy, RETURN_BAD_SIZE);
    assert_contains(process_stderr(served.server), "0x7fff00000000");
    assert_can_send(card, served.cards[1]);
    served_stop(&served, 0);
}

static void a_call_that_makes_no_sense_fails(void **state)
{
    struct served served = start_with_program(2);
    struct socket_card *const card = served.cards[0];
    struct call_words bcast = socket_card_words(card, OP_BCAST);

    (void)state;
    bcast.count = 16;
    bcast.root = 2;
    assert_call_fails(card, bcast, RETURN_BAD_CONFIGURATION);
    bcast.root = 0;
    bcast.comm = 0x1800; /* all zeros */
    assert_call_fails(card, bcast, RETURN_BAD_CONFIGURATION);
    bcast.comm = UINT32_MAX - 3;
    assert_call_fails(card, bcast, RETURN_BAD_CONFIGURATION);
    assert_call_fails(card, (struct call_words){.operation = 99}, RETURN_NOT_IMPLEMENTED);
    assert_contains(process_stderr(served.server), "bcast fails: ");
    assert_can_send(card, served.cards[1]);
    served_stop(&served, 0);
}

static void the_identity_word_tells_the_stack(void **state)
{
    static const struct {
        const char *options;
        enum network_stack stack;
    } cases[] = {
        {"", STACK_TCP},
        {"-c udp", STACK_UDP},
        {"--comms tcp", STACK_TCP},
        {"--comms cyt_rdma", STACK_RDMA},
    };
    const uint32_t commit_and_features = 0x723d8e3c;

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        const uint32_t port = ports_reserve();
        struct process *const emu = emu_start(port, 0, 1, cases[index].options);

        assert_int_equal(read_word_at(port, REG_IDENTITY),
                         commit_and_features | cases[index].stack);
        process_stop(emu, 0);
    }
}

static void a_poll_gives_0_once_for_each_call(void **state)
{
    const struct call_words nop = {.operation = OP_NOP};
    struct bare_card card = bare_card_start();

    (void)state;
    assert_false(socket_poll(&card.link, 1));
    for (uint32_t started = 0; started < 3; started++) {
        socket_start(&card.link, 1, &nop);
    }
    assert_false(socket_poll(&card.link, 0));
    assert_false(socket_poll(&card.link, 2));
    for (uint32_t ended = 0; ended < 3; ended++) {
        assert_int_equal(socket_finish(&card.link, 1), 0);
    }
    assert_false(socket_poll(&card.link, 1));
    assert_in_range(socket_read_word(&card.link, REG_CYCLES), 25, 250); /* as ACCL's test wants */
    bare_card_stop(&card);
}

static void assert_own_sequence(const struct socket_card *card, uint32_t inbound, uint32_t outbound)
{
    uint32_t received = 0;
    uint32_t sent = 0;

    socket_card_check(card, cclo_comm_sequence(card->world, card->device.rank, &received, &sent));
    assert_int_equal(received, inbound);
    assert_int_equal(sent, outbound);
}

static void a_parked_recv_lets_its_own_send_pass(void **state)
{
    struct served served = start_with_program(1);
    const struct pending_recv recv = socket_card_start_recv(served.cards[0], 5000, 0, 3);

    (void)state;
    assert_false(cclo_test(recv.request));
    assert_send_ends(served.cards[0], 3, &recv);
    assert_own_sequence(served.cards[0], 0, 0); /* so it was rendezvous */
    served_stop(&served, 0);
}

static void a_parked_send_lets_its_own_recv_pass(void **state)
{
    const uint32_t count = 5000;
    struct served served = start_with_program(1);
    struct socket_card *const card = served.cards[0];
    const struct cclo_buffer *const source = socket_card_ramp(card, 77, count);
    struct cclo_buffer *const result = socket_card_ramp(card, 0, count);
    struct cclo_request *send = NULL;
    const struct cclo_options started = {.request = &send};

    (void)state;
    socket_card_check(card, cclo_send(card->world, source, count, 0, 3, &started));
    assert_false(cclo_test(send));
    socket_card_check(card, cclo_recv(card->world, result, count, 0, 3, NULL));
    socket_card_check(card, cclo_wait(send));
    assert_holds_ramp(result, 77, count);
    served_stop(&served, 0);
}

static void a_bcast_of_4_mib_completes(void **state)
{
    const uint32_t count = 4 * MIB / sizeof(int32_t);
    struct served served = start_with_program(2);
    struct socket_card *const root = served.cards[0];
    struct socket_card *const leaf = served.cards[1];
    struct cclo_buffer *const source = socket_card_ramp(root, -500000, count);
    struct cclo_buffer *result = NULL;
    struct cclo_request *request = NULL;
    const struct cclo_options started = {.request = &request};

    (void)state;
    socket_card_check(leaf,
                      cclo_buffer_create(leaf->cclo, CCLO_INT32, count, CCLO_HOST_MEMORY, &result));
    socket_card_check(root, cclo_bcast(root->world, source, count, 0, &started));
    socket_card_check(leaf, cclo_bcast(leaf->world, result, count, 0, NULL));
    socket_card_check(root, cclo_wait(request));
    assert_holds_ramp(result, -500000, count);
    served_stop(&served, 0);
}

static void a_lone_allgather_takes_an_outbound_number(void **state)
{
    const uint32_t count = 16;
    struct served served = start_with_program(1);
    struct socket_card *const card = served.cards[0];
    const struct cclo_buffer *const source = socket_card_ramp(card, 40, count);
    struct cclo_buffer *const result = socket_card_ramp(card, 0, count);

    (void)state;
    socket_card_check(card, cclo_allgather(card->world, source, result, count, NULL));
    assert_holds_ramp(result, 40, count);
    assert_own_sequence(card, 0, 1);
    assert_can_send(card, card);
    assert_can_send(card, card);
    served_stop(&served, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(words_are_read_and_written),
        PROCESS_TEST(memory_ends_at_the_highest_byte_allocated_or_written),
        PROCESS_TEST(host_and_card_memory_are_separate),
        PROCESS_TEST(bytes_may_be_signed_or_null),
        PROCESS_TEST(other_keys_are_skipped),
        PROCESS_TEST(malformed_json_is_refused),
        PROCESS_TEST(a_missing_key_is_named),
        PROCESS_TEST(a_value_of_the_wrong_type_is_named),
        PROCESS_TEST(a_value_out_of_range_is_named),
        PROCESS_TEST(a_wild_address_or_huge_length_is_refused),
        PROCESS_TEST(a_call_with_a_wild_address_fails),
        PROCESS_TEST(a_call_that_makes_no_sense_fails),
        PROCESS_TEST(the_identity_word_tells_the_stack),
        PROCESS_TEST(a_poll_gives_0_once_for_each_call),
        PROCESS_TEST(a_parked_recv_lets_its_own_send_pass),
        PROCESS_TEST(a_parked_send_lets_its_own_recv_pass),
        PROCESS_TEST(a_bcast_of_4_mib_completes),
        PROCESS_TEST(a_lone_allgather_takes_an_outbound_number),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
