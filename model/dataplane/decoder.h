/*
 * The decoder turns each move into jobs for the other units.
 *
 * In: moves, and the table of pending messages. Out: jobs, claims on rx buffers, and inbound
 * sequence numbers. It holds the address registers. For a receive it then seeks one message after
 * another until it has all the bytes, and takes no other move meanwhile.
 */
#ifndef MODEL_DATAPLANE_DECODER_H
#define MODEL_DATAPLANE_DECODER_H

#include "model/dataplane/lane.h"
#include "model/dataplane/packetizer.h"
#include "model/dataplane/reader.h"
#include "model/dataplane/retirer.h"
#include "model/dataplane/rx_buffers.h"
#include "model/dataplane/writer.h"
#include "model/move.h"

/* The units that a move passes through after the decoder. */
struct pipeline {
    struct reader readers[2];
    struct lane lane;
    struct writer writer;
    struct packetizer packetizer;
    struct retirer retirer;
};

enum decoder_state {
    DECODER_IDLE,
    DECODER_DECODING,
    DECODER_SEEKING,
};

struct decoder {
    struct ports *ports;
    struct pipeline *pipeline;
    struct rx_buffers *rx;
    struct unit unit;

    enum decoder_state state;
    cycle busy_until;
    struct move move;
    event_id event; /* the move's */
    uint32_t unreceived_bytes;
    struct address_register op0;
    struct address_register op1;
    struct address_register result;
};

void decoder_init(struct decoder *decoder, struct ports *ports, struct pipeline *pipeline,
                  struct rx_buffers *rx);
void decoder_reset(struct decoder *decoder);

/* The message that it seeks next, while its state is DECODER_SEEKING. */
struct rx_message decoder_wanted(const struct decoder *decoder);

#endif
