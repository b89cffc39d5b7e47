/* Follows calls through the firmware, and does the card's part of those that configure it. */
#include <string.h>

#include "model/dataplane.h"
#include "sim/firmware/cpu.h"

/* A return code does not say whose it is, but a call that lies in the retry queue is not at work.
 */
const struct taken_call *calls_running(const struct cpu *cpu)
{
    for (uint32_t age = 0; cpu->call_count > 1 && age < cpu->call_count; age++) {
        if (!words_hold_call(&cpu->incoming[CCLOSIM_RETRIES], &cpu->calls[age].request.words)) {
            return &cpu->calls[age];
        }
    }
    return cpu->call_count > 0 ? &cpu->calls[0] : NULL;
}

event_id calls_cause(const struct cpu *cpu)
{
    const struct taken_call *const call = calls_running(cpu);

    return call ? call->request.event : 0;
}

void calls_take(struct cpu *cpu, const struct call_request *request)
{
    cpu->era += cpu->call_count == 0;
    cpu->calls[cpu->call_count++] = (struct taken_call){*request, cpu->now, ++cpu->calls_taken};
    cpu->orders = (struct orders){0};
    cpu->has_reset = false;
    if (has_communicator(request->words.operation)) {
        cpu->latest_comm = request->words.comm;
    }
    words_put_call(&cpu->incoming[CCLOSIM_CALLS], &request->words);
}

static void trace_limits(const struct cpu *cpu, enum trace_kind kind)
{
    const struct trace_limits *const limits = &cpu->limits;

    CARD_TRACE(cpu->ports, kind, calls_cause(cpu), limits, limits->eager_bytes,
               limits->rendezvous_bytes, limits->rx_buffer_bytes, limits->lost_notifications);
}

void calls_reset_card(struct cpu *cpu)
{
    struct ports *const ports = cpu->ports;

    cpu->limits.lost_notifications += cpu->incoming[CCLOSIM_PENDING].count / RENDEZVOUS_WORDS;
    ports_soft_reset(ports, calls_cause(cpu));
    for (enum cclosim_channel channel = CCLOSIM_MOVES; channel < CCLOSIM_CHANNEL_COUNT; channel++) {
        cpu->incoming[channel].count = 0;
    }
    channels_drop_unfinished(cpu);
    cpu->has_reset = true;
    trace_limits(cpu, TRACE_RESET);
}

/* The limits are the firmware's own variables. Traces show those that it has accepted. */
static void follow_config(struct cpu *cpu, const struct call_request *request, bool is_accepted)
{
    struct trace_limits *const limits = &cpu->limits;
    const struct call_words *const words = &request->words;

    if (words->function == CONFIG_SOFT_RESET && is_accepted && !cpu->has_reset) {
        calls_reset_card(cpu);
    } else if (words->function == CONFIG_ENABLE_PACKETS && is_accepted) {
        cpu->ports->dataplane->start(cpu->ports->dataplane, request->event);
    } else if (words->function == CONFIG_EAGER_LIMIT) {
        limits->rx_buffer_bytes = exchange_read(&cpu->ports->exchange, REG_RX_BUFFER_BYTES);
        limits->eager_bytes = is_accepted ? words->count : limits->eager_bytes;
        trace_limits(cpu, TRACE_LIMITS);
    } else if (words->function == CONFIG_RENDEZVOUS_LIMIT) {
        limits->rendezvous_bytes = is_accepted ? words->count : limits->rendezvous_bytes;
        trace_limits(cpu, TRACE_LIMITS);
    }
}

static void end_call(struct cpu *cpu, uint32_t age, uint32_t return_code)
{
    struct ports *const ports = cpu->ports;
    const cycle now = clock_now(&ports->clock);
    const struct call_ending ending = {
        .controller = cpu->calls[age].request.controller,
        .return_code = return_code,
        .cycles = (uint32_t)(now - cpu->calls[age].started),
    };

    /* Firmware in ACCL's emulation mode has no counter, and writes whole microseconds here. */
    ports_end_call(ports, ending);
    cpu->call_count--;
    memmove(&cpu->calls[age], &cpu->calls[age + 1], (cpu->call_count - age) * sizeof *cpu->calls);
    cpu->orders = (struct orders){0};
    rest_note_progress(cpu);
}

void calls_answer(struct cpu *cpu, uint32_t return_code)
{
    const struct taken_call *const call = calls_running(cpu);

    if (!call) {
        native_stop(cpu, "it gives a return code, and has no call to end");
        return;
    }
    if (call->request.words.operation == OP_CONFIG) {
        follow_config(cpu, &call->request, return_code == 0);
    } else {
        buffers_check_released(cpu, call);
    }
    end_call(cpu, (uint32_t)(call - cpu->calls), return_code);
}

void calls_fail(struct cpu *cpu, uint32_t return_code)
{
    struct fifo *const untaken = &cpu->ports->calls;
    const cycle now = clock_now(&cpu->ports->clock);

    for (; untaken->count > 0; fifo_pop(untaken, now)) {
        const struct call_request *const request = fifo_item(untaken, 0);

        cpu->calls[cpu->call_count++] = (struct taken_call){*request, now, ++cpu->calls_taken};
    }
    while (cpu->call_count > 0) {
        end_call(cpu, 0, return_code);
    }
}
