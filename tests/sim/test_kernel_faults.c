/* Kernel plug-ins that break the protocol or hang. */
#include <stdio.h>

#include "core/text.h"
#include "tests/support/kernel_rig.h"
#include "tests/support/process.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(a_kernel_has_its_patience_and_no_more),
        PROCESS_TEST(faults_of_the_protocol_halt_the_cluster),
        PROCESS_TEST(a_kernel_that_is_stuck_alone_has_hung),
        PROCESS_TEST(a_hang_names_the_kernel_of_a_rank_that_is_waited_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
