/* How cards tell their owner what happens. The functions must not call back into a card. */
#ifndef MODEL_OBSERVER_H
#define MODEL_OBSERVER_H

#include "core/payload.h"
#include "core/time.h"
#include "model/errata/errata.h"
#include "model/message.h"
#include "traces/event.h"

struct card_observer {
    /* A mistake of the simulated program. */
    void (*found)(struct card_observer *observer, uint32_t card, cycle when, enum monitor monitor,
                  const char *text);

    /* The real design would fail at what this card has just been asked. May be NULL. */
    void (*predicted)(struct card_observer *observer, uint32_t card, enum erratum erratum);

    /* The start of a message. A write has a header here, though not on the wire. May be NULL. */
    void (*sent)(struct card_observer *observer, uint32_t card, const struct header *header);

    /* A burst of output on a kernel stream. `last` ends a move or message. May be NULL. */
    void (*streamed)(struct card_observer *observer, uint32_t card, uint8_t stream,
                     const struct payload *data, bool last);

    void (*call_ended)(struct card_observer *observer, uint32_t card, uint32_t controller);
};

/* How cards tell the monitors that watch a whole cluster. These may look at any card. */
struct card_watcher {
    void (*call_started)(struct card_watcher *watcher, uint32_t card, uint32_t controller);
    void (*call_ended)(struct card_watcher *watcher, uint32_t card, uint32_t controller);

    /* A soft reset is about to clear the card. */
    void (*resetting)(struct card_watcher *watcher, uint32_t card, event_id call);
};

#endif
