/* What resetting a card, or failing its calls, does to its kernel plug-in. */
#include "sim/access.h"
#include "tests/support/kernel_rig.h"
#include "tests/support/process.h"

static void leave_data_behind(struct rank *rank)
{
    tell_puppet(rank, ECHO, (struct kernel_beat){{0}});
    tell_puppet(rank, REFUSE_BEAT, (struct kernel_beat){{0}});
}

static void expect_beats_taken(struct rank *rank)
{
    tell_puppet(rank, DESCRIBE, (struct kernel_beat){{0}});
    const struct puppet_description description = pull_description(rank);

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
        PROCESS_TEST(only_reprogramming_resets_a_kernel),
        PROCESS_TEST(a_soft_reset_ends_a_kernels_call),
        PROCESS_TEST(failing_a_cards_calls_holds_the_kernels_next_until_a_host_calls),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
