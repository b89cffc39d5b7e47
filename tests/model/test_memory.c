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

enum {
    SHARED_PAGES = 6,
    SHARED_BYTES = SHARED_PAGES * MEMORY_PAGE_BYTES,
};

/* A memory, and what it should hold. */
struct sharing {
    struct payload_pools pools;
    struct memory memory;
    struct random random;
    uint8_t expected[SHARED_BYTES];
};

static uint32_t any_page(struct sharing *sharing)
{
    return random_below(&sharing->random, SHARED_PAGES) * MEMORY_PAGE_BYTES;
}

static void scribble(struct sharing *sharing)
{
    const uint32_t address = random_below(&sharing->random, SHARED_BYTES - sizeof(uint64_t));
    const uint64_t value = random_below(&sharing->random, 2) ? random_next(&sharing->random) : 0;

    memcpy(sharing->expected + address, &value, sizeof value);
    assert_true(memory_write(&sharing->memory, address, value ? (const uint8_t *)&value : NULL,
                             sizeof value));
}

static void deliver(struct sharing *sharing, uint32_t address, struct payload part,
                    const uint8_t *sent)
{
    memcpy(sharing->expected + address, sent, part.bytes);
    assert_true(part.bytes == 0 || memory_write_slice(&sharing->memory, address, part.first));
    payload_clear(&sharing->pools, &part);
}

/* In one part or two, with writes to any page while it is on its way. */
static void move_a_page(struct sharing *sharing)
{
    const uint32_t from = any_page(sharing);
    const uint32_t to = any_page(sharing);
    const uint32_t cut = random_below(&sharing->random, 2) * random_below(&sharing->random, 4096);
    struct payload payload = {0};
    uint8_t sent[MEMORY_PAGE_BYTES];

    memcpy(sent, sharing->expected + from, sizeof sent);
    payload_extend_with(&sharing->pools, &payload,
                        memory_lend_page(&sharing->memory, from, sizeof sent), sizeof sent);
    scribble(sharing);
    deliver(sharing, to, payload_take(&sharing->pools, &payload, cut), sent);
    scribble(sharing);
    deliver(sharing, to + cut, payload, sent + cut);
}

static void shared_pages_act_like_copies(void **state)
{
    struct sharing sharing = {.memory.pages = &sharing.pools.large_blocks,
                              .random = random_from(1)};
    bool out_of_memory = false;
    size_t fewest_blocks = SIZE_MAX;
    uint8_t found[SHARED_BYTES];

    (void)state;
    assert_true(payload_pools_init(&sharing.pools, &out_of_memory));
    assert_true(memory_write(&sharing.memory, 0, sharing.expected, 64));
    assert_null(memory_lend_page(&sharing.memory, 0, MEMORY_PAGE_BYTES));
    assert_true(memory_write(&sharing.memory, 0, sharing.expected, SHARED_BYTES));
    for (uint32_t round = 0; round < 2000; round++) {
        move_a_page(&sharing);
        assert_true(memory_read(&sharing.memory, 0, found, sizeof found));
        assert_memory_equal(found, sharing.expected, sizeof found);
        fewest_blocks = min64(fewest_blocks, sharing.pools.large_blocks.in_use);
    }
    assert_true(fewest_blocks < SHARED_PAGES);
    memory_clear(&sharing.memory);
    assert_int_equal(sharing.pools.large_blocks.in_use, 0);
    payload_pools_destroy(&sharing.pools);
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
        cmocka_unit_test(shared_pages_act_like_copies),
        cmocka_unit_test(ranges_cannot_wrap_or_pass_the_end),
        cmocka_unit_test(a_header_has_accls_layout),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
