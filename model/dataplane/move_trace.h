/* Puts a decoded move in the words of a trace. */
#ifndef MODEL_DATAPLANE_MOVE_TRACE_H
#define MODEL_DATAPLANE_MOVE_TRACE_H

#include "model/dataplane/move_check.h"

/* The addresses are those of op0, op1 and the result, as the decoder has worked them out. */
event_id trace_move(const struct ports *ports, const struct move *move, const uint64_t addresses[3],
                    const struct arithmetic *arithmetic);

#endif
