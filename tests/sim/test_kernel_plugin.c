/* Kernel plug-ins beside in-process hosts. */
#include <string.h>

#include "core/text.h"
#include "host/internal.h"
#include "sim/access.h"
#include "sim/engines.h"
#include "sim/kernel/kernels.h"
#include "sim/recording.h"
#include "tests/support/engines.h"
#include "tests/support/plugins.h"
#include "tests/support/process.h"
#include "tests/support/puppet.h"
#include "tests/support/scratch.h"
#include "tests/support/traced.h"

enum {
    PATIENCE = 2000
};

/* What the puppet sends back for DESCRIBE and higher ids. */
struct description {
    uint32_t dest;
    uint32_t last;
    uint64_t keep;
    uint32_t taken;
    uint32_t rank;
    uint32_t ranks;
    uint32_t comm;
    uint32_t arith;
};

static const struct cclo_settings settings = {.max_eager_bytes = 32 * KIB};

/* The cluster of the current test, whose every step is traced. */
static struct {
    struct ranks ranks;
    struct engines *engines;
    struct cluster *cluster;
    struct trace_writer *trace;
} rig;

static void open_rig_on(const char *engine, const char *plugin, uint32_t ranks)
{
    const struct engine_choices choices = {
        .engines = (const char *[]){engine, NULL},
        .plugins = (const char *[]){plugin_path(plugin), NULL},
        .patience = PATIENCE,
    };
    struct cluster_config config = cluster_default_config(ranks);
    struct error error;

    rig.engines = engines_must_open(&choices, ranks);
    config.engines = rig.engines;
    config.card.kernel_loopback = true; /* which a kernel turns off */
    struct testbed *const testbed = testbed_create(&config, false);

    rig.cluster = testbed->cluster;
    rig.trace = recording_start(rig.cluster, scratch_path("rig.trace"), HOSTS_LOCAL, &error);
    ranks_open_on(&rig.ranks, testbed, settings);
}

static void open_puppets(uint32_t ranks)
{
    open_rig_on("model", "puppet_kernel", ranks);
}

/* However the kernels have behaved, the trace replays without them. */
static void close_rig(void)
{
    struct error error;

    access_give_verdict(rig.cluster, rig.ranks.testbed->hang ? TRACE_STATUS_HANG : TRACE_STATUS_OK);
    rig.cluster->runtime.tracer = NULL;
    assert_true(trace_writer_close(rig.trace, &error));
    ranks_close(&rig.ranks);
    engines_must_close(rig.engines);
    cclosim_expecting(0, "replay %s", scratch_path("rig.trace"));
}

static enum cclo_status run_to_end(void (*program)(struct rank *rank))
{
    ranks_run(&rig.ranks, program);
    return testbed_check_kernels(rig.ranks.testbed);
}

static void assert_runs_clean(void (*program)(struct rank *rank))
{
    const struct testbed *const testbed = rig.ranks.testbed;

    if (run_to_end(program) != CCLO_OK) {
        fail_msg("%s", testbed->hang ? testbed->hang : rig.cluster->runtime.halt_cause.text);
    }
    if (testbed->findings.total > 0) {
        fail_msg("%s", finding_describe(testbed->findings.kept.items).text);
    }
}

static void assert_tally(uint32_t rank, const char *expected)
{
    const struct kernel_tally tally = kernels_take_tally(rig.cluster->kernels, rank);

    assert_string_equal(kernel_tally_describe(&tally).text, expected);
}

static void assert_has_found(const char *part)
{
    const struct findings *const findings = &rig.ranks.testbed->findings;

    assert_true(findings->kept.count > 0);
    assert_contains(findings->kept.items[findings->kept.count - 1].what.text, part);
}

static struct description pull_description(struct rank *rank)
{
    const struct kernel_beat beat = pull_beat(rank);
    struct description description;

    memcpy(&description, beat.words, sizeof description);
    return description;
}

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
    const struct description first = pull_description(rank);
    const struct description second = pull_description(rank);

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

static struct cclo_buffer *received;

static void start_recv_by_kernel(struct rank *rank)
{
    if (rank->number == 1) {
        struct kernel_beat recv = request_for(rank, OP_RECV, 50, 0);

        received = ramp(rank, 50, 0);
        put_address(recv.words + 13, received);
        tell_puppet(rank, CALL, recv);
    }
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
        assert_ok(rank, cclo_send(rank->world, ramp(rank, 50, 77), 50, 1, 7, NULL));
    }
}

static void a_kernels_call_waits_through_a_host_barrier_and_under_other_timing(void **state)
{
    (void)state;
    open_puppets(2);
    assert_int_equal(ranks_run(&rig.ranks, start_recv_by_kernel), CCLO_OK);
    assert_runs_clean(send_beside_three_nops);
    assert_ramp(received, 50, 77, 1);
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

static void echo_after_delay(struct rank *rank)
{
    struct cclo_buffer *const result = ramp(rank, LANES, 0);

    tell_puppet(rank, ECHO_LATE, (struct kernel_beat){{*(const uint32_t *)rank->argument}});
    cclo_copy(rank->cclo, stream_of(rank->cclo), result, LANES, NULL);
}

static void a_kernel_has_its_patience_and_no_more(void **state)
{
    (void)state;
    open_puppets(1);
    rig.ranks.argument = &(uint32_t){PATIENCE - 20};
    assert_runs_clean(echo_after_delay);
    rig.ranks.argument = &(uint32_t){PATIENCE + 20};
    assert_int_equal(run_to_end(echo_after_delay), CCLO_HANG);
    assert_contains(rig.ranks.testbed->hang, "rank 0 waits in copy for data on its kernel stream");
    assert_contains(rig.ranks.testbed->hang, "kernel puppet_kernel.so on rank 0 has stood still");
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

static void order_nop(struct rank *rank)
{
    if (rank->number == 1) {
        tell_puppet(rank, *(const enum order *)rank->argument, (struct kernel_beat){{OP_NOP}});
    }
}

static void faults_of_the_protocol_halt_the_cluster(void **state)
{
    static const struct {
        enum order order;
        const char *cause;
    } faults[] = {
        {FLOOD_CARELESSLY, "port s_axis_krnl: tdata changed while tvalid waited"},
        {CALL_CARELESSLY, "port s_axis_call_req: tvalid fell before tready came"},
        {CALL_DEAFLY, "port s_axis_call_req: tdata changed while tvalid waited"},
        {ECHO_DEAFLY, "port s_axis_krnl: tvalid fell before tready came"},
        {ECHO_WHEN_READY, "port s_axis_krnl: tvalid fell with tready"},
        {CALL_SHORT, "port s_axis_call_req: tlast came with word 12 of a call, which has 15"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(faults); index++) {
        open_puppets(2);
        rig.ranks.argument = &faults[index].order;
        assert_int_equal(run_to_end(order_nop), CCLO_HALTED);
        const char *const cause = rig.cluster->runtime.halt_cause.text;
        char start[80];

        snprintf(start, sizeof start, "kernel puppet_kernel.so on rank 1, cycle %s,",
                 grouped(cluster_cycle(rig.cluster)).text);
        assert_contains(cause, start);
        assert_contains(cause, faults[index].cause);
        close_rig();
    }
}

static void a_kernel_that_is_stuck_alone_has_hung(void **state)
{
    static const struct {
        enum order order;
        const char *explanation;
    } hangs[] = {
        {REFUSE_BEAT, "it does not take the 1 beat on m_axis_krnl"},
        {CALL_AND_FORGET, "it does not take the acknowledge of its nop"},
        {CALL_HALF, "it has sent 7 of the 15 words of a call"},
        {FLOOD, "1 beat in, 16,384 out\n    it has more for s_axis_krnl"},
        {CALL_FOREVER, "it seems to make calls without end"},
    };

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(hangs); index++) {
        open_puppets(2);
        rig.ranks.argument = &hangs[index].order;
        assert_int_equal(run_to_end(order_nop), CCLO_HANG);
        assert_contains(rig.ranks.testbed->hang, "kernel puppet_kernel.so on rank 1");
        assert_contains(rig.ranks.testbed->hang, hangs[index].explanation);
        assert_lacks(rig.ranks.testbed->hang, "on rank 0");
        close_rig();
    }
}

static void await_silent_kernel(struct rank *rank)
{
    if (rank->number == 0) {
        cclo_recv(rank->world, ramp(rank, 1, 0), 1, 1, 0, NULL);
    }
}

static void a_hang_names_the_kernel_of_a_rank_that_is_waited_for(void **state)
{
    (void)state;
    open_puppets(3);
    assert_int_equal(run_to_end(await_silent_kernel), CCLO_HANG);
    assert_contains(rig.ranks.testbed->hang, "kernel puppet_kernel.so on rank 1");
    assert_lacks(rig.ranks.testbed->hang, "on rank 2");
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

static void reopen(struct rank *rank)
{
    cclo_close(rank->cclo);
    assert_ok(rank, cclo_open_device(&rank->host->device, &settings, &rank->cclo));
    rank->world = cclo_world(rank->cclo);
}

static void leave_data_behind(struct rank *rank)
{
    tell_puppet(rank, ECHO, (struct kernel_beat){{0}});
    tell_puppet(rank, REFUSE_BEAT, (struct kernel_beat){{0}});
}

static void expect_beats_taken(struct rank *rank)
{
    tell_puppet(rank, DESCRIBE, (struct kernel_beat){{0}});
    const struct description description = pull_description(rank);

    assert_int_equal(description.dest, DESCRIBE);
    assert_int_equal(description.taken, *(const uint32_t *)rank->argument);
}

static void only_reprogramming_resets_a_kernel(void **state)
{
    (void)state;
    open_puppets(1);
    ranks_run(&rig.ranks, leave_data_behind);
    ranks_run(&rig.ranks, reopen);
    assert_has_found("a soft reset drops 1 beat that kernel puppet_kernel.so has not taken");
    rig.ranks.argument = &(uint32_t){1};
    assert_int_equal(run_to_end(expect_beats_taken), CCLO_OK);

    access_reprogram(rig.cluster, 0);
    ranks_run(&rig.ranks, reopen);
    rig.ranks.argument = &(uint32_t){0};
    assert_int_equal(run_to_end(expect_beats_taken), CCLO_OK);
    close_rig();
}

static void a_soft_reset_ends_a_kernels_call(void **state)
{
    (void)state;
    open_puppets(2);
    ranks_run(&rig.ranks, start_recv_by_kernel);
    ranks_run(&rig.ranks, reopen);
    assert_has_found("a soft reset ends the recv of kernel puppet_kernel.so");

    /* It has sent back the acknowledge, which waited until the card was set up again. */
    assert_tally(1, "1 call, 1 beat in, 1 out");
    assert_int_equal(rig.cluster->cards[1]->ports.kernel.input.data.bytes, BEAT_BYTES);
    close_rig();
}

static void recv_forever_by_kernel(struct rank *rank)
{
    if (rank->number == 1) {
        tell_puppet(rank, CALL_FOREVER, request_for(rank, OP_RECV, 1, 0));
    }
}

static void make_nop(struct rank *rank)
{
    assert_ok(rank, cclo_nop(rank->cclo, NULL));
}

/* Otherwise a card could never be reprogrammed under a kernel that calls again at once. */
static void failing_a_cards_calls_holds_the_kernels_next_until_a_host_calls(void **state)
{
    (void)state;
    open_puppets(2);
    const struct controllers *const controllers = &rig.cluster->cards[1]->controllers;

    ranks_run(&rig.ranks, recv_forever_by_kernel);
    assert_true(controllers_are_busy(controllers));
    host_drop_abandoned_calls(&rig.ranks.testbed->hosts[1]);
    assert_false(controllers_are_busy(controllers));
    ranks_run(&rig.ranks, make_nop);
    assert_true(controllers_are_busy(controllers));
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
        PROCESS_TEST(a_kernel_has_its_patience_and_no_more),
        PROCESS_TEST(an_idle_kernel_costs_neither_events_nor_time),
        PROCESS_TEST(faults_of_the_protocol_halt_the_cluster),
        PROCESS_TEST(a_kernel_that_is_stuck_alone_has_hung),
        PROCESS_TEST(a_hang_names_the_kernel_of_a_rank_that_is_waited_for),
        PROCESS_TEST(a_kernel_that_was_pushed_back_goes_on_when_there_is_room),
        PROCESS_TEST(only_reprogramming_resets_a_kernel),
        PROCESS_TEST(a_soft_reset_ends_a_kernels_call),
        PROCESS_TEST(failing_a_cards_calls_holds_the_kernels_next_until_a_host_calls),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
