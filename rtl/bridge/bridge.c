#include "rtl/bridge/bridge.h"

#include <stdlib.h>

#include "model/stall.h"

static struct bridge *bridge_of(struct dataplane *dataplane)
{
    return CONTAINER_OF(dataplane, struct bridge, interface);
}

static const struct bridge *view_of(const struct dataplane *dataplane)
{
    return (const struct bridge *)dataplane;
}

/* Does the write that one of the design's ports to exchange memory asks for, if any. */
static void write_exchange(struct bridge *bridge, enum exchange_writer writer)
{
    const struct exchange_write_pins *const write = &bridge->harness.pins.exchange_writes[writer];

    if (write->mask == 0) {
        return;
    }
    if (write->buffer >= MAX_RX_BUFFERS) {
        harness_fault(&bridge->harness, "exchange_write_o", "there is no such rx buffer");
        return;
    }
    for (uint64_t word = 0; word < EXCHANGE_PORT_WORDS; word++) {
        if (write->mask >> word & 1) {
            exchange_store(&bridge->ports->exchange, write->offset + 4 * word, write->words[word]);
        }
    }
    switch (writer) {
    case WRITES_INBOUND:
        ledger_take_message(&bridge->ledger, write);
        break;
    case WRITES_OUTBOUND:
        ports_trace_outbound(bridge->ports, write->offset, bridge->tx_event);
        break;
    case WRITES_ENQUEUE:
        ledger_enqueue(&bridge->ledger, write);
        break;
    case WRITES_LANDING:
        ledger_land(&bridge->ledger, write);
        break;
    default:
        ledger_release(&bridge->ledger, write);
        break;
    }
}

static void settle_if(struct bridge *bridge, bool has_changed)
{
    if (has_changed) {
        harness_settle(&bridge->harness);
    }
}

/* What is asked for in one cycle is served in this order, whichever engine asks. */
static void serve(struct bridge *bridge, cycle now)
{
    firmware_side_take_move(bridge, now);
    write_exchange(bridge, WRITES_INBOUND);
    settle_if(bridge, memory_side_read(bridge, 0, now));
    settle_if(bridge, memory_side_read(bridge, 1, now));
    settle_if(bridge, memory_side_write(bridge, 0, now));
    kernel_side_output(bridge, false, now);

    settle_if(bridge, network_side_post(bridge));
    settle_if(bridge, network_side_hold_back(bridge));
    firmware_side_take_offer(bridge, now);
    network_side_send(bridge);
    write_exchange(bridge, WRITES_OUTBOUND);

    settle_if(bridge, memory_side_write(bridge, 1, now));
    kernel_side_output(bridge, true, now);
    firmware_side_notify(bridge, now);
    network_side_receive(bridge, now);

    write_exchange(bridge, WRITES_ENQUEUE);
    write_exchange(bridge, WRITES_LANDING);
    write_exchange(bridge, WRITES_RELEASE);
    firmware_side_retire(bridge, now);
}

static void step(struct unit *unit, cycle now)
{
    struct bridge *const bridge = CONTAINER_OF(unit, struct bridge, unit);

    if (harness_begin_cycle(&bridge->harness, now)) {
        firmware_side_drive(bridge, now);
        memory_side_drive(bridge, now);
        network_side_drive(bridge, now);
        kernel_side_drive(bridge, now);
        harness_settle(&bridge->harness);
        serve(bridge, now);
        memory_side_follow(bridge, now);
        kernel_side_follow(bridge, now);
    }
    if (harness_end_cycle(&bridge->harness, memory_owes(bridge->reads, bridge->write_answers))) {
        unit_wake(unit, now + 1);
    }
    bridge->ports->seeker = bridge->harness.report.flags & REPORT_IS_SEEKING ? unit : NULL;
}

static void wake_next(struct bridge *bridge)
{
    unit_wake(&bridge->unit, clock_now(&bridge->ports->clock) + 1);
}

static void start(struct dataplane *dataplane, event_id cause)
{
    struct bridge *const bridge = bridge_of(dataplane);

    bridge->is_started = true;
    bridge->ledger.started_by = cause;
    harness_start(&bridge->harness);
    wake_next(bridge);
}

static bool is_started(const struct dataplane *dataplane)
{
    return view_of(dataplane)->is_started;
}

static bool has_message(struct dataplane *dataplane, const struct header *wanted,
                        const struct unit *asker, cycle now)
{
    struct bridge *const bridge = bridge_of(dataplane);
    const bool is_there = harness_probe(&bridge->harness, wanted, now);

    if (!is_there) {
        bridge->waiting_prober = asker;
    }
    return is_there;
}

static void drop_moves(struct bridge *bridge)
{
    struct ports *const ports = bridge->ports;

    fifo_clear(&ports->moves);
    fifo_clear(&ports->offers);
    fifo_clear(&ports->statuses);
    fifo_await(&ports->moves, &bridge->unit, 0);
    fifo_await(&ports->offers, &bridge->unit, 0);
    read_feed_clear(&bridge->reads[0]);
    read_feed_clear(&bridge->reads[1]);
    sink_clear(&bridge->writes[0]);
    sink_clear(&bridge->tx);
    if (!(bridge->to_kernel.burst.flags & BURST_FROM_NETWORK)) {
        sink_clear(&bridge->to_kernel);
    }
    bridge->unsent_bytes = 0;
    bridge->offers_sent = bridge->offers_taken;
    ports->network.waiting_sender = NULL;
    ports->seeker = NULL;
}

static void reset(struct dataplane *dataplane)
{
    struct bridge *const bridge = bridge_of(dataplane);

    harness_reset(&bridge->harness);
    ledger_reset(&bridge->ledger);
    drop_moves(bridge);
    fifo_clear(&bridge->ports->notifications);
    numbering_forget(&bridge->ports->numbering);
    sink_clear(&bridge->writes[1]);
    sink_clear(&bridge->to_kernel);
    bridge->rx.is_taken = false;
    bridge->rx.fed_bytes = 0;
    bridge->held_count = 0;
    bridge->is_started = false;
}

static void abandon_moves(struct dataplane *dataplane)
{
    struct bridge *const bridge = bridge_of(dataplane);

    harness_abandon(&bridge->harness);
    drop_moves(bridge);
    if (ledger_abandon(&bridge->ledger)) {
        wake_next(bridge);
    }
}

static bool find_wait(const struct dataplane *dataplane, struct wait *wait)
{
    const struct bridge *const bridge = view_of(dataplane);
    const struct report_pins *const report = &bridge->harness.report;
    const struct ledger *const ledger = &bridge->ledger;
    const bool has_moves = ledger->retired != ledger->taken || bridge->ports->moves.count > 0;
    const struct stall stall = {
        .lacks_kernel_data = (report->flags & REPORT_LACKS_KERNEL_DATA) != 0,
        .is_seeking = (report->flags & REPORT_IS_SEEKING) != 0,
        .claims_are_full = (report->flags & REPORT_CLAIMS_ARE_FULL) != 0,
        .has_sends = (report->flags & REPORT_HAS_SENDS) != 0,
        .has_empty_receive = (report->flags & REPORT_HAS_MOVES) && ledger->had_empty_receive,
        .wanted = {.session = report->wanted.session,
                   .source = report->wanted.source,
                   .tag = report->wanted.tag,
                   .sequence = report->wanted.sequence},
    };
    const char *const silence = harness_silence(&bridge->harness);

    if (!(silence && has_moves) && stall_find_wait(&stall, bridge->ports, wait)) {
        return true;
    }
    *wait = (struct wait){
        .kind = WAIT_FOREVER,
        .why = silence ? silence : "the data plane is idle, and has not ended its move",
    };
    return has_moves;
}

static bool find_held(const struct dataplane *dataplane, uint32_t position, struct held *held)
{
    return ledger_find_held(&view_of(dataplane)->ledger, position, held);
}

static bool lacks_rx_buffer(const struct dataplane *dataplane)
{
    const struct bridge *const bridge = view_of(dataplane);

    return (bridge->harness.report.flags & REPORT_LACKS_RX_BUFFER) &&
           nic_front(bridge->ports->network.nic);
}

static void destroy(struct dataplane *dataplane)
{
    struct bridge *const bridge = bridge_of(dataplane);

    harness_destroy(&bridge->harness);
    free(bridge->ledger.sessions);
    free(bridge);
}

struct dataplane *bridge_create(struct ports *ports, const void *options)
{
    struct bridge *const bridge = calloc(1, sizeof *bridge);

    if (!bridge || !ledger_init(&bridge->ledger, ports)) {
        free(bridge);
        return NULL;
    }
    bridge->interface = (struct dataplane){
        .start = start,
        .is_started = is_started,
        .has_message = has_message,
        .reset = reset,
        .abandon_moves = abandon_moves,
        .find_wait = find_wait,
        .find_held = find_held,
        .lacks_rx_buffer = lacks_rx_buffer,
        .destroy = destroy,
    };
    bridge->ports = ports;
    bridge->reads[0].pools = &ports->runtime->payloads;
    bridge->reads[1].pools = &ports->runtime->payloads;
    clock_add(&ports->clock, &bridge->unit, step);
    harness_init(&bridge->harness, ports, options, &ports->exchange);
    reset(&bridge->interface);
    ports->kernel.input.waiting_reader = &bridge->unit;
    return &bridge->interface;
}
