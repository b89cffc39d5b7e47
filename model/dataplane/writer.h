/*
 * The writer delivers results that stay on this card.
 *
 * In: jobs, and a stream of beats. Out: bursts to memory or to the kernel, and a status for each
 * job once memory has acknowledged all of it.
 */
#ifndef MODEL_DATAPLANE_WRITER_H
#define MODEL_DATAPLANE_WRITER_H

#include "model/transfer.h"

enum write_target {
    WRITE_NOWHERE,
    WRITE_MEMORY,
    WRITE_KERNEL,
};

struct write_job {
    enum write_target target;
    struct location to;
    uint8_t stream;
    uint32_t bytes;
    struct transfer_faults faults;
    event_id move;
};

struct writer {
    struct ports *ports;
    struct unit unit;
    struct fifo jobs;
    struct fifo statuses;
    struct stream data;

    struct write_port port;
    struct payload burst; /* on its way out until `busy_until` */
    cycle busy_until;
};

bool writer_init(struct writer *writer, struct ports *ports);
void writer_reset(struct writer *writer);
void writer_destroy(struct writer *writer);

#endif
