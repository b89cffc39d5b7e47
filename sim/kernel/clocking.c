/* Runs a kernel cycle by cycle, and stops its clock while it has nothing to do. */
#include "core/text.h"
#include "sim/access.h"
#include "sim/kernel/state.h"

enum {
    STALL_ONE_IN = 67, /* a prime, so that it comes to every place in a burst or a call */
};

void kernel_halt(const struct kernel *kernel, const char *port, const char *format, ...)
{
    struct error fault;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&fault, format, arguments);
    va_end(arguments);
    runtime_halt(&kernel->cluster->runtime, "kernel %s on rank %u, cycle %s, port %s: %s",
                 kernel->tally.name, kernel->rank, grouped(kernel_now(kernel)).text, port,
                 fault.text);
}

void kernel_wake(struct kernel *kernel, cycle when)
{
    kernel->latest_change = max64(when, kernel->clock.last_tick + 1);
    unit_wake(&kernel->unit, kernel->latest_change);
}

/* It takes no simulated time. */
static void reset(struct kernel *kernel, cycle now)
{
    /* A kernel that lacks the acknowledge's ports does not care for it. */
    kernel->pins = (struct kernel_pins){.call_ack.ready = true};
    instance_hold_reset(kernel->instance, now);
    kernel->pins.reset_n = true;
    kernel->needs_reset = false;
    if (kernel->card->ports.kernel.loopback) {
        access_set_loopback(kernel->cluster, kernel->rank, false);
    }
}

static void drive_arguments(struct kernel *kernel)
{
    const struct kernel_arguments *const arguments = &kernel->arguments;
    struct kernel_pins *const pins = &kernel->pins;

    pins->configured = arguments->is_configured;
    pins->rank = arguments->rank;
    pins->ranks = arguments->ranks;
    pins->comm = arguments->comm;
    pins->arith = arguments->arith;
}

/* Takes tready away for a cycle once it sees the beat, as AXI-Stream allows. */
static void hold_back(struct kernel *kernel, const char *port, struct stalling *stall,
                      struct axis *axis)
{
    if (!axis_fires(axis) || stall->has_held || stall->beats % STALL_ONE_IN != 0) {
        return;
    }
    stall->has_held = true;
    axis->ready = false;
    kernel->latest_change = kernel_now(kernel);
    instance_settle(kernel->instance);
    if (!axis->valid) {
        kernel_halt(kernel, port, "tvalid fell with tready, on which it must not depend");
    }
}

static void count_beat(struct stalling *stall, const struct axis *axis)
{
    if (axis_fires(axis)) {
        *stall = (struct stalling){.beats = stall->beats + 1};
    }
}

static void stall_outputs(struct kernel *kernel)
{
    hold_back(kernel, "s_axis_krnl", &kernel->outlet.stall, &kernel->pins.to_card);
    hold_back(kernel, "s_axis_call_req", &kernel->caller.stall, &kernel->pins.call);
    count_beat(&kernel->outlet.stall, &kernel->pins.to_card);
    count_beat(&kernel->caller.stall, &kernel->pins.call);
}

/* A card in reset holds nobody to what they had offered. */
static void check_handshake(const struct kernel *kernel, const char *port,
                            struct handshake *handshake, const struct axis *axis)
{
    if (!kernel->arguments.is_configured) {
        *handshake = (struct handshake){0};
        return;
    }
    const char *const fault = handshake_check(handshake, axis);

    if (fault) {
        kernel_halt(kernel, port, "%s", fault);
    }
}

static bool moves_beat(const struct kernel_pins *pins)
{
    return axis_fires(&pins->from_card) || axis_fires(&pins->to_card) || axis_fires(&pins->call) ||
           axis_fires(&pins->call_ack);
}

static bool is_idle(const struct kernel_pins *pins)
{
    return pins->idle && !pins->from_card.valid && !pins->to_card.valid && !pins->call.valid &&
           !pins->call_ack.valid;
}

/* Whatever has changed gets an edge, after which ap_idle has had its chance to fall. */
static bool needs_next_cycle(const struct kernel *kernel, cycle now)
{
    if (kernel->latest_change >= now || kernel->outlet.bytes > 0) {
        return true;
    }
    return !is_idle(&kernel->pins) && now - kernel->latest_change < kernel->patience;
}

/* It begins with the edge that ends the kernel's previous cycle, however long ago that was. */
void kernel_step(struct unit *unit, cycle now)
{
    struct kernel *const kernel = CONTAINER_OF(unit, struct kernel, unit);

    if (kernel->needs_reset) {
        reset(kernel, now);
    } else {
        instance_tick(kernel->instance, now);
    }
    drive_arguments(kernel);
    streams_drive(kernel);
    caller_drive(kernel);
    instance_settle(kernel->instance);
    stall_outputs(kernel);
    check_handshake(kernel, "s_axis_krnl", &kernel->outlet.handshake, &kernel->pins.to_card);
    check_handshake(kernel, "s_axis_call_req", &kernel->caller.handshake, &kernel->pins.call);
    if (kernel->cluster->runtime.is_halted) {
        return;
    }
    if (moves_beat(&kernel->pins)) {
        kernel->latest_change = now;
    }
    streams_sample(kernel, now);
    caller_sample(kernel, now);
    if (needs_next_cycle(kernel, now)) {
        unit_wake(unit, now + 1);
    }
}
