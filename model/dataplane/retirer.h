/*
 * The retirer ends moves, in order.
 *
 * In: a job for each move, the statuses of the units that it used, and the rx buffers that it
 * claimed. Out: released buffers, one a cycle, and then the move's status.
 */
#ifndef MODEL_DATAPLANE_RETIRER_H
#define MODEL_DATAPLANE_RETIRER_H

#include "model/dataplane/rx_buffers.h"
#include "model/ports.h"

enum {
    UNITS_PER_MOVE = 3
};

struct retire_job {
    struct fifo *statuses[UNITS_PER_MOVE]; /* the sink's first; NULL for a unit that was not used */
    uint32_t errors;
    bool releases;
    event_id move;
};

struct claim {
    uint32_t buffer;
    bool ends_move;
};

struct retirer {
    struct ports *ports;
    struct rx_buffers *rx;
    struct unit unit;
    struct fifo jobs;
    struct fifo claims;
};

bool retirer_init(struct retirer *retirer, struct ports *ports, struct rx_buffers *rx);
void retirer_reset(struct retirer *retirer);
void retirer_destroy(struct retirer *retirer);

/* Frees the buffers of moves that will never end. */
void retirer_release_all(struct retirer *retirer, cycle now);

#endif
