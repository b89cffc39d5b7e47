/*
 * The rx-buffer engine keeps the buffers' entries in exchange memory.
 *
 * In: messages that have landed in a buffer, and buffers that a move has released. Out: enqueued
 * buffers for the depacketizer, and a table of pending messages for the decoder to seek in.
 *
 * When started, it sweeps the entries once and enqueues the idle ones. After that it enqueues
 * buffers in the order of their release. An entry keeps the facts of its last message.
 */
#ifndef MODEL_DATAPLANE_RX_BUFFERS_H
#define MODEL_DATAPLANE_RX_BUFFERS_H

#include "model/ports.h"

struct rx_message {
    uint32_t buffer;
    uint32_t session;
    uint32_t source;
    uint32_t tag;
    uint32_t sequence;
    uint32_t bytes;
    bool failed;
    event_id event;
};

struct rx_release {
    uint32_t buffer;
    event_id event;
};

struct rx_pending {
    struct rx_message message;
    cycle since;
};

struct rx_buffers {
    struct ports *ports;
    struct unit enqueuer;
    struct unit lander;
    struct fifo released; /* of struct rx_release */
    struct fifo enqueued; /* of buffer indices */
    struct fifo landed;   /* of struct rx_message */

    bool started;
    event_id started_by;
    uint32_t count;
    uint32_t swept;
    cycle enqueuer_busy_until;
    cycle lander_busy_until;
    const struct unit *waiting_seeker;
    const struct unit *waiting_prober;
    uint32_t pending_count;
    struct rx_pending *pending; /* oldest first */
};

bool rx_buffers_init(struct rx_buffers *rx, struct ports *ports);
void rx_buffers_reset(struct rx_buffers *rx);
void rx_buffers_start(struct rx_buffers *rx, event_id cause, cycle now);
void rx_buffers_destroy(struct rx_buffers *rx);

/*
 * Takes the oldest message with the wanted source, tag and sequence number, and fills in the rest
 * of `wanted`. If there is none, the seeker is woken by the next message.
 *
 * The session must match too. ACCL's design leaves that out, and so confuses two cards that have
 * the same rank in two communicators.
 */
bool rx_buffers_seek(struct rx_buffers *rx, struct rx_message *wanted, const struct unit *seeker,
                     cycle now);

/* Whether a seek would succeed. */
bool rx_buffers_probe(struct rx_buffers *rx, const struct rx_message *wanted,
                      const struct unit *prober, cycle now);

void rx_buffers_release(struct rx_buffers *rx, uint32_t buffer, event_id cause, cycle now);

#endif
