#include "rtl/lockstep/beats.h"

#include <inttypes.h>

#include "core/array.h"

enum {
    SHOWN_BYTES = 8
};

static const char *const channel_names[CHANNEL_COUNT] = {
    [CHANNEL_RX] = "s_axis_eth_rx",
    [CHANNEL_WRITE1] = "m_axis_write1",
    [CHANNEL_KERNEL_FROM_NETWORK] = "m_axis_krnl",
    [CHANNEL_NOTIFICATION] = "m_axis_notification",
    [CHANNEL_SHOWN] = "notifications_shown_o",
    [CHANNEL_LANDING] = "exchange_write_o (rx buffer filled)",
    [CHANNEL_ENQUEUE] = "exchange_write_o (rx buffer enqueued)",
    [CHANNEL_MOVE] = "s_axis_move",
    [CHANNEL_INBOUND] = "exchange_write_o (inbound sequence number)",
    [CHANNEL_READ0] = "m_axis_read0_cmd",
    [CHANNEL_READ1] = "m_axis_read1_cmd",
    [CHANNEL_FROM_KERNEL] = "s_axis_krnl",
    [CHANNEL_WRITE0] = "m_axis_write0",
    [CHANNEL_KERNEL_RESULT] = "m_axis_krnl",
    [CHANNEL_OFFER] = "s_axis_offer",
    [CHANNEL_TX_OFFER] = "m_axis_eth_tx",
    [CHANNEL_TX] = "m_axis_eth_tx",
    [CHANNEL_WRITE_HEADER] = "m_axis_eth_tx_tuser",
    [CHANNEL_OUTBOUND] = "exchange_write_o (outbound sequence number)",
    [CHANNEL_RELEASE] = "exchange_write_o (rx buffer released)",
    [CHANNEL_STATUS] = "m_axis_status",
};

const char *channel_name(enum channel channel)
{
    return channel_names[channel];
}

enum channel channel_of_writer(enum exchange_writer writer)
{
    static const enum channel channels[EXCHANGE_WRITER_COUNT] = {
        [WRITES_INBOUND] = CHANNEL_INBOUND, [WRITES_OUTBOUND] = CHANNEL_OUTBOUND,
        [WRITES_ENQUEUE] = CHANNEL_ENQUEUE, [WRITES_LANDING] = CHANNEL_LANDING,
        [WRITES_RELEASE] = CHANNEL_RELEASE,
    };

    return channels[writer];
}

bool beats_add(struct beats *beats, const struct beat *beat)
{
    if (beats->head > beats->count) {
        memmove(beats->items, beats->items + beats->head, beats->count * sizeof *beat);
        beats->head = 0;
    }
    const size_t place = beats->head + beats->count;

    if (!array_reserve(&beats->items, &beats->capacity, place + 1, sizeof *beat)) {
        return false;
    }
    beats->items[place] = *beat;
    beats->count++;
    return true;
}

struct beat beat_of_burst(const struct burst *burst, uint32_t offset, cycle when)
{
    const bool ends_burst = offset + BEAT_BYTES >= burst->bytes;
    const int left_out = (offset > 0 ? BURST_FIRST : 0) | (ends_burst ? 0 : BURST_LAST);

    return (struct beat){
        .when = when,
        .address = burst->address + offset,
        .bytes = min32(burst->bytes - offset, BEAT_BYTES),
        .destination = burst->session,
        .flags = (uint8_t)(burst->flags & ~left_out),
        .ends_burst = ends_burst,
    };
}

struct beat beat_of_word(uint64_t address, uint32_t value, cycle when)
{
    struct beat beat = {.when = when, .address = address, .bytes = sizeof value};

    memcpy(beat.data, &value, sizeof value);
    return beat;
}

struct beat beat_of_notification(const uint8_t *header, bool write_failed, cycle when)
{
    struct beat beat = {.when = when, .bytes = WIRE_HEADER_BYTES + 1};

    memcpy(beat.data, header, WIRE_HEADER_BYTES);
    beat.data[WIRE_HEADER_BYTES] = write_failed;
    return beat;
}

static bool has_address(enum channel channel, const struct beat *beat)
{
    switch (channel) {
    case CHANNEL_TX:
    case CHANNEL_TX_OFFER:
    case CHANNEL_RX:
        return (beat->flags & BURST_IS_WRITE) != 0;
    case CHANNEL_KERNEL_RESULT:
    case CHANNEL_KERNEL_FROM_NETWORK:
    case CHANNEL_FROM_KERNEL:
    case CHANNEL_WRITE_HEADER:
    case CHANNEL_MOVE:
    case CHANNEL_OFFER:
    case CHANNEL_NOTIFICATION:
    case CHANNEL_SHOWN:
    case CHANNEL_STATUS:
        return false;
    default:
        return true;
    }
}

/* Some bytes of its data from `offset`, as a little-endian number. */
static uint64_t data_at(const struct beat *beat, uint32_t offset)
{
    uint64_t value = 0;

    memcpy(&value, beat->data + offset, min32(beat->bytes - offset, SHOWN_BYTES));
    return value;
}

static struct error describe(enum channel channel, const struct beat *beat)
{
    struct error place = {""};
    struct error text;

    if (has_address(channel, beat)) {
        error_set(&place, " for address 0x%" PRIx64, beat->address);
    }
    if (channel == CHANNEL_READ0 || channel == CHANNEL_READ1) {
        error_set(&text, "a request%s", place.text);
    } else {
        error_set(&text, "a beat%s that begins 0x%" PRIx64, place.text, data_at(beat, 0));
    }
    return text;
}

static bool differ_in(const char *what, uint64_t model, uint64_t rtl, struct error *how)
{
    if (model != rtl) {
        error_set(how, "%s is 0x%" PRIx64 " in the model, and 0x%" PRIx64 " in the RTL", what,
                  model, rtl);
    }
    return model != rtl;
}

static bool data_differs(const struct beat *model, const struct beat *rtl, struct error *how)
{
    for (uint32_t offset = 0; offset < model->bytes; offset += SHOWN_BYTES) {
        if (data_at(model, offset) != data_at(rtl, offset)) {
            struct error what;

            error_set(&what, "the data of bytes %u to %u", offset,
                      min32(offset + SHOWN_BYTES, model->bytes) - 1);
            return differ_in(what.text, data_at(model, offset), data_at(rtl, offset), how);
        }
    }
    return false;
}

static bool places_differ(const struct beat *model, const struct beat *rtl, struct error *how)
{
    return differ_in("the address", model->address, rtl->address, how) ||
           differ_in("the host flag", model->flags & BURST_HOST, rtl->flags & BURST_HOST, how);
}

bool beats_differ(enum channel channel, const struct beat *model, const struct beat *rtl,
                  bool ignores_cycles, struct error *how)
{
    const uint8_t marks = BURST_FIRST | BURST_LAST | BURST_IS_WRITE;

    if (!model || !rtl) {
        error_set(how, "the %s has %s, and the %s has none", model ? "model" : "RTL",
                  describe(channel, model ? model : rtl).text, model ? "RTL" : "model");
        return true;
    }
    return (has_address(channel, model) && places_differ(model, rtl, how)) ||
           differ_in("the number of bytes", model->bytes, rtl->bytes, how) ||
           data_differs(model, rtl, how) ||
           differ_in("the session or stream", model->destination, rtl->destination, how) ||
           differ_in("the flags' value", model->flags & marks, rtl->flags & marks, how) ||
           (!ignores_cycles && differ_in("tlast", model->ends_burst, rtl->ends_burst, how));
}
