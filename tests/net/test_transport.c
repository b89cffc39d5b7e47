/* The reliable connection, rule by rule, under both stacks. Node 1 sends to node 0. */
#include <string.h>

#include "tests/support/fabric_rig.h"
#include "tests/support/test.h"

#define MTU              UINT64_C(4096)
#define STANDARD_TIMEOUT UINT64_C(67108864000)

static struct fabric_config config_with(enum roce_profile profile, const char *fault)
{
    struct fabric_config config = rig_config();

    config.nic.profile = profile;
    config.nic.first_psn = PSN_MASK - 2;
    if (fault) {
        script_fault(&config, fault);
    }
    return config;
}

static struct queue_pair_counters transfer(struct fabric_rig *rig, struct fabric_config config,
                                           enum verb verb, uint64_t packets)
{
    rig_start(rig, &config, 2);
    rig_send(rig, 1, 0, verb, packets * MTU);
    rig_run(rig);
    return rig_pair(rig, 1, 0);
}

static void send_to_stalled_receiver(struct fabric_rig *rig, const struct fabric_config *config,
                                     uint64_t packets)
{
    rig_start(rig, config, 2);
    rig->nodes[0].is_stalled = true;
    rig_send(rig, 1, 0, VERB_SEND, packets * MTU);
    rig_run(rig);
}

static void assert_trouble(const struct fabric_rig *rig, enum trouble_kind kind, const char *words)
{
    struct error description = {""};

    assert_int_equal(fabric_trouble(rig->fabric, &description), kind);
    assert_contains(description.text, words);
}

static void a_write_is_cut_at_the_mtu_and_its_numbers_wrap(void **state)
{
    struct fabric_config config = config_with(ROCE_STANDARD, NULL);
    struct fabric_rig rig;

    (void)state;
    config.nic.mtu = 1024;
    config.nic.first_psn = PSN_MASK;
    rig_start(&rig, &config, 2);
    rig_send(&rig, 1, 0, VERB_WRITE, 2500);
    rig_run(&rig);
    rig_assert_delivered(&rig, 1, 2500);
    for (uint32_t index = 0; index < 3; index++) {
        const struct arrival *const arrival = &rig.arrivals[index];

        assert_int_equal(arrival->psn, index == 0 ? PSN_MASK : index - 1);
        assert_int_equal(arrival->fragment.first, index == 0);
        assert_int_equal(arrival->fragment.last, index == 2);
        assert_int_equal(arrival->fragment.address, RIG_WRITE_ADDRESS + 1024 * index);
        assert_int_equal(arrival->fragment.payload.bytes, index == 2 ? 452 : 1024);
    }
    rig_stop(&rig);
}

static void a_stalled_receiver_closes_the_window_and_no_timer_runs(void **state)
{
    const struct fabric_config config = config_with(ROCE_COYOTE_V1, NULL);
    struct fabric_rig rig;

    (void)state;
    send_to_stalled_receiver(&rig, &config, 30);
    assert_int_equal(fabric_counts(rig.fabric).data, 16);
    assert_int_equal(nic_room(rig.nodes[1].nic), 0);
    assert_true(rig.runtime.scheduler.now < 10 * PS_PER_US);

    rig_run_until(&rig, 1000 * PS_PER_MS);
    rig_unstall(&rig, 0);
    rig_run(&rig);
    rig_assert_delivered(&rig, 1, 30 * MTU);
    assert_int_equal(fabric_counts(rig.fabric).resent, 0);
    rig_stop(&rig);
}

static void a_gap_draws_one_nak_and_the_sender_goes_back(void **state)
{
    (void)state;
    for (enum roce_profile profile = ROCE_STANDARD; profile <= ROCE_COYOTE_V1; profile++) {
        struct fabric_rig rig;
        const struct queue_pair_counters pair =
            transfer(&rig, config_with(profile, "drop data nth=3"), VERB_SEND, 8);

        rig_assert_delivered(&rig, 1, 8 * MTU);
        assert_int_equal(pair.naks, 1);
        assert_int_equal(pair.resends, 6);
        assert_int_equal(pair.timeouts, 0);
        assert_int_equal(fabric_port_counters(rig.fabric, port_of_card(1)).drops, 1);
        rig_stop(&rig);
    }
}

static void a_lost_last_packet_waits_for_the_timer(void **state)
{
    const picoseconds timeouts[] = {STANDARD_TIMEOUT, 625 * PS_PER_US};

    (void)state;
    for (enum roce_profile profile = ROCE_STANDARD; profile <= ROCE_COYOTE_V1; profile++) {
        struct fabric_rig rig;
        const struct queue_pair_counters pair =
            transfer(&rig, config_with(profile, "drop data nth=1"), VERB_SEND, 1);

        rig_assert_delivered(&rig, 1, MTU);
        assert_int_equal(pair.timeouts, 1);
        assert_int_equal(rig.arrivals[0].time, timeouts[profile] + 2118480);
        rig_stop(&rig);
    }
}

static void a_later_ack_covers_a_lost_one(void **state)
{
    struct fabric_rig rig;

    (void)state;
    transfer(&rig, config_with(ROCE_COYOTE_V1, "drop ack from=0 nth=1-7"), VERB_SEND, 8);
    rig_assert_delivered(&rig, 1, 8 * MTU);
    assert_int_equal(fabric_counts(rig.fabric).dropped, 7);
    assert_int_equal(fabric_counts(rig.fabric).resent, 0);
    rig_stop(&rig);
}

static void take_one_and_stall(struct fabric_rig *rig, uint32_t node)
{
    struct fragment fragment;

    nic_take(rig->nodes[node].nic, &fragment);
    payload_clear(&rig->runtime.payloads, &fragment.payload);
}

static void a_lost_ack_is_made_up_for_while_later_packets_are_held(void **state)
{
    const struct fabric_config config = config_with(ROCE_STANDARD, "drop ack nth=1");
    struct fabric_rig rig;

    (void)state;
    send_to_stalled_receiver(&rig, &config, 30);
    take_one_and_stall(&rig, 0);
    rig_run(&rig);
    assert_int_equal(rig_pair(&rig, 1, 0).timeouts, 1);
    assert_int_equal(rig_pair(&rig, 1, 0).delivered_bytes, 17 * MTU);
    assert_trouble(&rig, TROUBLE_NONE, "");
    rig_stop(&rig);
}

static void a_loss_that_was_mended_is_not_blamed(void **state)
{
    struct fabric_config config = config_with(ROCE_STANDARD, "drop data nth=1");
    struct fabric_rig rig;

    (void)state;
    script_fault(&config, "delay data nth=60 by=1s");
    transfer(&rig, config, VERB_WRITE, 64);
    assert_trouble(&rig, TROUBLE_PACKET_NEVER_CAME, "it was not lost, so the timeout is too short");
    rig_stop(&rig);
}

static void a_duplicate_is_acknowledged_again_and_delivered_once(void **state)
{
    static const struct {
        enum roce_profile profile;
        enum verb verb;
    } cases[] = {
        {ROCE_STANDARD, VERB_SEND}, {ROCE_STANDARD, VERB_WRITE}, {ROCE_COYOTE_V1, VERB_WRITE}};

    (void)state;
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        struct fabric_rig rig;
        const struct queue_pair_counters pair = transfer(
            &rig, config_with(cases[index].profile, "drop ack nth=1"), cases[index].verb, 1);

        rig_assert_delivered(&rig, 1, MTU);
        assert_int_equal(pair.duplicates, 1);
        assert_int_equal(fabric_counts(rig.fabric).ack, 2);
        assert_trouble(&rig, TROUBLE_NONE, "");
        rig_stop(&rig);
    }
}

static void coyote_gives_up_on_a_send_whose_ack_is_lost(void **state)
{
    struct fabric_rig rig;
    const struct queue_pair_counters pair =
        transfer(&rig, config_with(ROCE_COYOTE_V1, "drop ack nth=1"), VERB_SEND, 1);

    (void)state;
    assert_int_equal(pair.resends, 12);
    assert_int_equal(pair.duplicates, 12);
    assert_int_equal(fabric_counts(rig.fabric).ack, 1);
    assert_int_equal(rig.last_surrender - rig.arrivals[0].time,
                     625 * PS_PER_US * 3 + 40 * PS_PER_MS * 10);
    assert_trouble(&rig, TROUBLE_ACK_NEVER_CAME, "ACK 16777213 was lost on r0:s0");
    assert_trouble(&rig, TROUBLE_ACK_NEVER_CAME, "duplicate SEND");

    /* It is not shut down, so the next message mends it. */
    fabric_forget_troubles(rig.fabric);
    rig_send(&rig, 1, 0, VERB_SEND, MTU);
    rig_run(&rig);
    rig_assert_delivered(&rig, 1, 2 * MTU);
    assert_false(rig_pair(&rig, 1, 0).has_given_up);
    assert_trouble(&rig, TROUBLE_NONE, "");
    rig_stop(&rig);
}

static void a_standard_pair_dies_of_a_long_outage_until_it_is_set_up_again(void **state)
{
    struct fabric_rig rig;
    const struct queue_pair_counters pair =
        transfer(&rig, config_with(ROCE_STANDARD, "down link=r0:s0 at=0us for=1s"), VERB_WRITE, 40);

    (void)state;
    assert_int_equal(pair.timeouts, 8);
    assert_int_equal(rig.last_surrender, 8 * STANDARD_TIMEOUT);
    assert_trouble(&rig, TROUBLE_PACKET_NEVER_CAME, "after 7 retries");
    assert_trouble(&rig, TROUBLE_PACKET_NEVER_CAME, "outage of s0:r0");
    rig_assert_delivered(&rig, 1, 0);

    rig_run_until(&rig, 1000 * PS_PER_MS);
    fabric_forget_troubles(rig.fabric);
    assert_trouble(&rig, TROUBLE_NONE, "");
    rig_send(&rig, 1, 0, VERB_SEND, MTU);
    rig_run(&rig);
    rig_assert_delivered(&rig, 1, 0);
    assert_trouble(&rig, TROUBLE_PACKET_NEVER_CAME, "gave up");

    nic_reconnect(rig.nodes[0].nic);
    rig_send(&rig, 1, 0, VERB_SEND, MTU);
    rig_run(&rig);
    rig_assert_delivered(&rig, 1, MTU);
    rig_stop(&rig);
}

static void a_short_outage_is_survived(void **state)
{
    struct fabric_rig rig;

    (void)state;
    transfer(&rig, config_with(ROCE_STANDARD, "down link=s0:r1 at=3us for=100ms"), VERB_SEND, 40);
    rig_assert_delivered(&rig, 1, 40 * MTU);
    assert_int_equal(rig_pair(&rig, 1, 0).timeouts, 2);
    rig_stop(&rig);
}

static void start_with_full_receiver(struct fabric_rig *rig, struct fabric_config config,
                                     bool has_no_call)
{
    config.nic.receive_bytes = 2 * MTU;
    rig_start(rig, &config, 2);
    rig->nodes[0].is_stalled = true;
    rig->nodes[0].has_no_call = has_no_call;
    rig_send(rig, 1, 0, VERB_SEND, 8 * MTU);
    rig_run(rig);
}

static void assert_it_goes_on(struct fabric_rig *rig)
{
    rig_run_until(rig, 5000 * PS_PER_MS);
    rig_unstall(rig, 0);
    rig_run(rig);
    rig_assert_delivered(rig, 1, 8 * MTU);
    assert_int_equal(rig->surrenders, 0);
    rig_stop(rig);
}

static void a_receiver_that_is_not_ready_says_so_and_is_waited_for(void **state)
{
    struct fabric_rig rig;

    (void)state;
    start_with_full_receiver(&rig, config_with(ROCE_STANDARD, NULL), false);
    assert_int_equal(rig_pair(&rig, 1, 0).rnr_naks, 1);
    assert_int_equal(rig_pair(&rig, 1, 0).naks, 0);
    assert_true(rig.runtime.scheduler.now < 20 * PS_PER_US);
    assert_it_goes_on(&rig);

    start_with_full_receiver(&rig, config_with(ROCE_STANDARD, "drop nak nth=1"), false);
    assert_it_goes_on(&rig);

    start_with_full_receiver(&rig, config_with(ROCE_COYOTE_V1, NULL), false);
    assert_int_equal(rig_pair(&rig, 1, 0).rnr_naks, 0);
    assert_it_goes_on(&rig);
}

static void retries_run_out_on_a_stuck_card_but_not_on_a_slow_program(void **state)
{
    struct fabric_config config = config_with(ROCE_STANDARD, NULL);
    struct fabric_rig rig;

    (void)state;
    config.nic.rnr_retry_limit = 3;
    start_with_full_receiver(&rig, config, false);
    assert_int_equal(rig_pair(&rig, 1, 0).rnr_naks, 4);
    assert_trouble(&rig, TROUBLE_NEVER_READY, "after 3 retries: rank 0 was never ready");
    rig_stop(&rig);

    start_with_full_receiver(&rig, config, true);
    assert_it_goes_on(&rig);
}

static void the_icrc_catches_corruption_unless_nobody_checks_it(void **state)
{
    struct fabric_rig rig;

    (void)state;
    transfer(&rig, config_with(ROCE_STANDARD, "corrupt data nth=2"), VERB_WRITE, 4);
    rig_assert_delivered(&rig, 1, 4 * MTU);
    assert_int_equal(rig_pair(&rig, 1, 0).bad_icrcs, 1);
    rig_stop(&rig);

    transfer(&rig, config_with(ROCE_STANDARD, "corrupt ack nth=4"), VERB_WRITE, 4);
    assert_int_equal(rig_pair(&rig, 1, 0).bad_icrcs, 1);
    assert_int_equal(rig_pair(&rig, 1, 0).timeouts, 1);
    rig_stop(&rig);

    transfer(&rig, config_with(ROCE_COYOTE_V1, "corrupt data nth=2"), VERB_WRITE, 4);
    assert_int_equal(rig.nodes[1].wrong_bytes, 1);
    assert_int_equal(fabric_counts(rig.fabric).resent, 0);
    rig_stop(&rig);
}

static void a_delay_keeps_the_order_and_a_reordering_does_not(void **state)
{
    struct fabric_rig rig;

    (void)state;
    transfer(&rig, config_with(ROCE_STANDARD, "delay data nth=2 by=30us"), VERB_SEND, 4);
    rig_assert_delivered(&rig, 1, 4 * MTU);
    assert_int_equal(rig.arrivals[1].time - rig.arrivals[0].time, 30 * PS_PER_US + 334240);
    assert_int_equal(rig_pair(&rig, 1, 0).naks, 0);
    rig_stop(&rig);

    transfer(&rig, config_with(ROCE_STANDARD, "reorder data nth=2 by=30us"), VERB_SEND, 4);
    rig_assert_delivered(&rig, 1, 4 * MTU);
    assert_int_equal(rig_pair(&rig, 1, 0).naks, 1);
    assert_int_equal(rig_pair(&rig, 1, 0).duplicates, 1);
    rig_stop(&rig);
}

static void run_three_flows(struct fabric_rig *rig, const struct fabric_config *config)
{
    rig_start(rig, config, 16);
    rig_send(rig, 0, 15, VERB_SEND, 12 * MTU);
    rig_send(rig, 15, 0, VERB_WRITE, 12 * MTU);
    rig_send(rig, 5, 15, VERB_WRITE, 12 * MTU);
    rig_run(rig);
}

static void seeded_faults_can_be_had_again_as_a_script(void **state)
{
    uint64_t all_hits = 0;

    (void)state;
    for (uint64_t seed = 1; seed <= 50; seed++) {
        struct fabric_config seeded = config_with(ROCE_STANDARD, NULL);
        struct fabric_rig by_chance;
        struct fabric_rig by_script;
        const struct fault *hits = NULL;

        seeded.topology.kind = TOPOLOGY_FAT_TREE;
        struct fabric_config scripted = seeded;

        seeded.seed = seed;
        for (enum fault_action action = 0; action < PACKET_FAULT_COUNT; action++) {
            seeded.faults.chances[action] = CERTAIN / 250;
        }
        run_three_flows(&by_chance, &seeded);
        scripted.faults.count = (uint32_t)fabric_hits(by_chance.fabric, &hits);
        assert_in_range(scripted.faults.count, 1, MOST_FAULTS);
        memcpy(scripted.faults.script, hits, scripted.faults.count * sizeof *hits);
        run_three_flows(&by_script, &scripted);
        for (uint64_t index = 0; index < by_chance.arrival_count; index++) {
            assert_int_equal(by_script.arrivals[index].time, by_chance.arrivals[index].time);
        }
        assert_int_equal(by_script.runtime.scheduler.now, by_chance.runtime.scheduler.now);
        all_hits += scripted.faults.count;
        rig_stop(&by_chance);
        rig_stop(&by_script);
    }
    assert_true(all_hits > 400);
}

static void a_fault_must_name_what_there_is(void **state)
{
    struct fabric_config config = config_with(ROCE_STANDARD, "drop ack from=2");
    struct error error;

    (void)state;
    assert_false(fabric_check_config(&config, 2, &error));
    assert_contains(error.text, "rank 2, which is not among the ranks");
    config = config_with(ROCE_STANDARD, "down link=r0:r1");
    assert_false(fabric_check_config(&config, 2, &error));
    assert_contains(error.text, "the link r0:r1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_write_is_cut_at_the_mtu_and_its_numbers_wrap),
        cmocka_unit_test(a_stalled_receiver_closes_the_window_and_no_timer_runs),
        cmocka_unit_test(a_gap_draws_one_nak_and_the_sender_goes_back),
        cmocka_unit_test(a_lost_last_packet_waits_for_the_timer),
        cmocka_unit_test(a_later_ack_covers_a_lost_one),
        cmocka_unit_test(a_lost_ack_is_made_up_for_while_later_packets_are_held),
        cmocka_unit_test(a_loss_that_was_mended_is_not_blamed),
        cmocka_unit_test(a_duplicate_is_acknowledged_again_and_delivered_once),
        cmocka_unit_test(coyote_gives_up_on_a_send_whose_ack_is_lost),
        cmocka_unit_test(a_standard_pair_dies_of_a_long_outage_until_it_is_set_up_again),
        cmocka_unit_test(a_short_outage_is_survived),
        cmocka_unit_test(a_receiver_that_is_not_ready_says_so_and_is_waited_for),
        cmocka_unit_test(retries_run_out_on_a_stuck_card_but_not_on_a_slow_program),
        cmocka_unit_test(the_icrc_catches_corruption_unless_nobody_checks_it),
        cmocka_unit_test(a_delay_keeps_the_order_and_a_reordering_does_not),
        cmocka_unit_test(seeded_faults_can_be_had_again_as_a_script),
        cmocka_unit_test(a_fault_must_name_what_there_is),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
