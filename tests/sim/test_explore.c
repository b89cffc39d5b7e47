/* What exploring finds, how it groups that, and how far it shrinks. */
#include <stdlib.h>
#include <string.h>

#include "net/fault_text.h"
#include "sim/explore/vary.h"
#include "sim/explore/workers.h"
#include "tests/support/jobs.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

enum {
    MOST_GROUPS = 8
};

struct exploration {
    struct scenario scenario;
    struct subject subject;
    struct groups groups;
    struct example examples[MOST_GROUPS];
};

static void forget(struct exploration *exploration)
{
    for (size_t index = 0; index < MOST_GROUPS; index++) {
        example_destroy(&exploration->examples[index]);
    }
    free(exploration->groups.each.items);
    subject_destroy(&exploration->subject);
    scenario_destroy(&exploration->scenario);
    free(exploration);
}

static struct exploration *explore(const char *text, uint32_t variations, uint64_t seeds)
{
    static const atomic_bool never;
    struct exploration *const found = calloc(1, sizeof *found);
    struct workers workers = {.count = 2, .stop = &never};
    struct error error;

    if (!scenario_read(scratch_text("explored.yaml", text), &found->scenario, &error)) {
        fail_msg("%s", error.text);
    }
    assert_true(
        subject_start(&found->subject, &found->scenario, 1, &(struct conditions){0}, variations));
    assert_true(groups_add_baseline(&found->groups, &found->subject.baseline));
    assert_true(workers_search(&workers, &found->subject, 1, seeds, &found->groups));
    assert_int_equal(found->groups.tried, seeds);
    assert_in_range(found->groups.each.count, 0, MOST_GROUPS);
    assert_true(workers_shrink(&workers, &found->subject, &found->groups, found->examples));
    return found;
}

static void assert_none_fails(const char *text, uint32_t variations, uint64_t seeds)
{
    struct exploration *const found = explore(text, variations, seeds);

    if (found->groups.each.count > 0) {
        fail_msg("%s", found->groups.each.items[0].cause.words);
    }
    forget(found);
}

static const struct draft *example_of(const struct exploration *found, enum run_status status,
                                      const char *name)
{
    for (size_t index = 0; index < found->groups.each.count; index++) {
        const struct cause *const cause = &found->groups.each.items[index].cause;

        if (cause->status == status && strcmp(cause->name, name) == 0) {
            assert_true(found->examples[index].is_minimal);
            return &found->examples[index].draft;
        }
    }
    fail_msg("there is no group for %s", name);
    abort();
}

static void assert_size(const struct draft *draft, uint32_t ranks, uint32_t steps, uint32_t delays,
                        uint32_t faults)
{
    assert_int_equal(draft->program.ranks, ranks);
    assert_int_equal(draft->program.run_count, 1);
    assert_int_equal(draft->program.runs[0].job.step_count, steps);
    assert_int_equal(draft->variant.delay_count, delays);
    assert_int_equal(draft->variant.faults.count, faults);
}

static void assert_is_one_lost_ack(struct exploration *found)
{
    const struct draft *const draft = example_of(found, RUN_ERROR, "ack-never-came");

    assert_int_equal(found->groups.each.count, 1);
    assert_size(draft, 2, 1, 0, 1);
    assert_contains(fault_text(&draft->variant.faults.script[0]).text, "drop ack");
    assert_int_equal(draft->variant.faults.chances[FAULT_DROP], 0);
    assert_int_equal(draft->program.runs[0].job.steps[0].call.count, 1);
    assert_int_equal(draft->program.network.fabric.topology.kind, TOPOLOGY_STAR);
    forget(found);
}

#define LONG_PROGRAM                                                                               \
    "cluster: {ranks: 5}\n"                                                                        \
    "runs: [{repeat: 2, calls: [{op: allreduce, count: 200}, {op: bcast, root: 3, count: 3K}]}]\n"

static void chances_and_outages_shrink_to_one_lost_packet(void **state)
{
    (void)state;
    assert_is_one_lost_ack(
        explore("network: {roce: coyote-v1, loss: 2%}\n" LONG_PROGRAM, VARY_TIMING, 20));
    assert_is_one_lost_ack(explore("network: {roce: coyote-v1, topology: fat-tree}\n" LONG_PROGRAM,
                                   1 << VARY_LINK_DOWN, 60));
}

static void the_standard_stack_survives_every_seed(void **state)
{
    (void)state;
    assert_none_fails("network: {topology: leaf-spine}\n" LONG_PROGRAM, VARY_ALL,
                      seeds_to_try(150));
    assert_none_fails("network: {loss: 1%, corrupt: 1%}\n" LONG_PROGRAM, VARY_FAULTS,
                      seeds_to_try(50));
}

static void a_slow_pair_hangs_an_allgather_of_eleven(void **state)
{
    struct exploration *const found =
        explore("cluster: {ranks: 11, enact: notification-queue-overflow}\n"
                "runs: [{calls: [{op: allgather, count: 257}]}]",
                1 << VARY_SLOW_PAIR, 20);
    const struct draft *const draft = example_of(found, RUN_HANG, "notification-queue-overflow");

    (void)state;
    assert_size(draft, 11, 1, 0, 1);
    assert_int_equal(draft->variant.faults.script[0].action, FAULT_DELAY);
    forget(found);
}

static void two_bugs_make_two_groups(void **state)
{
    struct exploration *const found =
        explore("cluster: {ranks: 13, rx_buffers: 2, max_eager_bytes: 4K,\n"
                "          enact: [notification-queue-overflow, rendezvous-advances-sequence]}\n"
                "runs:\n"
                "  - calls: [barrier]\n"
                "  - calls:\n"
                "    - {op: bcast, comm: [0, 2], root: 1, count: 16}\n"
                "    - {op: bcast, comm: 0-2, root: 1, count: 512}\n",
                1 << VARY_LATE, 150);
    const struct draft *const full_queue =
        example_of(found, RUN_HANG, "notification-queue-overflow");
    const struct draft *const early = example_of(found, RUN_HANG, "early-messages-fill-rx-buffers");

    (void)state;
    assert_int_equal(found->groups.each.count, 2);
    assert_size(full_queue, 12, 1, 1, 0);
    assert_int_equal(full_queue->program.enacted, erratum_bit(NOTIFICATION_QUEUE_OVERFLOW));
    assert_size(early, 3, 2, 1, 0);
    assert_int_equal(early->program.enacted, 0);
    forget(found);
}

/* The recv alone would hang too, for want of the same message. */
static void shrinking_keeps_both_halves_of_a_call(void **state)
{
    struct exploration *const found = explore("cluster: {ranks: 4, revision: a0ba7ea, enact: all}\n"
                                              "runs:\n"
                                              "  - calls:\n"
                                              "    - {op: send, ranks: 1, to: 0, count: 8}\n"
                                              "    - {op: recv, ranks: 0, from: 1, count: 8}\n"
                                              "    - {op: alltoall, count: 8}\n"
                                              "    - {op: send, ranks: 3, to: 2, count: 8}\n"
                                              "    - {op: recv, ranks: 2, from: 3, count: 8}\n",
                                              VARY_ALL, 40);
    const struct draft *const draft = &found->examples[0].draft;

    (void)state;
    assert_int_equal(found->groups.each.count, 1);
    assert_true(found->groups.each.items[0].has_baseline);
    assert_int_equal(found->groups.failed, 40);
    assert_size(draft, 2, 3, 0, 0);
    assert_int_equal(draft->program.enacted, erratum_bit(RENDEZVOUS_ADVANCES_SEQUENCE));
    forget(found);
}

static void a_harmless_fault_is_not_blamed_for_another_hang(void **state)
{
    struct exploration *const found = explore("network: {roce: coyote-v1}\n"
                                              "runs:\n"
                                              "  - calls:\n"
                                              "    - {op: sendrecv, count: 8}\n"
                                              "    - {op: recv, ranks: 0, from: 1, count: 8}\n",
                                              1 << VARY_DROP, 40);

    (void)state;
    assert_int_equal(found->groups.each.count, 1);
    assert_int_equal(found->groups.each.items[0].cause.origin, ORIGIN_CARDS);
    forget(found);
}

static void values_that_hold_for_one_timing_are_checked_only_then(void **state)
{
    struct exploration *const found = explore(
        "runs: [{calls: [barrier], expect: {state: [{rank: 0, cycles: 1}]}}]", VARY_ALL, 20);

    (void)state;
    assert_non_null(example_of(found, RUN_OK, "unexpected-value"));
    assert_true(found->groups.each.items[0].has_baseline);
    assert_int_equal(found->groups.failed, 0);
    forget(found);
}

/* An empty program would not hang either. */
static void an_expected_hang_that_does_not_come_keeps_its_program(void **state)
{
    struct exploration *const found =
        explore("cluster: {ranks: 12, enact: notification-queue-overflow}\n"
                "runs: [{calls: [{delay: 1us, ranks: 1}, barrier], expect: {status: hang}}]",
                VARY_TIMING, 30);

    (void)state;
    assert_int_equal(found->groups.each.count, 1);
    assert_in_range(found->groups.failed, 1, 29);
    assert_size(example_of(found, RUN_OK, "unexpected-status"), 12, 2, 1, 0);
    forget(found);
}

static void seeds_vary_only_what_is_asked_for(void **state)
{
    struct exploration *const found =
        explore("network: {faults: [drop data nth=2]}\n" LONG_PROGRAM, VARY_ALL, 0);
    const struct subject *const subject = &found->subject;

    (void)state;
    for (enum variation kind = 0; kind < VARIATION_COUNT; kind++) {
        static const enum fault_action actions[] = {
            [VARY_SLOW_RANK] = FAULT_SLOW_RANK, [VARY_SLOW_PAIR] = FAULT_DELAY,
            [VARY_LINK_DOWN] = FAULT_LINK_DOWN, [VARY_DROP] = FAULT_DROP,
            [VARY_DUPLICATE] = FAULT_DUPLICATE, [VARY_REORDER] = FAULT_REORDER,
            [VARY_DELAY] = FAULT_DELAY,         [VARY_CORRUPT] = FAULT_CORRUPT,
        };
        const struct variant variant =
            vary(&subject->lenient.program, &subject->census, 1U << kind, kind);

        assert_string_equal(fault_text(&variant.faults.script[0]).text, "drop data nth=2");
        assert_int_equal(variant.delay_count > 0, kind <= VARY_PAUSE);
        assert_int_equal(variant.faults.count > 1, kind > VARY_PAUSE);
        for (uint32_t index = 1; index < variant.faults.count; index++) {
            assert_int_equal(variant.faults.script[index].action, actions[kind]);
        }
    }
    forget(found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chances_and_outages_shrink_to_one_lost_packet),
        cmocka_unit_test(the_standard_stack_survives_every_seed),
        cmocka_unit_test(a_slow_pair_hangs_an_allgather_of_eleven),
        cmocka_unit_test(two_bugs_make_two_groups),
        cmocka_unit_test(shrinking_keeps_both_halves_of_a_call),
        cmocka_unit_test(a_harmless_fault_is_not_blamed_for_another_hang),
        cmocka_unit_test(values_that_hold_for_one_timing_are_checked_only_then),
        cmocka_unit_test(an_expected_hang_that_does_not_come_keeps_its_program),
        cmocka_unit_test(seeds_vary_only_what_is_asked_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
