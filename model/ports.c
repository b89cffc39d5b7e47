#include "model/ports.h"

#include <inttypes.h>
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

void ports_alert_stray_write(struct ports *ports, event_id cause, const char *whose,
                             struct location to, uint64_t bytes)
{
    const struct memory *const memory = &memories_select(&ports->memories, to.host)->contents;
    const struct memory *const other = &memories_select(&ports->memories, !to.host)->contents;
    const uint64_t inside = ranges_run(&memory->buffers, to.address);

    if (inside > 0) {
        ports_alert(ports, MONITOR_STRAY_WRITE, cause,
                    "%s passes the end of a buffer in %s memory, at 0x%" PRIx64, whose,
                    memory_name(to.host), to.address + inside);
    } else if (memory_has_buffer(other, to.address, bytes)) {
        ports_alert(ports, MONITOR_STRAY_WRITE, cause,
                    "%s goes to %s memory at 0x%" PRIx64 ", but that buffer is in %s memory", whose,
                    memory_name(to.host), to.address, memory_name(!to.host));
    } else {
        ports_alert(ports, MONITOR_STRAY_WRITE, cause,
                    "%s goes to %s memory at 0x%" PRIx64 ", where there is no buffer", whose,
                    memory_name(to.host), to.address);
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
}
