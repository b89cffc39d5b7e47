/*
 * The packetizer turns results into messages.
 *
 * In: jobs, a stream of beats, and the firmware's address messages, which go first between
 * messages. Out: bursts to the network, outbound sequence numbers, and a status for each job.
 *
 * An eager job is cut at the peer's largest segment, and not at its rx buffers. Each message takes
 * whole beats from the stream, so a cut within a beat loses the rest of that beat. A rendezvous job
 * is one write and a done message.
 */
#ifndef MODEL_DATAPLANE_PACKETIZER_H
#define MODEL_DATAPLANE_PACKETIZER_H

#include "model/ports.h"

struct send_job {
    struct header header; /* its count is the bytes that no message has been begun for */
    uint32_t segment_bytes;
    uint32_t outbound; /* where the peer's sequence number is */
    event_id move;
};

struct packetizer {
    struct ports *ports;
    struct unit unit;
    struct fifo jobs;
    struct fifo statuses;
    struct stream data;

    struct header message; /* the one under way, or the latest */
    event_id event;        /* of that message */
    event_id cause;        /* likewise */
    uint32_t unsent_bytes; /* likewise */
    struct fragment burst; /* on its way out until `busy_until` */
    cycle busy_until;
};

bool packetizer_init(struct packetizer *packetizer, struct ports *ports);
void packetizer_reset(struct packetizer *packetizer);
void packetizer_destroy(struct packetizer *packetizer);

#endif
