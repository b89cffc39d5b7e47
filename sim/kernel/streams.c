/* The FIFOs between a card's bursts and a kernel's beats. */
#include <stdlib.h>
#include <string.h>

#include "sim/access.h"
#include "sim/kernel/state.h"

enum {
    MOST_QUEUED_MIB = 256,
    GAP_CYCLES = 16, /* a pause this long ends a burst */
};

struct queued_burst {
    struct queued_burst *next;
    uint32_t bytes;
    uint8_t stream;
    bool is_last;
    uint8_t data[];
};

void inlet_add(struct kernel *kernel, uint8_t stream, const struct payload *data, bool last)
{
    struct inlet *const inlet = &kernel->inlet;
    const uint32_t bytes = (uint32_t)data->bytes;

    if (bytes == 0) {
        return;
    }
    if (inlet->beats >= MOST_QUEUED_MIB * MIB / BEAT_BYTES) {
        kernel_halt(kernel, "m_axis_krnl", "it has fallen %d MiB behind what the card sends",
                    MOST_QUEUED_MIB);
        return;
    }
    struct queued_burst *const burst = malloc(sizeof *burst + bytes);

    if (!burst) {
        kernel->cluster->runtime.out_of_memory = true;
        return;
    }
    *burst = (struct queued_burst){.bytes = bytes, .stream = stream, .is_last = last};
    payload_read(data, burst->data, bytes);
    *(inlet->first ? &inlet->last->next : &inlet->first) = burst;
    inlet->last = burst;
    inlet->beats += beats_in(bytes);
}

static void drop_first_burst(struct inlet *inlet)
{
    struct queued_burst *const burst = inlet->first;

    inlet->first = burst->next;
    inlet->taken_bytes = 0;
    free(burst);
}

void inlet_clear(struct inlet *inlet)
{
    while (inlet->first) {
        drop_first_burst(inlet);
    }
    inlet->beats = 0;
}

static void offer_beat(const struct inlet *inlet, struct axis *axis)
{
    const struct queued_burst *const burst = inlet->first;

    axis->valid = burst != NULL;
    if (!burst) {
        return;
    }
    const uint32_t rest = burst->bytes - inlet->taken_bytes;
    const uint32_t bytes = min32(rest, BEAT_BYTES);

    memcpy(axis->data, burst->data + inlet->taken_bytes, bytes);
    memset(axis->data + bytes, 0, BEAT_BYTES - bytes);
    axis->keep = keep_of(rest);
    axis->last = burst->is_last && bytes == rest;
    axis->dest = burst->stream;
}

static void drop_beat(struct inlet *inlet)
{
    inlet->beats--;
    inlet->taken_bytes += BEAT_BYTES;
    if (inlet->taken_bytes >= inlet->first->bytes) {
        drop_first_burst(inlet);
    }
}

/* If not, the card wakes the kernel when it takes something. */
static bool card_has_room(struct kernel *kernel)
{
    struct stream *const input = &kernel->card->ports.kernel.input;
    const bool has_room = input->data.bytes + kernel->outlet.bytes < MOST_UNUSED_BYTES;

    input->waiting_writer = has_room ? NULL : &kernel->unit;
    return has_room;
}

void streams_drive(struct kernel *kernel)
{
    offer_beat(&kernel->inlet, &kernel->pins.from_card);
    kernel->pins.to_card.ready = kernel->arguments.is_configured && card_has_room(kernel);
}

void outlet_flush(struct kernel *kernel)
{
    struct outlet *const outlet = &kernel->outlet;

    if (outlet->bytes > 0) {
        access_stream_in(kernel->cluster, kernel->rank, outlet->burst, outlet->bytes);
        outlet->bytes = 0;
    }
}

/* As ACCL's does, the card takes whole beats by a call's count, whatever else comes with them. */
static void gather_beat(struct outlet *outlet, const struct axis *axis, cycle now)
{
    memcpy(outlet->burst + outlet->bytes, axis->data, BEAT_BYTES);
    outlet->bytes += BEAT_BYTES;
    outlet->latest_beat = now;
}

void streams_sample(struct kernel *kernel, cycle now)
{
    struct outlet *const outlet = &kernel->outlet;

    if (axis_fires(&kernel->pins.from_card)) {
        drop_beat(&kernel->inlet);
        kernel->tally.beats_in++;
    }
    if (axis_fires(&kernel->pins.to_card)) {
        gather_beat(outlet, &kernel->pins.to_card, now);
        kernel->tally.beats_out++;
    }
    if (outlet->bytes == BURST_BYTES || now >= outlet->latest_beat + GAP_CYCLES) {
        outlet_flush(kernel);
    }
}
