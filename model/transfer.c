#include "model/transfer.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/text.h"

/* `whose` begins the sentence. */
static void alert_stray_write(struct ports *ports, event_id cause, const char *whose,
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

/* Whether the burst has this result, and is the first that does. */
static bool is_first(bool *has_happened, bool happens)
{
    const bool was_unknown = !*has_happened;

    *has_happened |= happens;
    return happens && was_unknown;
}

bool transfer_read(struct ports *ports, struct read_port *port, const struct transfer *transfer,
                   uint32_t bytes, struct payload *burst, cycle now)
{
    const struct location from = transfer->at;
    const enum burst_result result =
        read_port_read(port, &ports->memories, from, bytes, now, burst);

    if (is_first(&transfer->faults->has_failed, result == BURST_BAD_ADDRESS)) {
        ports_report(ports, transfer->cause, "a move reads outside %s memory, at 0x%" PRIx64,
                     memory_name(from.host), from.address);
    } else if (is_first(&transfer->faults->has_alerted, result == BURST_SUSPECT)) {
        ports_alert(ports, MONITOR_UNWRITTEN_READ, transfer->cause,
                    "a move reads %s memory that nothing wrote, in the %u bytes at 0x%" PRIx64,
                    memory_name(from.host), bytes, from.address);
    }
    memories_select(&ports->memories, from.host)->transfers.reads += transfer->last;
    ports_stay_busy(ports, port->ready);
    return result != BURST_BAD_ADDRESS;
}

static enum burst_result write_burst(struct ports *ports, struct write_port *port,
                                     const struct transfer *transfer, struct payload *burst,
                                     cycle now)
{
    const enum burst_result result =
        write_port_write(port, &ports->memories, transfer->at, burst, now);

    memories_select(&ports->memories, transfer->at.host)->transfers.writes += transfer->last;
    ports_stay_busy(ports, port->all_acknowledged);
    return result;
}

bool transfer_write_result(struct ports *ports, struct write_port *port,
                           const struct transfer *transfer, struct payload *burst, cycle now)
{
    const uint64_t bytes = burst->bytes;
    const enum burst_result result = write_burst(ports, port, transfer, burst, now);

    if (is_first(&transfer->faults->has_failed, result == BURST_BAD_ADDRESS)) {
        ports_report(ports, transfer->cause, "a move writes outside %s memory, at 0x%" PRIx64,
                     memory_name(transfer->at.host), transfer->at.address);
    } else if (is_first(&transfer->faults->has_alerted, result == BURST_SUSPECT)) {
        alert_stray_write(ports, transfer->cause, "a move's result", transfer->at, bytes);
    }
    return result != BURST_BAD_ADDRESS;
}

bool transfer_write_received(struct ports *ports, struct write_port *port,
                             const struct transfer *transfer, uint32_t peer, struct payload *burst,
                             cycle now)
{
    const uint64_t bytes = burst->bytes;
    const enum burst_result result = write_burst(ports, port, transfer, burst, now);

    if (is_first(&transfer->faults->has_failed, result == BURST_BAD_ADDRESS)) {
        ports_report(ports, transfer->cause,
                     "data from rank %u goes outside %s memory, at 0x%" PRIx64, peer,
                     memory_name(transfer->at.host), transfer->at.address);
    } else if (is_first(&transfer->faults->has_alerted, result == BURST_SUSPECT)) {
        struct short_text whose;

        snprintf(whose.text, sizeof whose.text, "data from rank %u", peer);
        alert_stray_write(ports, transfer->cause, whose.text, transfer->at, bytes);
    }
    return result != BURST_BAD_ADDRESS;
}

bool transfer_fits_rx_buffer(const struct ports *ports, const struct header *header, event_id cause)
{
    const uint32_t buffer_bytes = exchange_read(&ports->exchange, REG_RX_BUFFER_BYTES);

    if (header->count > buffer_bytes) {
        ports_alert(ports, MONITOR_STRAY_WRITE, cause,
                    "a message of %u bytes from rank %u overruns an rx buffer of %u", header->count,
                    header->session, buffer_bytes);
    }
    return header->count <= buffer_bytes;
}
