/* What the socket backend takes for an emulator's reply, and what it does not. */
#include <string.h>

#include "core/util.h"
#include "host/backends/emulator_reply.h"
#include "tests/support/test.h"

static bool reads(const char *json, struct emulator_reply *reply)
{
    return emulator_reply_read(json, strlen(json), reply);
}

static void words_and_bytes_may_be_signed(void **state)
{
    uint8_t bytes[3];
    struct emulator_reply of_word = {.wants_word = true};
    struct emulator_reply of_bytes = {.bytes = bytes, .byte_count = sizeof bytes};

    (void)state;
    assert_true(reads("{\"rdata\":-1,\"x\":{\"rdata\":1.5,\"status\":1},\"status\":0}", &of_word));
    assert_int_equal(of_word.word, UINT32_MAX);
    assert_int_equal(of_word.status, 0);
    assert_true(reads("{\"rdata\":[255,-128,0],\"status\":0}", &of_bytes));
    assert_memory_equal(bytes, "\xff\x80", sizeof bytes);
    assert_true(reads("{\"rdata\":[0],\"status\":1}", &of_bytes));
    assert_int_equal(of_bytes.status, 1);
}

static void nothing_is_made_up(void **state)
{
    static const char *const replies[] = {
        "{\"status\":0}",
        "{\"status\":0,\"rdata\":4294967296}",
        "{\"status\":0,\"rdata\":\"7\"}",
        "{\"status\":0,\"rdata\":[7]}",
        "{\"status\":0,\"rdata\":[1,2,3]}",
        "{\"status\":0,\"rdata\":[1,256]}",
        "{\"status\":0,\"rdata\":[1,1.5,2]}",
        "{\"status\":0,\"rdata\":[[1,2]]}",
        "{\"status\":0,\"rdata\":{\"a\":1,\"b\":2}}",
        "{\"status\":[1]}",
        "{\"x\":{\"status\":1}}",
        "[{\"status\":1}]",
        "{\"status\":1",
    };
    uint8_t bytes[2];

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(replies); index++) {
        assert_false(reads(replies[index], &(struct emulator_reply){.wants_word = true}));
        assert_false(reads(replies[index],
                           &(struct emulator_reply){.bytes = bytes, .byte_count = sizeof bytes}));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_and_bytes_may_be_signed),
        cmocka_unit_test(nothing_is_made_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
