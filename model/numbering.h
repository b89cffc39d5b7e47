/* The monitor of outbound sequence numbers: each eager message must carry the next of its counter.
 */
#ifndef MODEL_NUMBERING_H
#define MODEL_NUMBERING_H

#include "model/message.h"
#include "traces/event.h"

struct ports;

struct watched_counter {
    uint32_t next;
    uint32_t epoch;
};

struct numbering {
    struct watched_counter *counters; /* a place for each rank's entry that could exist */
    uint32_t epoch;
};

/* Free `counters` in the end. */
bool numbering_init(struct numbering *numbering, uint32_t exchange_bytes);

/* After a reset, the counters may start anywhere. */
static inline void numbering_forget(struct numbering *numbering)
{
    numbering->epoch++;
}

/* To be shown each eager message and write, with the offset of the counter that it read. */
void numbering_check(struct ports *ports, uint32_t counter, const struct header *message,
                     event_id cause);

#endif
