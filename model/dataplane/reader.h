/*
 * A reader fetches one operand from memory.
 *
 * In: commands. Out: read requests, a stream of beats, and a status for each move.
 * It asks for one burst a cycle while its stream has room, so reads run ahead of their use.
 */
#ifndef MODEL_DATAPLANE_READER_H
#define MODEL_DATAPLANE_READER_H

#include "model/transfer.h"

struct read_command {
    struct location from;
    uint32_t bytes;
    uint32_t errors; /* to pass on in the status */
    bool ends_move;
    event_id move;
};

struct reader {
    struct ports *ports;
    uint32_t index;
    struct unit unit;
    struct fifo commands;
    struct fifo statuses;
    struct stream data;

    struct read_port port;
    uint32_t errors;
    struct transfer_faults faults; /* in this move */
};

bool reader_init(struct reader *reader, struct ports *ports, uint32_t index);
void reader_reset(struct reader *reader);
void reader_destroy(struct reader *reader);

#endif
