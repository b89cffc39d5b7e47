/* Exchange memory: the words that the host, the firmware and the data plane all read and write. */
#ifndef MODEL_EXCHANGE_H
#define MODEL_EXCHANGE_H

#include <stdbool.h>
#include <stdint.h>

#include "core/registers.h"
#include "model/clock.h"

struct exchange {
    uint32_t *words;
    uint32_t bytes;
    struct exchange *twin; /* in lockstep, the RTL's copy */

    /* For firmware that polls a word: how often one has changed, and whom the next change wakes. */
    uint64_t changes;
    const struct unit *waiting_reader;
};

static inline bool exchange_contains(const struct exchange *exchange, uint64_t offset,
                                     uint64_t bytes)
{
    return offset % 4 == 0 && offset <= exchange->bytes && bytes <= exchange->bytes - offset;
}

/* Offsets come from the simulated program, so one past the end reads as 0 and is not written. */

static inline uint32_t exchange_read(const struct exchange *exchange, uint64_t offset)
{
    return offset < exchange->bytes ? exchange->words[offset / 4] : 0;
}

static inline void exchange_store(struct exchange *exchange, uint64_t offset, uint32_t value)
{
    if (offset >= exchange->bytes) {
        return;
    }
    exchange->changes += exchange->words[offset / 4] != value;
    exchange->words[offset / 4] = value;
    if (exchange->waiting_reader) {
        unit_wake_waiting(&exchange->waiting_reader,
                          clock_now(exchange->waiting_reader->clock) + 1);
    }
}

/* A write by the host or the firmware, which a twin gets too. */
static inline void exchange_write(struct exchange *exchange, uint64_t offset, uint32_t value)
{
    exchange_store(exchange, offset, value);
    if (exchange->twin) {
        exchange_store(exchange->twin, offset, value);
    }
}

static inline uint64_t exchange_read_address(const struct exchange *exchange, uint64_t offset)
{
    return exchange_read(exchange, offset) | (uint64_t)exchange_read(exchange, offset + 4) << 32;
}

/* How many rx buffers the card uses: what the host asked for, if its engine can track them. */
static inline uint32_t exchange_rx_buffer_count(const struct exchange *exchange)
{
    const uint32_t asked = exchange_read(exchange, REG_RX_BUFFER_COUNT);
    const uint32_t fit = (exchange->bytes - REG_RX_BUFFERS) / RX_ENTRY_BYTES;
    const uint32_t most = fit < MAX_RX_BUFFERS ? fit : MAX_RX_BUFFERS;

    return asked < most ? asked : most;
}

#endif
