/*
 * Finds the two flows of a connection. A packet names only the queue pair that it goes to, so all
 * that ties an answer to its requests is the hosts and the packet number.
 *
 * A flow without a partner waits in the rooms for its two latest stretches of packet numbers, and
 * an answer looks into one room. So its cost does not grow with the number of flows.
 */
#ifndef NET_CAPTURE_PAIRING_H
#define NET_CAPTURE_PAIRING_H

#include "net/capture/flow.h"

/* A zeroed one is empty. */
struct pairing {
    void *rooms; /* a search tree */
};

/* For a flow without a partner that has sent this number. Gives false when out of memory. */
bool pairing_wait(struct pairing *pairing, struct flow *flow, uint32_t psn);

/*
 * For a flow without a partner that has answered. Of several that fit its latest answer equally
 * well it takes none, since a later answer may tell; but at the end it takes the oldest.
 */
void pairing_match(struct pairing *pairing, struct flow *flow, bool is_at_end);

void pairing_free(struct pairing *pairing);

#endif
