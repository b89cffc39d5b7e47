/*
 * The depacketizer takes packets from the network, one at a time, a beat a cycle.
 *
 * In: packets, and enqueued rx buffers. Out: bursts to memory or to the kernel, landed messages,
 * and notifications for the firmware.
 *
 * Packets of different sessions may interleave. An eager message that finds no enqueued buffer
 * stalls everything behind it. One that is longer than its buffer overruns it.
 */
#ifndef MODEL_DATAPLANE_DEPACKETIZER_H
#define MODEL_DATAPLANE_DEPACKETIZER_H

#include "model/dataplane/rx_buffers.h"
#include "model/transfer.h"

/* What is known of the message that a session is in the middle of. */
struct inbound {
    struct header header;
    uint32_t buffer;
    uint64_t next_address;
    bool is_open;
    bool has_buffer;
    struct transfer_faults faults;
};

struct depacketizer {
    struct ports *ports;
    struct rx_buffers *rx;
    struct unit unit;

    struct inbound *sessions;
    struct write_port port;
    struct fragment packet; /* on its way in until `busy_until` */
    cycle busy_until;
    bool lacks_rx_buffer;
};

bool depacketizer_init(struct depacketizer *depacketizer, struct ports *ports,
                       struct rx_buffers *rx);
void depacketizer_reset(struct depacketizer *depacketizer);
void depacketizer_destroy(struct depacketizer *depacketizer);

#endif
