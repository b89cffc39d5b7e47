/* How moves, bursts and reports lie on the data plane's pins. cclo_pkg.sv describes each field. */
#ifndef RTL_HARNESS_WIRE_H
#define RTL_HARNESS_WIRE_H

#include "model/ports.h"
#include "rtl/handshake.h"

enum {
    WIRE_HEADER_BYTES = 32, /* the rest of a header's beat is zeros */
    TX_USER_BURST = 32,     /* where these are in the tuser of eth_tx, after the header */
    TX_USER_COUNTER = 48,
};

enum burst_flag {
    BURST_HOST = 1 << 0,
    BURST_FIRST = 1 << 1,
    BURST_LAST = 1 << 2,
    BURST_IS_WRITE = 1 << 3,
    BURST_FROM_NETWORK = 1 << 4,
};

struct burst {
    uint64_t address;
    uint16_t bytes;
    uint16_t session;
    uint16_t buffer;
    uint8_t move;
    uint8_t flags;
};

enum report_flag {
    REPORT_IS_ACTIVE = 1 << 0,
    REPORT_DECODES = 1 << 1,
    REPORT_SHOWS_MESSAGE = 1 << 2,
    REPORT_IS_STARTED = 1 << 3,
    REPORT_LACKS_TX_ROOM = 1 << 4,
    REPORT_LACKS_KERNEL_DATA = 1 << 5,
    REPORT_IS_SEEKING = 1 << 6,
    REPORT_CLAIMS_ARE_FULL = 1 << 7,
    REPORT_HAS_SENDS = 1 << 8,
    REPORT_HAS_MOVES = 1 << 9,
    REPORT_LACKS_RX_BUFFER = 1 << 10,
};

static inline struct burst burst_at(const uint8_t *bytes)
{
    struct burst burst;

    memcpy(&burst, bytes, sizeof burst);
    return burst;
}

static inline uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;

    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline struct location burst_location(const struct burst *burst)
{
    return (struct location){burst->address, (burst->flags & BURST_HOST) != 0};
}

struct burst burst_of_packet(const struct fragment *packet);

void move_encode(const struct move *move, uint8_t id, uint8_t bytes[AXIS_BYTES]);

struct move_outline {
    uint32_t count;
    bool writes_memory; /* of this card */
};

struct move_outline move_outline_of(const uint8_t bytes[AXIS_BYTES]);

/* How many more notifications the firmware's queue takes, not counting those held back. */
uint8_t notification_room(const struct ports *ports, cycle now);

#endif
