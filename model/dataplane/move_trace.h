/* Puts a decoded move in the words of a trace. */
#ifndef MODEL_DATAPLANE_MOVE_TRACE_H
#define MODEL_DATAPLANE_MOVE_TRACE_H

#include "model/dataplane/decoder.h"
#include "model/dataplane/move_check.h"

/* The decoder has loaded its address registers. */
event_id trace_move(const struct decoder *decoder, const struct arithmetic *arithmetic);

#endif
