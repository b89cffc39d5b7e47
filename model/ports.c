#include "model/ports.h"

#include <xxhash.h>

#include "core/error.h"

void ports_alert(const struct ports *ports, enum monitor monitor, event_id cause,
                 const char *format, ...)
{
    struct error finding;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&finding, format, arguments);
    va_end(arguments);
    trace_with_text(
        ports->runtime,
        (struct trace_event){
            .kind = TRACE_FINDING, .rank = ports->card, .cause = cause, .finding = {monitor}},
        finding.text);
    ports->observer->found(ports->observer, ports->card, clock_now(&ports->clock), monitor,
                           finding.text);
}

event_id ports_begin_message(const struct ports *ports, event_id cause, const struct header *header)
{
    const event_id event = ports_trace_message(ports, TRACE_MESSAGE, cause, header);

    if (ports->observer->sent) {
        ports->observer->sent(ports->observer, ports->card, header);
    }
    return event;
}

void ports_await_kernel_input(struct ports *ports)
{
    if (ports->kernel.input.data.last) {
        ports_stay_busy(ports, ports->kernel.input.data.last->stamp);
    }
}

static uint64_t hash_of(const struct payload *burst)
{
    uint8_t bytes[BURST_BYTES];

    payload_read(burst, bytes, burst->bytes);
    return XXH3_64bits(bytes, burst->bytes);
}

void ports_stream_out(struct ports *ports, event_id cause, uint8_t stream, struct payload *burst,
                      bool last, cycle now)
{
    CARD_TRACE(ports, TRACE_STREAM_OUT, cause, stream_out, stream, burst->bytes, hash_of(burst));
    kernel_port_output(&ports->kernel, stream, burst, last, now);
    ports_await_kernel_input(ports);
}
