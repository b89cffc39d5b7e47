/* Reads a move's arithmetic configuration, and refuses moves that the data plane cannot run. */
#ifndef MODEL_DATAPLANE_MOVE_CHECK_H
#define MODEL_DATAPLANE_MOVE_CHECK_H

#include "model/move.h"
#include "model/ports.h"

struct arithmetic {
    uint32_t plain_bytes;
    uint32_t compressed_bytes;
    bool on_compressed;
    enum alu_id alu_id;
};

static inline uint32_t element_bytes(const struct arithmetic *arithmetic, bool compressed)
{
    return compressed ? arithmetic->compressed_bytes : arithmetic->plain_bytes;
}

/* Returns 0, or reports the fault and returns the move's status. */
uint32_t move_check(const struct ports *ports, const struct move *move,
                    struct arithmetic *arithmetic);

/* Reports a message that does not suit what a receive still wants. Returns whether it fits. */
bool receive_check(const struct ports *ports, event_id move, uint32_t wanted_bytes,
                   uint32_t message_bytes, uint32_t peer);

#endif
