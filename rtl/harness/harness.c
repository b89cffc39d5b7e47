#include "rtl/harness/harness.h"

#include "core/text.h"

enum {
    MOST_REGISTER_EDGES = 1000,
    MOST_SETTLING_ROUNDS = 32,
};

struct offered_inputs {
    bool move;
    bool offer;
    bool rx;
};

static void halt(const struct harness *harness, const struct module *module, const char *port,
                 const char *what)
{
    runtime_halt(harness->ports->runtime, "rank %u, cycle %s: %s breaks the rules of %s: %s",
                 harness->ports->card, grouped(harness->now).text, module_name(module), port, what);
}

void harness_fault(const struct harness *harness, const char *port, const char *what)
{
    halt(harness, harness->setup->dataplane, port, what);
}

static struct instance *create_instance(const struct harness *harness, const struct module *module,
                                        void *pins)
{
    const struct instance_setup setup = {
        .runtime = harness->ports->runtime,
        .rank = harness->ports->card,
        .period = harness->ports->clock.period,
        .pins = pins,
        .wave = harness->setup->wave,
    };

    return instance_create(module, &setup);
}

void harness_init(struct harness *harness, struct ports *ports, const struct engine_setup *setup,
                  const struct exchange *exchange)
{
    *harness = (struct harness){.ports = ports, .setup = setup, .exchange = exchange};
    harness->design = create_instance(harness, setup->dataplane, &harness->pins);
    if (setup->reducer) {
        harness->reducer.instance =
            create_instance(harness, setup->reducer, &harness->reducer.pins);
        harness->reducer.stalls_results = setup->ignores_cycles;
    }
}

void harness_destroy(struct harness *harness)
{
    instance_destroy(harness->reducer.instance);
    instance_destroy(harness->design);
}

void harness_start(struct harness *harness)
{
    control_ask_start(&harness->control, exchange_rx_buffer_count(harness->exchange),
                      clock_now(&harness->ports->clock) + 1);
}

/* The firmware acts before the data plane in a cycle, and a host after it. */
static cycle coming_cycle(const struct harness *harness)
{
    const struct clock *const clock = &harness->ports->clock;

    return clock_now(clock) + !clock->ticking;
}

void harness_reset(struct harness *harness)
{
    control_ask_clearing(&harness->control, COMMAND_RESET, coming_cycle(harness));
    harness->accounts = (struct accounts){0};
    memset(harness->outputs, 0, sizeof harness->outputs);
    harness->report = (struct report_pins){0};
    harness->silent_cycles = 0;
}

void harness_abandon(struct harness *harness)
{
    const struct output_watch from_network = harness->outputs[OUTPUT_WRITE1];
    const struct output_watch to_kernel = harness->outputs[OUTPUT_KERNEL];

    control_ask_clearing(&harness->control, COMMAND_ABANDON, coming_cycle(harness));
    accounts_abandon_moves(&harness->accounts);
    memset(harness->outputs, 0, sizeof harness->outputs);
    harness->outputs[OUTPUT_WRITE1] = from_network;
    if (to_kernel.burst.flags & BURST_FROM_NETWORK) {
        harness->outputs[OUTPUT_KERNEL] = to_kernel;
    }
    harness->report.flags &= REPORT_LACKS_RX_BUFFER;
    harness->silent_cycles = 0;
}

/*
 * Takes back what the coming edge consumes, or all if it is a reset's. The rest stays, so that a
 * design that is idle remains so through another edge.
 */
static struct offered_inputs inputs_after_edge(const struct harness *harness)
{
    const struct dataplane_pins *const pins = &harness->pins;

    if (harness->control.is_clearing) {
        return (struct offered_inputs){0};
    }
    return (struct offered_inputs){
        .move = pins->move.valid && !pins->move.ready,
        .offer = pins->offer.valid && !pins->offer.ready,
        .rx = pins->rx.valid && !pins->rx.ready,
    };
}

static void withdraw_inputs(struct dataplane_pins *pins, struct offered_inputs staying)
{
    pins->move.valid = staying.move;
    pins->offer.valid = staying.offer;
    pins->rx.valid = staying.rx;
    pins->reduced.valid = false;
    for (uint32_t index = 0; index < 2; index++) {
        pins->reads[index].data.valid = false;
        pins->writes[index].taken = false;
        pins->writes[index].refused = false;
        pins->writes[index].acknowledged = false;
    }
}

static void clock_edge(struct harness *harness, cycle next)
{
    const struct axi_lite before = harness->pins.control;
    const struct offered_inputs staying = inputs_after_edge(harness);

    instance_tick(harness->design, next);
    if (harness->control.is_busy) {
        control_follow_edge(&harness->control, &harness->pins.control, &before);
    }
    if (harness->reducer.instance) {
        instance_tick(harness->reducer.instance, next);
    }
    withdraw_inputs(&harness->pins, staying);
    memset(harness->served, 0, sizeof harness->served);
    harness->now = next;
}

/* Clocks the read or write that has been begun to its end, in no simulated time. */
static void await_register(struct harness *harness)
{
    for (uint32_t edge = 0; harness->control.is_busy && edge < MOST_REGISTER_EDGES; edge++) {
        instance_settle(harness->design);
        clock_edge(harness, harness->now);
    }
    if (harness->control.is_busy) {
        harness_fault(harness, "s_axi_control", "it does not answer");
    }
}

static void set_register(struct harness *harness, enum control_register at, uint32_t value)
{
    control_begin_write(&harness->control, &harness->pins.control, at, value);
    await_register(harness);
}

static void power_on(struct harness *harness)
{
    const bool numbers_writes = ports_enacts(harness->ports, RENDEZVOUS_ADVANCES_SEQUENCE);

    harness->is_powered = true;
    if (harness->reducer.instance) {
        reducer_link_reset(&harness->reducer, 0);
    }
    instance_hold_reset(harness->design, 0);
    harness->pins.reset_n = true;
    control_begin_read(&harness->control, &harness->pins.control, CONTROL_IDENTITY);
    await_register(harness);
    if (harness->pins.control.read_data != CONTROL_VERSION) {
        harness_fault(harness, "s_axi_control", "its identity register must read 0xcc100001");
    }
    set_register(harness, CONTROL_SESSIONS, harness->ports->network.nic->nodes);
    set_register(harness, CONTROL_EXCHANGE_BYTES, harness->exchange->bytes);
    set_register(harness, CONTROL_OPTIONS,
                 (harness->reducer.instance ? OPTION_REDUCES_OUTSIDE : 0) |
                     (numbers_writes ? OPTION_NUMBERS_WRITES : 0));
    instance_settle(harness->design);
}

/* Goes on to a later cycle. Waves draw the idle ones in between like the last before them. */
static void advance(struct harness *harness, cycle to)
{
    if (to > harness->now + 1 && harness->pins.control.response_valid) {
        clock_edge(harness, harness->now + 1);
        instance_settle(harness->design);
    }
    if (to > harness->now) {
        clock_edge(harness, to);
    }
}

/* Writes a command in the cycle before the one in which it must hold. */
static void give_command(struct harness *harness, cycle due)
{
    const cycle next = max64(due, harness->now);

    if (next > harness->now) {
        advance(harness, next - 1);
    }
    control_begin_command(&harness->control, &harness->pins.control, next);

    const bool clears = harness->control.is_clearing;

    instance_settle(harness->design);
    clock_edge(harness, next);
    if (clears && harness->reducer.instance) {
        reducer_link_reset(&harness->reducer, next);
    }
    instance_settle(harness->design);
}

bool harness_begin_cycle(struct harness *harness, cycle now)
{
    struct control *const control = &harness->control;

    if (!harness->is_powered && !harness->ports->runtime->is_halted) {
        power_on(harness);
    }
    if (harness->ports->runtime->is_halted) {
        return false;
    }
    while (control_due(control) <= now) {
        /* A slow design needs real cycles for it, and those have passed unclocked. */
        give_command(harness, control->is_slow ? now : control_due(control));
    }
    advance(harness, now);
    control_begin_early_start(control, &harness->pins.control);
    return !control->is_clearing && control->clearing == 0;
}

/* Each port reads once for each offset in a cycle, and so before that cycle's writes. */
static bool serve_exchange_reads(struct harness *harness)
{
    bool has_served = false;

    for (uint32_t port = 0; port < EXCHANGE_READ_PORTS; port++) {
        const struct exchange_read_pins read = harness->pins.exchange_reads[port];
        struct exchange_read_pins *const served = &harness->served[port];

        if (!read.is_enabled || (served->is_enabled && served->offset == read.offset)) {
            continue;
        }
        for (uint64_t word = 0; word < EXCHANGE_PORT_WORDS; word++) {
            harness->pins.exchange_words[port][word] =
                exchange_read(harness->exchange, (uint64_t)read.offset + 4 * word);
        }
        *served = read;
        has_served = true;
    }
    return has_served;
}

void harness_settle(struct harness *harness)
{
    serve_exchange_reads(harness);
    for (uint32_t round = 0; round < MOST_SETTLING_ROUNDS; round++) {
        instance_settle(harness->design);

        const bool has_read = serve_exchange_reads(harness);
        const bool has_reduced =
            harness->reducer.instance && reducer_link_settle(&harness->reducer, &harness->pins);

        if (!has_read && !has_reduced) {
            return;
        }
    }
    harness_fault(harness, "its ports", "they never settle, so their logic has a loop");
}

bool harness_probe(struct harness *harness, const struct header *wanted, cycle now)
{
    struct dataplane_pins *const pins = &harness->pins;

    if (!harness_begin_cycle(harness, now)) {
        return false;
    }
    pins->probe = (struct match_pins){
        .session = wanted->session,
        .source = wanted->source,
        .tag = wanted->tag,
        .sequence = wanted->sequence,
    };
    pins->probe_valid = true;
    instance_settle(harness->design);
    pins->probe_valid = false;
    return pins->probe_hit;
}

/* Returns whether any of them moves a beat. */
static bool check_outputs(struct harness *harness)
{
    bool moves = false;

    for (enum output output = 0; output < OUTPUT_COUNT; output++) {
        const struct axis *const axis = output_pins(output, &harness->pins);
        struct output_watch *const watch = &harness->outputs[output];
        const char *const fault = axis->valid || watch->handshake.is_waiting
                                      ? output_check(watch, output, &harness->pins)
                                      : NULL;

        if (fault) {
            harness_fault(harness, output_name(output), fault);
        }
        moves |= axis_fires(axis);
    }
    return moves;
}

static bool check_reducer(struct harness *harness)
{
    const char *const fault = reducer_link_check(&harness->reducer, &harness->pins);

    if (fault) {
        halt(harness, harness->setup->reducer, "s_axis_arith_res", fault);
    }
    if (harness->setup->reduced_beats) {
        *harness->setup->reduced_beats += axis_fires(&harness->reducer.pins.result);
    }
    return reducer_link_moves(&harness->reducer);
}

static bool takes_input(const struct dataplane_pins *pins)
{
    return axis_fires(&pins->move) || axis_fires(&pins->offer) || axis_fires(&pins->rx) ||
           axis_fires(&pins->from_kernel) || axis_fires(&pins->reads[0].data) ||
           axis_fires(&pins->reads[1].data);
}

static void give_up(struct harness *harness)
{
    const bool is_reducer = harness->reducer.instance && reducer_link_is_awaited(&harness->reducer);

    error_set(&harness->silence, "the %s %s has not answered for %s cycle%s",
              is_reducer ? "reduction unit" : "data plane",
              module_name(is_reducer ? harness->setup->reducer : harness->setup->dataplane),
              grouped(harness->setup->patience).text, plural(harness->setup->patience));
}

/* Returns whether anything moves. */
static bool check_cycle(struct harness *harness)
{
    const struct port_fault fault =
        accounts_check(&harness->accounts, &harness->pins, harness->outputs);
    const bool sends = check_outputs(harness);
    const bool reduces = harness->reducer.instance && check_reducer(harness);

    if (fault.what) {
        harness_fault(harness, fault.port, fault.what);
    }
    harness->report = harness->pins.report;
    return sends || reduces || takes_input(&harness->pins);
}

bool harness_end_cycle(struct harness *harness, bool awaits_memory)
{
    const bool is_cleared = harness->control.is_clearing || harness->control.clearing != 0;

    if (harness->ports->runtime->is_halted) {
        return false;
    }
    if (is_cleared) {
        instance_settle(harness->design);
    }
    const bool moves = !is_cleared && check_cycle(harness);
    const bool is_active = moves || is_cleared || harness->control.is_busy ||
                           harness->control.wants_start ||
                           (harness->report.flags & REPORT_IS_ACTIVE);

    if (!is_active) {
        accounts_rest(&harness->accounts);
    }
    harness->silent_cycles = moves || awaits_memory || !is_active ? 0 : harness->silent_cycles + 1;
    if (harness_silence(harness)) {
        give_up(harness);
        return false;
    }
    return is_active;
}

const char *harness_silence(const struct harness *harness)
{
    return harness->silent_cycles > harness->setup->patience ? harness->silence.text : NULL;
}
