/* The table of errata: its predicates and its names. */
#include <string.h>

#include "core/random.h"
#include "model/errata/errata.h"
#include "tests/support/test.h"

enum {
    BOTH = HOST_OP0 | HOST_RESULT,
    MOST_RANKS = 8,
};

/* Counts of elements. */
enum {
    EAGER = 64,   /* fits an rx buffer */
    LARGE = 2048, /* goes by rendezvous */
    VAST = 9000,  /* is above 32 KiB */
};

static const uint16_t on_card[MOST_RANKS] = {0};
static const uint16_t in_host[MOST_RANKS] = {BOTH, BOTH, BOTH, BOTH, BOTH, BOTH, BOTH, BOTH};
static const uint16_t first_in_host[MOST_RANKS] = {BOTH};
static const uint16_t second_in_host[MOST_RANKS] = {0, BOTH};
static const uint16_t first_source_in_host[MOST_RANKS] = {HOST_OP0};
static const uint16_t second_source_in_host[MOST_RANKS] = {0, HOST_OP0};

/* Elements of 4 bytes, 256 to an rx buffer, and the tuning words of ACCL's driver. */
static struct call_facts call(enum operation operation, uint32_t ranks, uint32_t root,
                              uint32_t count)
{
    return (struct call_facts){
        .operation = operation,
        .ranks = ranks,
        .root = root,
        .count = count,
        .element_bytes = 4,
        .wire_bytes = 4,
        .rx_buffers = 4,
        .rx_buffer_bytes = 1024,
        .max_eager_bytes = 4096,
        .max_segment_bytes = 1024,
        .spare_bytes = MIB,
        .gather_fan_in = 2,
        .gather_fan_in_above_bytes = 32 * KIB,
        .bcast_flat_ranks = 3,
        .reduce_flat_ranks = 4,
        .reduce_flat_bytes = 32 * KIB,
    };
}

static struct call_facts placed(const uint16_t *host_flags, struct call_facts facts)
{
    facts.host_flags = host_flags;
    return facts;
}

static struct call_facts cut_at(uint32_t max_segment_bytes, struct call_facts facts)
{
    facts.max_segment_bytes = max_segment_bytes;
    return facts;
}

static struct call_facts with_rx_bytes(uint32_t rx_buffer_bytes, struct call_facts facts)
{
    facts.rx_buffer_bytes = rx_buffer_bytes;
    return facts;
}

static struct call_facts with_fan_in(uint32_t gather_fan_in, struct call_facts facts)
{
    facts.gather_fan_in = gather_fan_in;
    return facts;
}

static struct call_facts compressed(struct call_facts facts)
{
    facts.is_compressed = true;
    facts.wire_bytes = 2;
    return facts;
}

static struct call_facts streamed(uint32_t stream_flags, struct call_facts facts)
{
    facts.stream_flags = stream_flags;
    return facts;
}

static struct call_facts sent_by(uint32_t sender, struct call_facts facts)
{
    facts.sender = sender;
    return facts;
}

static struct call_facts after(const struct call_facts *overlapped, struct call_facts facts)
{
    facts.overlapped = overlapped;
    return facts;
}

/* Every erratum is in a0ba7ea. */
static bool meets(enum erratum erratum, struct call_facts facts)
{
    return errata_has(errata_predict(&facts, REVISION_A0BA7EA), erratum);
}

/* A call that meets the erratum, and a near miss. A macro, so that a failure names its line. */
#define ASSERT_BORDER(erratum, meeting, missing)                                                   \
    (assert_true(meets(erratum, meeting)), assert_false(meets(erratum, missing)))

static void one_rank_has_its_own_faults(void **state)
{
    (void)state;
    ASSERT_BORDER(EAGER_SEND_TO_SELF, call(OP_SEND, 1, 0, 1024), call(OP_SEND, 1, 0, 1025));
    ASSERT_BORDER(EAGER_SEND_TO_SELF, sent_by(2, call(OP_SEND, 4, 2, 1)), call(OP_SEND, 4, 2, 1));
    ASSERT_BORDER(PARKED_CALL_STARVES_NEW_CALLS, call(OP_SEND, 1, 0, 1025),
                  call(OP_SEND, 1, 0, 1024));
    ASSERT_BORDER(ALLGATHER_SENDS_TO_SELF, call(OP_ALLGATHER, 1, 0, 1),
                  call(OP_ALLGATHER, 2, 0, 1));
    ASSERT_BORDER(ONE_RANK_DROPS_HOST_FLAGS, placed(in_host, call(OP_ALLTOALL, 1, 0, 1)),
                  placed(on_card, call(OP_ALLTOALL, 1, 0, 1)));
    ASSERT_BORDER(ALLTOALL_COMPRESSED, compressed(call(OP_ALLTOALL, 2, 0, 1)),
                  compressed(call(OP_ALLTOALL, 1, 0, 1)));
}

static void eager_calls_are_cut_badly(void **state)
{
    (void)state;
    ASSERT_BORDER(EAGER_BCAST_REPEATS_SEGMENT, call(OP_BCAST, 3, 2, 257),
                  call(OP_BCAST, 3, 2, 256));
    ASSERT_BORDER(MOVES_OUTRUN_STATUSES, call(OP_SCATTER, 66, 0, EAGER),
                  call(OP_SCATTER, 65, 0, EAGER));
    ASSERT_BORDER(MOVES_OUTRUN_STATUSES, call(OP_GATHER, 54, 0, EAGER),
                  call(OP_GATHER, 53, 0, EAGER));
    ASSERT_BORDER(MOVES_OUTRUN_STATUSES, call(OP_GATHER, 52, 0, 512), call(OP_GATHER, 51, 0, 512));
    assert_false(meets(MOVES_OUTRUN_STATUSES, call(OP_GATHER, 99, 0, LARGE)));
    ASSERT_BORDER(ALLREDUCE_EMPTY_SEGMENT, call(OP_ALLREDUCE, 257, 0, 257),
                  call(OP_ALLREDUCE, 256, 0, 256));
    ASSERT_BORDER(ALLREDUCE_EMPTY_TAIL, call(OP_ALLREDUCE, 4, 0, 256 + 9),
                  call(OP_ALLREDUCE, 4, 0, 256 + 10));
    ASSERT_BORDER(ALLREDUCE_EMPTY_TAIL, call(OP_ALLREDUCE, 3, 0, 256),
                  call(OP_ALLREDUCE, 3, 0, 255));
    ASSERT_BORDER(EAGER_OVERRUNS_RX_BUFFER, cut_at(2048, call(OP_SCATTER, 2, 0, 257)),
                  call(OP_SCATTER, 2, 0, 257));
    ASSERT_BORDER(EAGER_OVERRUNS_RX_BUFFER, cut_at(2048, call(OP_REDUCE, 3, 0, 257)),
                  cut_at(2048, call(OP_REDUCE, 2, 0, 257)));
    ASSERT_BORDER(RECEIVE_NEEDS_TOO_MANY_BUFFERS, cut_at(64, call(OP_GATHER, 2, 0, 65)),
                  cut_at(64, call(OP_GATHER, 2, 0, 64)));
    ASSERT_BORDER(RECEIVE_NEEDS_TOO_MANY_BUFFERS, compressed(call(OP_REDUCE, 2, 0, 1025)),
                  compressed(call(OP_SCATTER, 2, 0, 1025)));
    ASSERT_BORDER(RAGGED_SEGMENT, cut_at(100, call(OP_SEND, 2, 1, 26)),
                  cut_at(100, call(OP_SEND, 2, 1, 25)));
    ASSERT_BORDER(RAGGED_SEGMENT, with_rx_bytes(192, compressed(call(OP_REDUCE, 2, 0, 49))),
                  with_rx_bytes(192, call(OP_REDUCE, 2, 0, 49)));
}

static void streams_change_the_protocol_and_the_cuts(void **state)
{
    const struct call_facts ragged = cut_at(100, call(OP_SEND, 2, 1, LARGE));
    const struct call_facts bcast = call(OP_BCAST, 3, 2, LARGE);

    (void)state;
    ASSERT_BORDER(RAGGED_SEGMENT, streamed(STREAM_OP0, ragged), ragged);
    ASSERT_BORDER(RAGGED_SEGMENT, streamed(STREAM_OP0, ragged), streamed(STREAM_RESULT, ragged));
    ASSERT_BORDER(EAGER_SEND_TO_SELF, streamed(STREAM_OP0, call(OP_SEND, 1, 0, 1)),
                  streamed(STREAM_RESULT, call(OP_SEND, 1, 0, 1)));
    ASSERT_BORDER(EAGER_BCAST_REPEATS_SEGMENT, streamed(STREAM_RESULT, bcast),
                  streamed(STREAM_OP0, bcast));
    ASSERT_BORDER(ALLTOALL_COMPRESSED, streamed(STREAM_OP0, call(OP_ALLTOALL, 2, 0, 1)),
                  call(OP_ALLTOALL, 2, 0, 1));
}

static void host_flags_go_astray(void **state)
{
    const struct call_facts flat_bcast = call(OP_BCAST, 3, 0, LARGE);
    const struct call_facts tree_bcast = call(OP_BCAST, 4, 0, LARGE);
    const struct call_facts gather = call(OP_GATHER, 2, 0, LARGE);
    const struct call_facts allgather = call(OP_ALLGATHER, 2, 0, LARGE);
    const struct call_facts reduce = call(OP_REDUCE, 2, 0, LARGE);
    const struct call_facts reduce_scatter = call(OP_REDUCE_SCATTER, 2, 0, LARGE);

    (void)state;
    ASSERT_BORDER(TREE_BCAST_SWAPS_HOST_FLAGS, placed(first_in_host, tree_bcast),
                  placed(first_in_host, flat_bcast));
    ASSERT_BORDER(WRITE_KEEPS_HOST_FLAG, placed(second_in_host, flat_bcast),
                  placed(second_in_host, call(OP_BCAST, 2, 0, LARGE)));
    ASSERT_BORDER(WRITE_KEEPS_HOST_FLAG, placed(second_in_host, gather),
                  placed(first_in_host, gather));
    ASSERT_BORDER(WRITE_KEEPS_HOST_FLAG, placed(first_in_host, allgather),
                  placed(in_host, allgather));
    ASSERT_BORDER(ALLGATHER_KEEPS_SOURCE_FLAG, placed(second_source_in_host, allgather),
                  placed(second_in_host, allgather));
    ASSERT_BORDER(REDUCE_SCATTER_WRONG_SOURCE_FLAG, placed(first_source_in_host, reduce_scatter),
                  placed(second_source_in_host, reduce_scatter));
    ASSERT_BORDER(FLAT_REDUCE_WRITES_HOST_SPARE, placed(second_in_host, reduce),
                  placed(first_in_host, reduce));
    ASSERT_BORDER(HOST_FLAGS_BECOME_STREAM_FLAGS, placed(in_host, reduce_scatter),
                  placed(in_host, reduce));
}

static void a_gather_asks_the_wrong_ranks(void **state)
{
    (void)state;
    ASSERT_BORDER(GATHER_ASKS_ROOT, call(OP_GATHER, 5, 3, LARGE), call(OP_GATHER, 5, 4, LARGE));
    ASSERT_BORDER(GATHER_ASKS_ROOT, call(OP_GATHER, 5, 1, VAST), call(OP_GATHER, 5, 2, VAST));
    ASSERT_BORDER(GATHER_ASKS_ROOT, with_fan_in(3, call(OP_GATHER, 5, 2, VAST)),
                  with_fan_in(1, call(OP_GATHER, 5, 1, VAST)));
    ASSERT_BORDER(GATHER_ASKS_PAST_LAST_RANK, call(OP_GATHER, 5, 3, VAST),
                  with_fan_in(1, call(OP_GATHER, 5, 3, VAST)));
    ASSERT_BORDER(GATHER_ASKS_PAST_LAST_RANK, call(OP_GATHER, 2, 0, VAST),
                  call(OP_GATHER, 3, 1, VAST));
}

static void reductions_misuse_the_spares(void **state)
{
    const uint32_t half_spare = MIB / 2 / 4;
    const struct call_facts tree = call(OP_REDUCE, 5, 2, VAST);

    (void)state;
    ASSERT_BORDER(SPARE_OVERRUN, call(OP_REDUCE, 3, 1, half_spare),
                  call(OP_REDUCE, 3, 2, half_spare));
    ASSERT_BORDER(SPARE_OVERRUN, call(OP_REDUCE_SCATTER, 8, 0, half_spare / 4 + 1),
                  call(OP_REDUCE_SCATTER, 8, 0, half_spare / 4));
    ASSERT_BORDER(TREE_REDUCE_READS_HOST, placed(first_in_host, tree),
                  placed(second_in_host, tree));
    ASSERT_BORDER(TREE_REDUCE_READS_HOST, call(OP_REDUCE, 6, 2, VAST), tree);
    ASSERT_BORDER(TREE_REDUCE_FLAGS_ON_SPARES, placed(first_source_in_host, tree),
                  placed(on_card, tree));
    ASSERT_BORDER(TREE_REDUCE_DROPS_RESULT, call(OP_ALLREDUCE, 8, 0, VAST),
                  call(OP_ALLREDUCE, 4, 0, VAST));
    ASSERT_BORDER(TREE_REDUCE_SPARE_RACE, call(OP_REDUCE, 5, 0, 8193), call(OP_REDUCE, 5, 0, 8192));
    ASSERT_BORDER(REDUCE_SCATTER_OVERWRITES_SOURCE, call(OP_REDUCE_SCATTER, 2, 0, 1025),
                  call(OP_REDUCE_SCATTER, 2, 0, 1024));
}

static void only_some_trees_send_a_stale_sum(void **state)
{
    (void)state;
    for (uint32_t ranks = 5; ranks <= 33; ranks++) {
        assert_int_equal(meets(TREE_REDUCE_STALE_SUM, call(OP_REDUCE, ranks, 0, VAST)),
                         ranks == 10 || (ranks >= 18 && ranks <= 20) || ranks == 26);
    }
}

static void notifications_and_numbers_go_wrong(void **state)
{
    (void)state;
    ASSERT_BORDER(NOTIFICATION_QUEUE_OVERFLOW, call(OP_BARRIER, 12, 0, 0),
                  call(OP_BARRIER, 11, 0, 0));
    ASSERT_BORDER(NOTIFICATION_QUEUE_OVERFLOW, call(OP_ALLGATHER, 11, 0, LARGE),
                  call(OP_ALLGATHER, 10, 0, LARGE));
    ASSERT_BORDER(RENDEZVOUS_ADVANCES_SEQUENCE, call(OP_ALLTOALL, 2, 0, 1),
                  call(OP_BARRIER, 2, 0, 0));
    ASSERT_BORDER(PENDING_QUEUE_EXTRA_WORDS, call(OP_ALLREDUCE, 3, 0, LARGE),
                  call(OP_ALLREDUCE, 2, 0, LARGE));
}

static void the_next_call_can_give_the_address(void **state)
{
    const struct call_facts flat_bcast = call(OP_BCAST, 3, 0, LARGE);
    const struct call_facts tree_bcast = call(OP_BCAST, 4, 0, LARGE);
    const struct call_facts scatter = call(OP_SCATTER, 4, 0, LARGE);

    (void)state;
    ASSERT_BORDER(ANY_ADDRESS_FROM_NEXT_CALL, after(&flat_bcast, flat_bcast),
                  after(&tree_bcast, tree_bcast));
    ASSERT_BORDER(ANY_ADDRESS_FROM_NEXT_CALL, after(&scatter, call(OP_BARRIER, 4, 0, 0)),
                  after(&scatter, call(OP_SCATTER, 4, 0, EAGER)));
    ASSERT_BORDER(ANY_ADDRESS_FROM_NEXT_CALL, after(&scatter, scatter), scatter);
}

static void the_next_call_can_fill_the_rx_buffers(void **state)
{
    const enum erratum fills = EARLY_MESSAGES_FILL_RX_BUFFERS;
    const struct call_facts send = call(OP_SEND, 5, 2, EAGER);
    const struct call_facts recv = streamed(STREAM_RESULT, call(OP_RECV, 5, 2, EAGER));
    const struct call_facts barrier = call(OP_BARRIER, 5, 0, 0);
    const struct call_facts small_barrier = call(OP_BARRIER, 4, 0, 0);
    const struct call_facts four_messages = call(OP_BCAST, 5, 1, 769);
    const struct call_facts ring = call(OP_ALLGATHER, 5, 0, EAGER);

    (void)state;
    ASSERT_BORDER(fills, after(&send, four_messages), after(&send, call(OP_BCAST, 5, 1, 768)));
    ASSERT_BORDER(fills, after(&recv, four_messages), four_messages);
    ASSERT_BORDER(fills, after(&send, sent_by(1, call(OP_SEND, 5, 2, 769))),
                  after(&send, sent_by(1, call(OP_SEND, 5, 3, 769))));
    ASSERT_BORDER(fills, after(&send, call(OP_GATHER, 5, 2, EAGER)),
                  after(&send, call(OP_GATHER, 5, 3, EAGER)));
    ASSERT_BORDER(fills, after(&barrier, ring),
                  after(&small_barrier, call(OP_ALLGATHER, 4, 0, EAGER)));

    /* The messages of one sender stay in order. */
    ASSERT_BORDER(fills, after(&ring, four_messages), after(&four_messages, four_messages));
    ASSERT_BORDER(fills, after(&four_messages, ring), after(&ring, ring));
}

static void the_driver_and_the_reset_have_faults(void **state)
{
    struct call_facts recv = call(OP_RECV, 2, 1, LARGE);
    struct call_facts config = {.operation = OP_CONFIG, .function = CONFIG_EAGER_LIMIT};

    (void)state;
    assert_int_equal(errata_predict(&recv, REVISION_A0BA7EA), 0);
    recv.has_lost_notification = true;
    ASSERT_BORDER(SOFT_RESET_KEEPS_PENDING_COUNT, recv, compressed(recv));

    assert_int_equal(errata_predict(&config, REVISION_MAIN), 0);
    config.has_stale_count = true;
    assert_int_equal(errata_predict(&config, REVISION_MAIN), erratum_bit(CONFIG_COUNT_NOT_WRITTEN));
    config.function = CONFIG_ENABLE_PACKETS;
    config.return_code = RETURN_EAGER_LIMIT;
    assert_int_equal(errata_predict(&config, REVISION_MAIN), erratum_bit(RETURN_CODE_IGNORED));
}

static void main_lacks_the_faults_that_were_fixed(void **state)
{
    const struct call_facts allreduce = placed(in_host, call(OP_ALLREDUCE, 2, 0, LARGE));

    (void)state;
    assert_int_equal(errata_predict(&allreduce, REVISION_MAIN), 0);
    assert_int_equal(errata_predict(&allreduce, REVISION_A0BA7EA),
                     erratum_bit(FLAT_REDUCE_WRITES_HOST_SPARE) |
                         erratum_bit(HOST_FLAGS_BECOME_STREAM_FLAGS) |
                         erratum_bit(RENDEZVOUS_ADVANCES_SEQUENCE));
}

static uint32_t odd_value(struct random *random)
{
    static const uint32_t values[] = {0, 1, 2, 3, 5, 8, 100, 1024, 1U << 31, UINT32_MAX};

    return values[random_below(random, ARRAY_LENGTH(values))];
}

static struct call_facts odd_call(struct random *random)
{
    struct call_facts facts = {.operation = random_below(random, OP_ALLTOALL + 2)};
    uint32_t *const numbers[] = {
        &facts.ranks,           &facts.root,
        &facts.sender,          &facts.count,
        &facts.element_bytes,   &facts.wire_bytes,
        &facts.stream_flags,    &facts.rx_buffers,
        &facts.rx_buffer_bytes, &facts.max_eager_bytes,
        &facts.spare_bytes,     &facts.max_segment_bytes,
        &facts.gather_fan_in,   &facts.reduce_flat_ranks,
    };

    for (size_t index = 0; index < ARRAY_LENGTH(numbers); index++) {
        *numbers[index] = odd_value(random);
    }
    facts.host_flags = facts.ranks <= MOST_RANKS ? second_in_host : NULL;
    return facts;
}

/* A program can write anything to the registers. */
static void with_any_values_fewer_facts_predict_no_more(void **state)
{
    struct random random = random_from(1);

    (void)state;
    for (int trial = 0; trial < 100000; trial++) {
        const struct call_facts first = odd_call(&random);
        struct call_facts facts = after(&first, odd_call(&random));
        const errata_set predicted = errata_predict(&facts, REVISION_A0BA7EA);

        facts.host_flags = NULL;
        assert_int_equal(errata_predict(&facts, REVISION_A0BA7EA) & ~predicted, 0);
        facts.count = 0;
        assert_true(facts.operation == OP_BARRIER || errata_predict(&facts, REVISION_A0BA7EA) == 0);
    }
}

static void names_are_read(void **state)
{
    struct error error;
    errata_set set = 0;

    (void)state;
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        assert_true(errata_parse(errata[erratum].name, &set, &error));
        assert_int_equal(set, erratum_bit(erratum));
    }
    assert_true(errata_parse("spare-overrun,ragged-segment", &set, &error));
    assert_int_equal(set, erratum_bit(SPARE_OVERRUN) | erratum_bit(RAGGED_SEGMENT));
    assert_true(errata_parse("none", &set, &error));
    assert_int_equal(set, 0);
    assert_false(errata_parse("spare-overrun,raged-segment,x", &set, &error));
    assert_contains(error.text, "'raged-segment'; the nearest is ragged-segment");
    assert_false(errata_parse("spare-overrun,", &set, &error));
    assert_contains(error.text, "is missing");
}

static void only_some_can_be_enacted(void **state)
{
    struct error error;
    errata_set set = 0;

    (void)state;
    assert_true(errata_parse_enacted("all", REVISION_A0BA7EA, &set, &error));
    assert_int_equal(__builtin_popcountll(set), 8);
    assert_true(errata_parse_enacted("all", REVISION_MAIN, &set, &error));
    assert_int_equal(__builtin_popcountll(set), 5);
    assert_true(errata_parse_enacted("rendezvous-advances-sequence", REVISION_MAIN, &set, &error));
    assert_int_equal(set, erratum_bit(RENDEZVOUS_ADVANCES_SEQUENCE));
    assert_false(errata_parse_enacted("spare-overrun", REVISION_MAIN, &set, &error));
    assert_contains(error.text, "spare-overrun is only predicted");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_rank_has_its_own_faults),
        cmocka_unit_test(eager_calls_are_cut_badly),
        cmocka_unit_test(streams_change_the_protocol_and_the_cuts),
        cmocka_unit_test(host_flags_go_astray),
        cmocka_unit_test(a_gather_asks_the_wrong_ranks),
        cmocka_unit_test(reductions_misuse_the_spares),
        cmocka_unit_test(only_some_trees_send_a_stale_sum),
        cmocka_unit_test(notifications_and_numbers_go_wrong),
        cmocka_unit_test(the_next_call_can_give_the_address),
        cmocka_unit_test(the_next_call_can_fill_the_rx_buffers),
        cmocka_unit_test(the_driver_and_the_reset_have_faults),
        cmocka_unit_test(main_lacks_the_faults_that_were_fixed),
        cmocka_unit_test(with_any_values_fewer_facts_predict_no_more),
        cmocka_unit_test(names_are_read),
        cmocka_unit_test(only_some_can_be_enacted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
