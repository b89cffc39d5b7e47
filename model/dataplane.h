/* The data plane, as the rest of a card sees it. It adds its units to the clock of its ports. */
#ifndef MODEL_DATAPLANE_H
#define MODEL_DATAPLANE_H

#include "model/ports.h"
#include "model/wait.h"

struct dataplane {
    /* Starts the receive path, with the rx buffers that exchange memory lists. */
    void (*start)(struct dataplane *dataplane, event_id cause);
    bool (*is_started)(const struct dataplane *dataplane);

    /*
     * Whether a receive for this session, source, tag and sequence number would find its message.
     * If not, the unit is woken by the next one.
     */
    bool (*has_message)(struct dataplane *dataplane, const struct header *wanted,
                        const struct unit *asker, cycle now);

    /* The soft reset: clears queues, address registers and messages, and stops the receive path. */
    void (*reset)(struct dataplane *dataplane);

    /* Drops moves that are stuck, and keeps received messages. Real cards have no such line. */
    void (*abandon_moves)(struct dataplane *dataplane);

    /* The rest explains hangs, and holds only when nothing can move. */
    bool (*find_wait)(const struct dataplane *dataplane, struct wait *wait);
    bool (*find_held)(const struct dataplane *dataplane, uint32_t position, struct held *held);
    bool (*lacks_rx_buffer)(const struct dataplane *dataplane);

    void (*destroy)(struct dataplane *dataplane);
};

/* Each factory says what its options are. Returns NULL when out of memory. */
typedef struct dataplane *dataplane_factory(struct ports *ports, const void *options);

/* Takes no options. */
dataplane_factory model_dataplane_create;

#endif
