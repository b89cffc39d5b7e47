/* Kernel plug-ins that move data and make calls, beside in-process hosts. */
#include <string.h>

#include "host/internal.h"
#include "tests/support/kernel_rig.h"
#include "tests/support/plugins.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/traced.h"

static void relay_twice_round(struct rank *rank)
{
    const uint32_t hops = 7;

    if (rank->number == 0) {
        assert_ok(rank, cclo_stream_put(rank->world, ramp(rank, LONG_COUNT, 5), LONG_COUNT, 0, hops,
                                        NULL));
    } else if (rank->number == hops % 3) {
        /* A call that waited for the stream would keep the kernel's own from the card. */
        host_sleep(rank->host, 1000000 * PS_PER_NS);
        assert_ramp(pull_stream(rank, LONG_COUNT), LONG_COUNT, 5 + (int32_t)hops + 1, 1);
    }
}

static void relay_on(const char *engine)
{
    open_rig_on(engine, "relay", 3);
    for (uint32_t rank = 0; rank < 3; rank++) {
        assert_tally(rank, "1 call, 1 beat in, 1 out");
    }
    assert_runs_clean(relay_twice_round);
    close_rig();
}

static void the_example_relays_data_round_the_ring(void **state)
{
    (void)state;
    relay_on("model");
}

static void a_kernel_works_beside_rtl_in_lockstep(void **state)
{
    (void)state;
    require_rtl_engine();
    relay_on("lockstep");
}

static void echo_from_next_rank(struct rank *rank)
{
    assert_ok(rank, cclo_stream_put(rank->world, ramp(rank, LONG_COUNT, 9000 * (int)rank->number),
                                    LONG_COUNT, 1 - rank->number, ECHO, NULL));
    assert_ramp(pull_stream(rank, LONG_COUNT), LONG_COUNT, 9000 * (1 - (int)rank->number), 1);
}

static void data_survives_stalls_and_is_traced_in_bursts(void **state)
{
    (void)state;
    open_puppets(2);
    assert_runs_clean(echo_from_next_rank);
    assert_tally(0, "0 calls, 188 beats in, 188 out");
    close_rig();
    const char *line = process_stdout(
        cclosim_expecting(0, "show %s --kind stream-in --rank 0", scratch_path("rig.trace")));
    uint32_t bursts = 0;

    for (; (line = strstr(line, "stream-in")); line++) {
        bursts++;
    }
    assert_in_range(bursts, 3, 20);
}

static void look_at_sidebands(struct rank *rank)
{
    const uint32_t ids[] = {DESCRIBE, MAX_STREAM_ID};

    /* Rank 0 puts to itself and to rank 1. */
    for (uint32_t peer = 0; rank->number == 0 && peer < 2; peer++) {
        assert_ok(rank, cclo_stream_put(rank->world, ramp(rank, 19, 0), 19, peer, ids[peer], NULL));
    }
    const struct puppet_description first = pull_description(rank);
    const struct puppet_description second = pull_description(rank);

    assert_int_equal(first.dest, ids[rank->number]);
    assert_int_equal(first.last, 0);
    assert_int_equal(first.keep, UINT64_MAX);
    assert_int_equal(second.dest, ids[rank->number]);
    assert_int_equal(second.last, 1);
    assert_int_equal(second.keep, 0xfff);
    assert_int_equal(second.rank, rank->number);
    assert_int_equal(second.ranks, 2);
    assert_int_equal(second.comm, rank->world->offset);
    assert_int_equal(second.arith, rank->cclo->arith_offsets[CCLO_FLOAT32]);
    assert_int_equal(second.arith + 72, rank->cclo->arith_offsets[CCLO_INT32]);
}

static void a_kernel_sees_stream_ids_ends_and_arguments(void **state)
{
    (void)state;
    open_puppets(2);
    assert_runs_clean(look_at_sidebands);
    close_rig();
}

static void combine_and_allreduce_by_kernel(struct rank *rank)
{
    struct cclo_buffer *const sum = ramp(rank, 100, 0);
    struct cclo_buffer *const total = ramp(rank, 100, 0);
    struct kernel_beat combine = request_for(rank, OP_COMBINE, 100, 0);
    struct kernel_beat allreduce = request_for(rank, OP_ALLREDUCE, 100, 0);

    put_address(combine.words + 9, ramp(rank, 100, 1000));
    put_address(combine.words + 11, ramp(rank, 100, (int32_t)rank->number));
    put_address(combine.words + 13, sum);
    put_address(allreduce.words + 9, sum);
    put_address(allreduce.words + 13, total);
    tell_puppet(rank, CALL, combine);
    tell_puppet(rank, CALL_WITHOUT_LAST, allreduce);
    host_sleep(rank->host, 100000 * PS_PER_NS);
    assert_int_equal(pull_beat(rank).words[0], 0);
    assert_int_equal(pull_beat(rank).words[0], 0);
    assert_ramp(total, 100, 2001, 4);
}

static void every_word_of_a_call_reaches_the_card(void **state)
{
    (void)state;
    open_puppets(2);
    assert_runs_clean(combine_and_allreduce_by_kernel);
    assert_tally(1, "2 calls, 2 beats in, 2 out");
    close_rig();
}

static void send_beside_three_nops(struct rank *rank)
{
    struct cclo_request *requests[3];

    for (size_t index = 0; index < ARRAY_LENGTH(requests); index++) {
        assert_ok(rank, cclo_nop(rank->cclo, &(struct cclo_options){.request = &requests[index]}));
    }
    for (size_t index = 0; index < ARRAY_LENGTH(requests); index++) {
        assert_ok(rank, cclo_wait(requests[index]));
    }
    if (rank->number == 0) {
        assert_ok(rank, cclo_send(rank->world, ramp(rank, KERNEL_RECV_COUNT, 77), KERNEL_RECV_COUNT,
                                  1, 7, NULL));
    }
}

static void a_kernels_call_waits_through_a_host_barrier_and_under_other_timing(void **state)
{
    (void)state;
    open_puppets(2);
    assert_int_equal(ranks_run(&rig.ranks, start_recv_by_kernel), CCLO_OK);
    assert_runs_clean(send_beside_three_nops);
    assert_ramp(rig.received, KERNEL_RECV_COUNT, 77, 1);
    close_rig();
    cclosim_expecting(0, "replay %s --set switch_delay_ps=9000000", scratch_path("rig.trace"));
}

static void call_wrongly(struct rank *rank)
{
    tell_puppet(rank, CALL, (struct kernel_beat){{99}});
    host_sleep(rank->host, 10000 * PS_PER_NS);
    const struct kernel_beat acknowledge = pull_beat(rank);

    assert_int_equal(acknowledge.words[0], RETURN_NOT_IMPLEMENTED);
    assert_int_equal(acknowledge.words[1], 0); /* tlast */
}

static void a_failed_call_is_acknowledged_with_its_code_and_reported(void **state)
{
    (void)state;
    open_puppets(1);
    assert_int_equal(run_to_end(call_wrongly), CCLO_OK);
    assert_has_found("kernel puppet_kernel.so: an unknown operation returned 0x4000");
    assert_tally(0, "1 call (1 failed), 1 beat in, 1 out");
    close_rig();
}

static void pause_for_a_second(struct rank *rank)
{
    host_sleep(rank->host, 1000000000 * PS_PER_NS);
}

static void an_idle_kernel_costs_neither_events_nor_time(void **state)
{
    (void)state;
    open_rig_on("model", "relay", 2);
    const struct scheduler *const scheduler = &rig.cluster->runtime.scheduler;
    const uint64_t events = scheduler->events;

    assert_true(events < PATIENCE);
    assert_runs_clean(pause_for_a_second);
    assert_in_range(scheduler->events - events, 1, 10);
    close_rig();
}

static void drain_flood(struct rank *rank)
{
    const uint32_t count = MIB / 2;
    struct cclo_buffer *result = NULL;
    uint32_t last_beat[LANES];

    tell_puppet(rank, FLOOD, (struct kernel_beat){{42}});
    host_sleep(rank->host, 1000000 * PS_PER_NS);
    assert_ok(rank, cclo_buffer_create(rank->cclo, CCLO_INT32, count, CCLO_CARD_MEMORY, &result));
    assert_ok(rank, cclo_copy(rank->cclo, stream_of(rank->cclo), result, count, NULL));
    assert_ok(rank, cclo_buffer_read(result, count - LANES, last_beat, LANES));
    assert_int_equal(last_beat[0], 42);
}

static void a_kernel_that_was_pushed_back_goes_on_when_there_is_room(void **state)
{
    (void)state;
    open_puppets(1);
    assert_int_equal(ranks_run(&rig.ranks, drain_flood), CCLO_OK);
    assert_tally(0, "0 calls, 1 beat in, 49,152 out");
    close_rig();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(the_example_relays_data_round_the_ring),
        PROCESS_TEST(a_kernel_works_beside_rtl_in_lockstep),
        PROCESS_TEST(data_survives_stalls_and_is_traced_in_bursts),
        PROCESS_TEST(a_kernel_sees_stream_ids_ends_and_arguments),
        PROCESS_TEST(every_word_of_a_call_reaches_the_card),
        PROCESS_TEST(a_kernels_call_waits_through_a_host_barrier_and_under_other_timing),
        PROCESS_TEST(a_failed_call_is_acknowledged_with_its_code_and_reported),
        PROCESS_TEST(an_idle_kernel_costs_neither_events_nor_time),
        PROCESS_TEST(a_kernel_that_was_pushed_back_goes_on_when_there_is_room),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
