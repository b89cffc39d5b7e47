#include <string.h>

#include "core/random.h"
#include "core/runtime.h"
#include "core/util.h"
#include "tests/support/test.h"

enum {
    MOST_BYTES = 8 * PAYLOAD_BLOCK_BYTES
};

static void extend_both(struct runtime *runtime, struct random *random, struct payload *payload,
                        uint8_t *twin)
{
    const uint32_t bytes = 1 + random_below(random, PAYLOAD_BLOCK_BYTES);
    uint8_t *const end = twin + payload->bytes;

    if (random_below(random, 4) == 0) {
        memset(end, 0, bytes);
        payload_extend_blank(&runtime->payloads, payload, bytes);
        return;
    }
    for (uint32_t index = 0; index < bytes; index++) {
        end[index] = (uint8_t)random_next(random);
    }
    memcpy(payload_extend(&runtime->payloads, payload, bytes), end, bytes);
}

static void rotate_both(struct runtime *runtime, uint32_t bytes, struct payload *payload,
                        uint8_t *twin)
{
    uint8_t front[MOST_BYTES];

    memcpy(front, twin, bytes);
    memmove(twin, twin + bytes, payload->bytes - bytes);
    memcpy(twin + payload->bytes - bytes, front, bytes);
    payload_append(payload, payload_take(&runtime->payloads, payload, bytes));
}

static void behaves_like_an_array(void **state)
{
    struct runtime runtime;
    struct random random = random_from(1);
    struct payload payload = {0};
    uint8_t twin[MOST_BYTES];
    uint8_t read[MOST_BYTES];

    (void)state;
    assert_true(runtime_init(&runtime));
    for (uint32_t step = 0; step < 5000; step++) {
        const uint32_t part = random_below(&random, (uint32_t)payload.bytes + 1);

        if (payload.bytes + PAYLOAD_BLOCK_BYTES > MOST_BYTES) {
            payload_truncate(&runtime.payloads, &payload, part);
            assert_int_equal(payload.bytes, part);
        } else if (random_below(&random, 2)) {
            extend_both(&runtime, &random, &payload, twin);
        } else {
            rotate_both(&runtime, part, &payload, twin);
        }
        payload_read(&payload, read, payload.bytes);
        assert_memory_equal(read, twin, payload.bytes);
    }
    payload_clear(&runtime.payloads, &payload);
    assert_int_equal(runtime.payloads.slices.in_use, 0);
    assert_int_equal(runtime.payloads.small_blocks.in_use, 0);
    assert_int_equal(runtime.payloads.large_blocks.in_use, 0);
    runtime_destroy(&runtime);
}

static void cutting_copies_nothing(void **state)
{
    struct runtime runtime;
    struct payload payload = {0};

    (void)state;
    assert_true(runtime_init(&runtime));
    const uint8_t *const data = payload_extend(&runtime.payloads, &payload, 1000);
    const struct payload front = payload_take(&runtime.payloads, &payload, 300);

    assert_ptr_equal(front.first->data, data);
    assert_ptr_equal(payload.first->data, data + 300);
    assert_int_equal(runtime.payloads.large_blocks.in_use, 1);
    runtime_destroy(&runtime);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(behaves_like_an_array),
        cmocka_unit_test(cutting_copies_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
