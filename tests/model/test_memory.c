#include <stdlib.h>
#include <string.h>

#include "core/random.h"
#include "core/util.h"
#include "model/memory.h"
#include "model/message.h"
#include "tests/support/test.h"

static void only_written_pages_cost_memory(void **state)
{
    const uint64_t far = UINT64_C(0x7FE622C00000) - 2;
    bool out_of_memory = false;
    struct pool pages;
    struct memory memory = {.pages = &pages};
    uint8_t read[8];

    (void)state;
    assert_true(block_pool_init(&pages, MEMORY_PAGE_BYTES, &out_of_memory));
    assert_true(memory_allocate(&memory, far, 4 * GIB));
    memory_read(&memory, far + GIB, read, sizeof read);
    assert_memory_equal(read, (uint8_t[8]){0}, sizeof read);
    assert_int_equal(pages.in_use, 0);

    assert_true(memory_write(&memory, far, (const uint8_t *)"abcd", 4));
    memory_read(&memory, far - 2, read, sizeof read);
    assert_memory_equal(read, "\0\0abcd\0\0", sizeof read);
    assert_int_equal(pages.in_use, 2);
    assert_int_equal(memory.written_bytes, 2 * 64);

    for (uint64_t index = 0; index < 1000; index++) {
        assert_true(memory_write(&memory, index * GIB, (const uint8_t *)&index, sizeof index));
    }
    for (uint64_t index = 0; index < 1000; index++) {
        memory_read(&memory, index * GIB, read, sizeof read);
        assert_memory_equal(read, &index, sizeof read);
    }
    memory_clear(&memory);
    assert_int_equal(pages.in_use, 0);
    pool_destroy(&pages);
}

static void ranges_cannot_wrap_or_pass_the_end(void **state)
{
    struct memory memory = {0};

    (void)state;
    assert_false(memory_allocate(&memory, UINT64_MAX, 2));
    assert_false(memory_allocate(&memory, MEMORY_ADDRESS_LIMIT - 1, 2));
    assert_true(memory_allocate(&memory, 100, 28));
    assert_true(memory_contains(&memory, 0, 128));
    assert_false(memory_contains(&memory, 1, 128));
    assert_false(memory_contains(&memory, 64, UINT64_MAX - 10));
    memory_clear(&memory);
}

static void a_header_has_accls_layout(void **state)
{
    const struct header header = {
        .count = 0x04030201,
        .tag = 0x08070605,
        .source = 9,
        .sequence = 10,
        .stream = 11,
        .session = 0x0D0C,
        .type = MESSAGE_DONE,
        .host = true,
        .address = UINT64_C(0x1716151413121110),
    };
    const uint8_t expected[HEADER_BYTES] =
        "\x01\x02\x03\x04\x05\x06\x07\x08\x09\0\0\0\x0A\0\0\0"
        "\x0B\0\0\0\x0C\x0D\x03\x01\x10\x11\x12\x13\x14\x15\x16\x17";
    uint8_t bytes[HEADER_BYTES];

    (void)state;
    header_encode(&header, bytes);
    assert_memory_equal(bytes, expected, HEADER_BYTES);
    const struct header decoded = header_decode(bytes);

    memset(bytes, 0xFF, sizeof bytes);
    header_encode(&decoded, bytes);
    assert_memory_equal(bytes, expected, HEADER_BYTES);
}

/* Against a plain array of flags. */
static void buffers_are_known_to_the_byte(void **state)
{
    enum {
        SPACE = 64
    };
    struct random random = random_from(1);
    struct ranges ranges = {0};
    bool is_in[SPACE + 1] = {false};

    (void)state;
    for (int turn = 0; turn < 2000; turn++) {
        const uint32_t start = random_below(&random, SPACE);
        const struct range range = {start, min32(start + random_below(&random, 12), SPACE)};
        const bool adds = random_below(&random, 2);
        uint64_t run = 0;

        assert_true(adds ? ranges_add(&ranges, range) : ranges_remove(&ranges, range));
        memset(is_in + range.start, adds, range.end - range.start);
        for (uint32_t address = SPACE + 1; address-- > 0;) {
            run = is_in[address] ? run + 1 : 0;
            assert_int_equal(ranges_run(&ranges, address), run);
        }
    }
    free(ranges.list.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_are_known_to_the_byte),
        cmocka_unit_test(only_written_pages_cost_memory),
        cmocka_unit_test(ranges_cannot_wrap_or_pass_the_end),
        cmocka_unit_test(a_header_has_accls_layout),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
