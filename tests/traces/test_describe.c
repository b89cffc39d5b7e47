/* Events in words. */
#include <stdlib.h>
#include <string.h>

#include "core/registers.h"
#include "tests/support/random_events.h"
#include "tests/support/test.h"
#include "traces/describe.h"

static void events_read_as_sentences(void **state)
{
    static const struct {
        struct trace_event event;
        const char *words;
    } cases[] = {
        {{.kind = TRACE_CALL,
          .call = {.number = 3,
                   .operation = OP_SEND,
                   .count = 2048,
                   .comm = 0x40,
                   .root = 1,
                   .tag = TAG_ANY,
                   .buffer_flags = HOST_OP0,
                   .op0 = 0x1000}},
         "call 3: send, count 2,048, to rank 1, any tag, op0 host 0x1000, communicator 0x40"},
        {{.kind = TRACE_CALL,
          .call = {.number = 1, .function = CONFIG_EAGER_LIMIT, .count = 64, .skips_count = 1}},
         "call 1: config, eager limit 64; the count register is not written, and holds 0"},
        {{.kind = TRACE_CALL_END, .call_end = {2, 0, OP_RECV, RETURN_TIMED_OUT, 1}},
         "call 2: recv ends after 1 cycle with 0x800: the call was stuck"},
        {{.kind = TRACE_MOVE,
          .move = {.count = 8,
                   .op0 = TRACE_CARD_MEMORY,
                   .op0_address = 0x20,
                   .op1 = TRACE_PEER,
                   .result = TRACE_PEER_HOST_MEMORY,
                   .result_address = 0x80,
                   .alu = ALU_MAX_INT32,
                   .source = 2,
                   .target = 4}},
         "8 elements, the max of card 0x20 and rank 2, to rank 4's host 0x80"},
        {{.kind = TRACE_RX_FILL, .rx_fill = {1, RX_RESERVED, 7, 32, 0, 63}},
         "rx buffer 1 is reserved: 32 bytes from rank 0, tag 7, sequence number 63"},
        {{.kind = TRACE_STALL, .data = "hang\n  in \x1b[2J\xff\n", .data_bytes = 16},
         "hang | in \\x1b[2J\\xff"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        assert_string_equal(trace_describe(&cases[index].event).text, cases[index].words);
    }
}

static void any_event_gives_printable_words(void **state)
{
    struct random_events events = random_events_from(1, 4);

    (void)state;
    while (events.latest.id < 20000) {
        const struct description line = trace_describe(random_event(&events));

        assert_true(line.text[0] != '\0');
        for (const char *next = line.text; *next; next++) {
            assert_in_range(*next, ' ', '~');
        }
    }
}

static void a_long_text_is_cut_in_a_line_but_not_on_its_own(void **state)
{
    uint8_t text[3000];

    (void)state;
    for (size_t index = 0; index < sizeof text; index++) {
        text[index] = index % 2 ? '\n' : 0;
    }
    const struct description line = trace_describe(
        &(struct trace_event){.kind = TRACE_STALL, .data = text, .data_bytes = sizeof text});
    char *const whole = trace_harmless_text(text, sizeof text);

    assert_contains(line.text, "\\x00 | \\x00...");
    assert_int_equal(strlen(whole), sizeof text / 2 * strlen("\\x00\n"));
    free(whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_read_as_sentences),
        cmocka_unit_test(any_event_gives_printable_words),
        cmocka_unit_test(a_long_text_is_cut_in_a_line_but_not_on_its_own),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
