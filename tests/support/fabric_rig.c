#include "tests/support/fabric_rig.h"

#include "net/fault_text.h"
#include "tests/support/test.h"

struct fabric_config rig_config(void)
{
    struct fabric_config config = fabric_default_config();

    config.nic.mtu = 4096;
    config.nic.window = 16;
    config.nic.send_bytes = 16 * KIB;
    config.link_megabits_per_second = 100000;
    config.cable_delay = CABLE_PS;
    config.switch_delay = SWITCH_PS;
    config.stack_delay = STACK_PS;
    return config;
}

static struct rig_node *node_of(struct nic_listener *listener)
{
    return CONTAINER_OF(listener, struct rig_node, listener);
}

/* No two packets of a window look alike. */
static uint8_t byte_at(uint64_t offset)
{
    return (uint8_t)(offset % 251 + offset / 4096);
}

static struct fragment next_burst(struct rig_node *node, uint32_t bytes)
{
    struct payload_pools *const pools = &node->rig->runtime.payloads;
    struct fragment burst = {
        .verb = node->verb,
        .peer = node->peer,
        .first = node->posted_bytes == 0,
        .last = node->posted_bytes + bytes == node->message_bytes,
        .address = RIG_WRITE_ADDRESS + node->posted_bytes,
    };

    if (node->rig->has_no_payload) {
        payload_extend_blank(pools, &burst.payload, bytes);
    } else {
        uint8_t *const data = payload_extend(pools, &burst.payload, bytes);

        for (uint32_t index = 0; index < bytes; index++) {
            data[index] = byte_at(node->posted_bytes + index);
        }
    }
    node->posted_bytes += bytes;
    return burst;
}

static void post_more(struct nic_listener *listener)
{
    struct rig_node *const node = node_of(listener);

    while (node->posted_bytes < node->message_bytes && nic_room(node->nic) >= PAYLOAD_BLOCK_BYTES) {
        struct fragment burst =
            next_burst(node, clip(node->message_bytes - node->posted_bytes, PAYLOAD_BLOCK_BYTES));

        nic_post(node->nic, &burst);
    }
}

static void check_bytes(struct rig_node *sender, const struct payload *payload)
{
    uint8_t data[PAYLOAD_BLOCK_BYTES];

    payload_read(payload, data, payload->bytes);
    for (uint32_t index = 0; index < payload->bytes; index++) {
        sender->wrong_bytes += data[index] != byte_at(sender->offset + index);
    }
}

static void take_packet(struct fabric_rig *rig, struct nic *nic)
{
    struct arrival arrival = {.time = rig->runtime.scheduler.now, .psn = nic_front(nic)->psn};

    nic_take(nic, &arrival.fragment);
    struct rig_node *const sender = &rig->nodes[arrival.fragment.peer];
    struct payload *const payload = &arrival.fragment.payload;

    sender->offset = arrival.fragment.first ? 0 : sender->offset;
    if (!rig->has_no_payload) {
        check_bytes(sender, payload);
    }
    sender->offset += payload->bytes;
    sender->taken_bytes += payload->bytes;
    sender->last_taken = arrival.time;
    if (rig->arrival_count < RIG_KEPT_ARRIVALS) {
        rig->arrivals[rig->arrival_count] = arrival;
    }
    rig->arrival_count++;
    payload_clear(&rig->runtime.payloads, payload);
}

static void take_packets(struct nic_listener *listener)
{
    struct rig_node *const node = node_of(listener);

    while (!node->is_stalled && nic_front(node->nic)) {
        take_packet(node->rig, node->nic);
    }
}

static bool is_at_work(struct nic_listener *listener)
{
    return !node_of(listener)->has_no_call;
}

static void count_surrender(struct nic_listener *listener, event_id packet, const char *why)
{
    struct fabric_rig *const rig = node_of(listener)->rig;

    (void)packet;
    assert_contains(why, "gave up");
    rig->surrenders++;
    rig->last_surrender = rig->runtime.scheduler.now;
}

void rig_start(struct fabric_rig *rig, const struct fabric_config *config, uint32_t nodes)
{
    struct error error;

    *rig = (struct fabric_rig){0};
    assert_true(nodes <= RIG_MOST_NODES && runtime_init(&rig->runtime));
    if (!fabric_check_config(config, nodes, &error)) {
        fail_msg("%s", error.text);
    }
    rig->fabric = fabric_create(&rig->runtime, config, nodes);
    for (uint32_t index = 0; index < nodes; index++) {
        struct rig_node *const node = &rig->nodes[index];

        node->listener = (struct nic_listener){
            .packet_arrived = take_packets,
            .room_freed = post_more,
            .is_at_work = is_at_work,
            .gave_up = count_surrender,
        };
        node->rig = rig;
        node->nic = fabric_nic(rig->fabric, index);
        node->nic->listener = &node->listener;
    }
}

void rig_stop(struct fabric_rig *rig)
{
    fabric_destroy(rig->fabric);
    runtime_destroy(&rig->runtime);
}

void rig_send(struct fabric_rig *rig, uint32_t from, uint32_t to, enum verb verb, uint64_t bytes)
{
    struct rig_node *const node = &rig->nodes[from];

    assert_int_equal(node->posted_bytes, node->message_bytes);
    node->verb = verb;
    node->peer = to;
    node->message_bytes = bytes;
    node->posted_bytes = 0;
    post_more(&node->listener);
}

void rig_unstall(struct fabric_rig *rig, uint32_t node)
{
    rig->nodes[node].is_stalled = false;
    take_packets(&rig->nodes[node].listener);
}

void rig_run(struct fabric_rig *rig)
{
    runtime_run(&rig->runtime, UINT64_MAX);
}

void rig_run_until(struct fabric_rig *rig, picoseconds time)
{
    while (scheduler_next_time(&rig->runtime.scheduler) <= time) {
        scheduler_step(&rig->runtime.scheduler);
    }
    scheduler_advance(&rig->runtime.scheduler, time);
}

void rig_assert_delivered(const struct fabric_rig *rig, uint32_t from, uint64_t bytes)
{
    assert_int_equal(rig->nodes[from].taken_bytes, bytes);
    assert_int_equal(rig->nodes[from].wrong_bytes, 0);
    assert_int_equal(rig->runtime.payloads.slices.in_use, 0);
}

struct queue_pair_counters rig_pair(const struct fabric_rig *rig, uint32_t from, uint32_t to)
{
    for (size_t index = 0; index < fabric_queue_pair_count(rig->fabric); index++) {
        const struct queue_pair_counters counters = fabric_queue_pair_counters(rig->fabric, index);

        if (counters.source == from && counters.destination == to) {
            return counters;
        }
    }
    fail_msg("there is no queue pair from %u to %u", from, to);
    return (struct queue_pair_counters){0};
}

void script_fault(struct fabric_config *config, const char *text)
{
    struct error error;

    if (!fault_script_add(&config->faults, text, &error)) {
        fail_msg("%s", error.text);
    }
}
