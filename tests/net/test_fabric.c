#include "net/fabric.h"
#include "tests/support/test.h"

enum {
    NODES = 3,
    MOST_ARRIVALS = 64,
    PS_PER_BYTE = 80, /* at 100 Gb/s */
    OVERHEAD_BYTES = 82,
    PATH_DELAY = (500 + 25 + 400 + 25 + 500) * 1000,
};

struct arrival {
    picoseconds time;
    uint32_t psn;
    struct fragment fragment;
    uint8_t first_byte;
};

/* Node 0 receives, and the others send. */
struct rig {
    struct runtime runtime;
    struct fabric *fabric;
    struct nic_listener listener;
    bool is_stalled;
    uint32_t count;
    struct arrival arrivals[MOST_ARRIVALS];
};

static void take_packets(struct nic_listener *listener)
{
    struct rig *const rig = CONTAINER_OF(listener, struct rig, listener);
    struct nic *const nic = fabric_nic(rig->fabric, 0);

    while (!rig->is_stalled && nic_front(nic)) {
        assert_true(rig->count < MOST_ARRIVALS);
        struct arrival *const arrival = &rig->arrivals[rig->count++];

        arrival->time = rig->runtime.scheduler.now;
        arrival->psn = nic_front(nic)->psn;
        arrival->fragment = nic_take(nic);
        payload_read(&arrival->fragment.payload, &arrival->first_byte, 1);
    }
}

static void start(struct rig *rig, uint32_t mtu)
{
    struct fabric_config config = fabric_default_config();

    config.nic.mtu = mtu;
    config.nic.first_psn = PSN_MASK;
    *rig = (struct rig){.listener = {.packet_arrived = take_packets, .room_freed = take_packets}};
    assert_true(runtime_init(&rig->runtime));
    rig->fabric = fabric_create(&rig->runtime, &config, NODES);
    for (uint32_t node = 0; node < NODES; node++) {
        fabric_nic(rig->fabric, node)->listener = &rig->listener;
    }
}

static void stop(struct rig *rig)
{
    fabric_destroy(rig->fabric);
    runtime_destroy(&rig->runtime);
}

/* Each byte holds its offset divided by 256. */
static void post(struct rig *rig, uint32_t from, enum verb verb, uint32_t bytes)
{
    struct fragment fragment = {.verb = verb, .first = true, .last = true, .address = 0x1000};
    uint8_t *const data = payload_extend(&rig->runtime.payloads, &fragment.payload, bytes);

    for (uint32_t offset = 0; offset < bytes; offset++) {
        data[offset] = (uint8_t)(offset / 256);
    }
    nic_post(fabric_nic(rig->fabric, from), &fragment);
}

static void a_packet_takes_two_wires_and_the_delays(void **state)
{
    struct rig rig;

    (void)state;
    start(&rig, 4096);
    post(&rig, 1, VERB_SEND, 1000);
    runtime_run(&rig.runtime, UINT64_MAX);
    assert_int_equal(rig.count, 1);
    assert_int_equal(rig.arrivals[0].time, 2 * (1000 + OVERHEAD_BYTES) * PS_PER_BYTE + PATH_DELAY);
    assert_int_equal(rig.arrivals[0].fragment.peer, 1);
    assert_int_equal(rig.runtime.scheduler.now,
                     rig.arrivals[0].time + 2 * (4 + OVERHEAD_BYTES) * PS_PER_BYTE + PATH_DELAY);
    assert_int_equal(fabric_counts(rig.fabric).ack, 1);
    stop(&rig);
}

static void a_write_is_cut_at_the_mtu_and_its_numbers_wrap(void **state)
{
    struct rig rig;

    (void)state;
    start(&rig, 1024);
    post(&rig, 1, VERB_WRITE, 2500);
    runtime_run(&rig.runtime, UINT64_MAX);
    assert_int_equal(rig.count, 3);
    for (uint32_t index = 0; index < 3; index++) {
        const struct arrival *const arrival = &rig.arrivals[index];

        assert_int_equal(arrival->psn, index == 0 ? PSN_MASK : index - 1);
        assert_int_equal(arrival->fragment.first, index == 0);
        assert_int_equal(arrival->fragment.last, index == 2);
        assert_int_equal(arrival->fragment.address, 0x1000 + 1024 * index);
        assert_int_equal(arrival->fragment.payload.bytes, index == 2 ? 452 : 1024);
        assert_int_equal(arrival->first_byte, 4 * index);
    }
    stop(&rig);
}

static void a_stalled_receiver_closes_the_window(void **state)
{
    struct rig rig;

    (void)state;
    start(&rig, 4096);
    rig.is_stalled = true;
    for (uint32_t index = 0; index < 20; index++) {
        post(&rig, 1, VERB_SEND, 4096);
    }
    runtime_run(&rig.runtime, UINT64_MAX);
    assert_int_equal(fabric_counts(rig.fabric).data, 16);
    assert_int_equal(nic_room(fabric_nic(rig.fabric, 1)), 0);

    rig.is_stalled = false;
    take_packets(&rig.listener);
    runtime_run(&rig.runtime, UINT64_MAX);
    assert_int_equal(rig.count, 20);
    assert_true(nic_room(fabric_nic(rig.fabric, 1)) >= 16 * KIB);
    stop(&rig);
}

static void two_senders_queue_at_the_switch(void **state)
{
    const picoseconds on_wire = (4096 + OVERHEAD_BYTES) * PS_PER_BYTE;
    struct rig rig;

    (void)state;
    start(&rig, 4096);
    for (uint32_t index = 0; index < 8; index++) {
        post(&rig, 2 - index % 2, VERB_SEND, 4096);
    }
    runtime_run(&rig.runtime, UINT64_MAX);
    assert_int_equal(rig.count, 8);
    for (uint32_t index = 0; index < 8; index++) {
        assert_int_equal(rig.arrivals[index].time, (2 + index) * on_wire + PATH_DELAY);
        assert_int_equal(rig.arrivals[index].fragment.peer, 1 + index % 2);
    }
    stop(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_packet_takes_two_wires_and_the_delays),
        cmocka_unit_test(a_write_is_cut_at_the_mtu_and_its_numbers_wrap),
        cmocka_unit_test(a_stalled_receiver_closes_the_window),
        cmocka_unit_test(two_senders_queue_at_the_switch),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
