/* What events do to the state, and that snapshots lead to the same state as the events do. */
#include "tests/support/random_events.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "traces/state_at.h"

enum {
    RANKS = 40,
    EVENTS = 350000, /* enough for two snapshots, each of several blocks */
};

#define APPLY(state, event_kind, ...)                                                              \
    trace_state_apply(state, &(struct trace_event){.id = 9, .kind = event_kind, __VA_ARGS__})

static struct trace_state *new_state(uint32_t ranks, uint32_t exchange_bytes)
{
    return trace_state_create(&(struct trace_header){ranks, exchange_bytes, 4000, ""});
}

static void a_reset_keeps_what_reprogramming_clears(void **unused)
{
    struct trace_state *const state = new_state(2, REAL_EXCHANGE_BYTES);
    const struct rank_state *const rank = &state->ranks[0];

    (void)unused;
    APPLY(state, TRACE_PROGRAM, .program = {4});
    APPLY(state, TRACE_WRITE_WORD, .word = {REG_CONFIGURED, 1});
    APPLY(state, TRACE_SEQUENCE,
          .sequence = {.offset = rank_entry(64, 1) + RANK_INBOUND, .value = 7});
    APPLY(state, TRACE_RX_FILL, .rx_fill = {1, RX_RESERVED, 5, 32, 1, 6});
    APPLY(state, TRACE_RX_STATUS, .rx_status = {1, RX_ENQUEUED});
    APPLY(state, TRACE_CALL, .call = {.controller = 2, .count_register = 512});
    assert_int_equal(rank->controllers[2].call_id, 9);
    APPLY(state, TRACE_CALL_END, .call_end = {.controller = 2, .return_code = 4, .cycles = 99});
    APPLY(state, TRACE_RESET, .limits = {.eager_bytes = 64});
    const struct rx_buffer_state buffer = rank_state_rx_buffer(rank, 1);

    assert_true(buffer.status == RX_ENQUEUED && buffer.tag == 5 && buffer.length == 32 &&
                buffer.source == 1 && buffer.sequence == 6);
    assert_int_equal(rank_state_member(rank, 64, 1).inbound, 7);
    assert_int_equal(rank_state_member(&state->ranks[1], 64, 1).inbound, 0);
    assert_int_equal(rank_state_word(rank, REG_CONFIGURED), 0);
    assert_int_equal(rank_state_word(rank, REG_RETURN_CODE), 4);
    assert_int_equal(rank_state_word(rank, REG_CYCLES), 99);
    assert_int_equal(rank->controllers[2].call_id, 0);
    assert_int_equal(rank->controllers[2].count_register, 512);
    assert_true(rank->has_limits && rank->limits.eager_bytes == 64);

    APPLY(state, TRACE_REPROGRAM, .rank = 0);
    assert_int_equal(rank_state_member(rank, 64, 1).inbound, 0);
    assert_int_equal(rank->controllers[2].count_register, 0);
    assert_false(rank->has_limits);
    assert_int_equal(rank->run, 4);
    trace_state_destroy(state);
}

static void communicators_are_the_world_and_those_of_this_run(void **unused)
{
    struct trace_state *const state = new_state(2, REAL_EXCHANGE_BYTES);
    struct communicator_list list;

    (void)unused;
    APPLY(state, TRACE_WRITE_WORD, .word = {REG_RX_BUFFER_COUNT, 2});
    APPLY(state, TRACE_WRITE_WORD, .word = {0x40, 2});
    APPLY(state, TRACE_WRITE_WORD, .word = {0x400, 1});
    APPLY(state, TRACE_WRITE_WORD, .word = {0x1FC0, 1000});
    APPLY(state, TRACE_CALL, .call = {.operation = OP_COPY, .comm = 0x400});
    APPLY(state, TRACE_CALL, .call = {.operation = OP_SEND, .comm = 0x1FC0});
    APPLY(state, TRACE_CALL, .call = {.operation = OP_BCAST, .comm = 0x40});
    trace_state_communicators(state, 0, &list);
    assert_int_equal(list.count, 2);
    assert_true(list.each[0].offset == 0x40 && list.each[0].members == 2);
    assert_true(list.each[1].size == 1000 && list.each[1].members == 2);

    APPLY(state, TRACE_PROGRAM, .program = {2});
    trace_state_communicators(state, 0, &list);
    assert_int_equal(list.count, 1);
    trace_state_destroy(state);
}

static void a_large_world_lies_above_the_fixed_words(void **unused)
{
    struct trace_state *const state = new_state(400, 3 * REAL_EXCHANGE_BYTES);
    struct communicator_list list;

    (void)unused;
    APPLY(state, TRACE_WRITE_WORD, .word = {REG_RX_BUFFER_COUNT, 2});
    APPLY(state, TRACE_WRITE_WORD, .word = {0x40, 4});
    APPLY(state, TRACE_WRITE_WORD, .word = {REAL_EXCHANGE_BYTES, 400});
    trace_state_communicators(state, 0, &list);
    assert_int_equal(list.count, 1);
    assert_int_equal(list.each[0].members, 400);
    trace_state_destroy(state);
}

static void assert_same_rank(const struct rank_state *a, const struct rank_state *b)
{
    for (uint32_t offset = 0; offset < a->exchange.bytes; offset += 4) {
        assert_int_equal(rank_state_word(a, offset), rank_state_word(b, offset));
    }
    assert_int_equal(a->run, b->run);
    assert_int_equal(a->has_limits, b->has_limits);
    assert_memory_equal(&a->limits, &b->limits, sizeof a->limits);
    assert_memory_equal(a->controllers, b->controllers, sizeof a->controllers);
    assert_int_equal(a->named_count, b->named_count);
    assert_memory_equal(a->named, b->named, a->named_count * sizeof a->named[0]);
}

struct point {
    picoseconds time;
    uint64_t run;
    uint32_t rank;
};

static struct trace_state *state_from_the_start(uint64_t count, struct point point)
{
    struct random_events events = random_events_from(1, RANKS);
    struct trace_state *const state = trace_state_create(&events.header);
    bool has_stopped[RANKS] = {false};

    while (events.latest.id < count && random_event(&events)->time <= point.time) {
        const struct trace_event *const event = &events.latest;

        if (event->kind == TRACE_PROGRAM && event->program.run > point.run) {
            has_stopped[event->rank] = true;
        }
        if (event->rank != NO_RANK && !has_stopped[event->rank]) {
            trace_state_apply(state, event);
        }
    }
    return state;
}

static void assert_same_as_from_the_start(const char *path, struct point point)
{
    struct error error;
    struct trace_reader *const reader = trace_reader_open(path, &error);
    struct trace_state *const quick = trace_state_create(trace_reader_header(reader));

    quick->only_rank = point.rank;
    trace_state_at(reader, point.time, point.run, quick);
    trace_reader_skip_rest(reader);
    struct trace_state *const slow =
        state_from_the_start(trace_reader_extent(reader).events, point);

    for (uint32_t rank = 0; rank < RANKS; rank++) {
        if (trace_state_keeps(quick, rank)) {
            assert_same_rank(&quick->ranks[rank], &slow->ranks[rank]);
        } else {
            assert_null(quick->ranks[rank].exchange.words);
        }
    }
    trace_state_destroy(quick);
    trace_state_destroy(slow);
    trace_reader_close(reader);
}

static struct trace_extent skipped(const char *path, picoseconds time)
{
    struct error error;
    struct trace_reader *const reader = trace_reader_open(path, &error);

    trace_reader_skip(reader, time, UINT64_MAX, NULL);
    const struct trace_extent extent = trace_reader_extent(reader);

    trace_reader_close(reader);
    return extent;
}

static void snapshots_give_the_state_that_the_events_give(void **unused)
{
    const char *const path =
        write_random_trace("long", random_events_from(1, RANKS), EVENTS, EVENTS);
    const struct trace_extent second = skipped(path, NEVER);
    const struct point points[] = {
        {NEVER, UINT64_MAX, NO_RANK},
        {NEVER, UINT64_MAX, 7},
        {second.time, UINT64_MAX, NO_RANK},
        {second.time - 1, UINT64_MAX, NO_RANK},
        {0, UINT64_MAX, NO_RANK},
        {NEVER, 1, NO_RANK},
        {NEVER, 2, NO_RANK},
        {NEVER, 3, 0},
    };

    (void)unused;
    assert_in_range(skipped(path, second.time - 1).events, 1, second.events - 1);
    for (size_t index = 0; index < ARRAY_LENGTH(points); index++) {
        assert_same_as_from_the_start(path, points[index]);
    }
}

static void a_snapshot_that_breaks_off_does_no_harm(void **unused)
{
    size_t length = 0;
    uint8_t *const bytes = (uint8_t *)scratch_read(
        write_random_trace("long", random_events_from(1, RANKS), EVENTS / 2, EVENTS), &length);
    const struct point end = {NEVER, UINT64_MAX, NO_RANK};
    size_t offset = TRACE_PREAMBLE_BYTES;
    struct block_head head = {0};
    uint64_t chain = 0;

    (void)unused;
    while (head.type != BLOCK_SNAPSHOT_PART) {
        assert_true(offset < length);
        block_head_get(bytes + offset, &head, &chain);
        offset += BLOCK_HEAD_BYTES + head.body_bytes;
    }
    assert_same_as_from_the_start(scratch_bytes("cut", bytes, offset + 1), end);
    bytes[offset + BLOCK_HEAD_BYTES] ^= 1;
    assert_same_as_from_the_start(scratch_bytes("damaged", bytes, length), end);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reset_keeps_what_reprogramming_clears),
        cmocka_unit_test(communicators_are_the_world_and_those_of_this_run),
        cmocka_unit_test(a_large_world_lies_above_the_fixed_words),
        cmocka_unit_test(snapshots_give_the_state_that_the_events_give),
        cmocka_unit_test(a_snapshot_that_breaks_off_does_no_harm),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
