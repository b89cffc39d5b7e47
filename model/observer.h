/* How cards tell their owner what happens. The functions must not call back into a card. */
#ifndef MODEL_OBSERVER_H
#define MODEL_OBSERVER_H

#include "core/payload.h"
#include "core/time.h"
#include "model/message.h"

struct card_observer {
    /* A mistake of the simulated program. */
    void (*found)(struct card_observer *observer, uint32_t card, cycle when, const char *text);

    /* The start of a message. A write has a header here, though not on the wire. May be NULL. */
    void (*sent)(struct card_observer *observer, uint32_t card, const struct header *header);

    /* A burst of output on a kernel stream. `last` ends a move or message. May be NULL. */
    void (*streamed)(struct card_observer *observer, uint32_t card, uint8_t stream,
                     const struct payload *data, bool last);

    void (*call_ended)(struct card_observer *observer, uint32_t card, uint32_t controller);
};

#endif
