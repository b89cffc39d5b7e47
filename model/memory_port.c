#include "model/memory_port.h"

#include <string.h>

#include "core/util.h"
#include "model/stream.h"

/* Books a direction of the memory, and returns when it has answered. */
static cycle serve(cycle *free_at, const struct memory_timing *timing, uint32_t bytes, cycle now)
{
    *free_at =
        max64(*free_at, now) + (bytes + timing->bytes_per_cycle - 1) / timing->bytes_per_cycle;
    return *free_at + timing->latency_cycles;
}

void read_port_book(struct read_port *port, struct timed_memory *memory, uint32_t bytes, cycle now)
{
    const cycle first_beat = max64(port->ready, now + memory->timing.latency_cycles);

    port->ready = max64(first_beat + beats_in(bytes),
                        serve(&memory->reads_free_at, &memory->timing, bytes, now));
}

void write_port_book(struct write_port *port, struct timed_memory *memory, uint32_t bytes,
                     cycle now)
{
    port->all_acknowledged = max64(port->all_acknowledged + 1,
                                   serve(&memory->writes_free_at, &memory->timing, bytes, now));
    port->acknowledged[port->oldest] = port->all_acknowledged;
    port->oldest = (port->oldest + 1) % WRITES_IN_FLIGHT;
}

enum burst_result read_port_read(struct read_port *port, struct memories *memories,
                                 struct location from, uint32_t bytes, cycle now,
                                 struct payload *burst)
{
    struct timed_memory *const memory = memories_select(memories, from.host);
    const bool valid = memory_contains(&memory->contents, from.address, bytes);
    const uint32_t padded_bytes = beats_in(bytes) * BEAT_BYTES;

    read_port_book(port, memory, bytes, now);
    if (memories->no_payload) {
        payload_extend_blank(memories->pools, burst, padded_bytes);
        return valid ? BURST_OK : BURST_BAD_ADDRESS;
    }
    struct data_block *const page =
        valid ? memory_lend_page(&memory->contents, from.address, bytes) : NULL;

    if (page) {
        payload_extend_with(memories->pools, burst, page, bytes);
        return BURST_OK;
    }
    uint8_t *const data = payload_extend(memories->pools, burst, padded_bytes);

    if (!valid) {
        memset(data, 0, padded_bytes);
        return BURST_BAD_ADDRESS;
    }
    memset(data + bytes, 0, padded_bytes - bytes);
    return memory_read(&memory->contents, from.address, data, bytes) ? BURST_OK : BURST_SUSPECT;
}

bool write_port_has_room(const struct write_port *port, const struct unit *writer, cycle now)
{
    return unit_reached(writer, port->acknowledged[port->oldest], now);
}

enum burst_result write_port_write(struct write_port *port, struct memories *memories,
                                   struct location to, struct payload *burst, cycle now)
{
    struct timed_memory *const memory = memories_select(memories, to.host);
    const uint32_t bytes = (uint32_t)burst->bytes;
    const bool valid = memory_contains(&memory->contents, to.address, bytes);
    const bool in_buffer = memory_has_buffer(&memory->contents, to.address, bytes);

    write_port_book(port, memory, bytes, now);
    for (const struct slice *slice = burst->first; valid && slice; slice = slice->next) {
        memory_write_slice(&memory->contents, to.address, slice);
        if (memory->mirror) {
            memory->mirror->write(memory->mirror, to.address, slice->data, slice->bytes);
        }
        to.address += slice->bytes;
    }
    payload_clear(memories->pools, burst);
    if (!valid) {
        return BURST_BAD_ADDRESS;
    }
    return in_buffer ? BURST_OK : BURST_SUSPECT;
}
