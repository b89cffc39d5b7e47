/* All the flows of a capture, and the queue pairs that they make up. */
#ifndef NET_CAPTURE_FLOWS_H
#define NET_CAPTURE_FLOWS_H

#include "net/capture/pairing.h"

#define NO_QP UINT32_MAX

/* A zeroed one is empty. */
struct flows {
    ARRAY_OF(struct flow *) each;
    void *by_key; /* a search tree */
    struct pairing pairing;
};

/* The frame must be RoCE. Gives false when out of memory. */
bool flows_see(struct flows *flows, const struct captured_frame *frame, struct sighting *sighting);

/* After the last frame. */
void flows_finish(struct flows *flows);

void flows_free(struct flows *flows);

/* The requests from one end of a connection, and what came back. */
struct captured_pair {
    const struct flow *requests; /* NULL if the capture holds only the answers */
    struct ip_address source;
    struct ip_address destination;
    uint32_t source_qp; /* either may be NO_QP */
    uint32_t destination_qp;
    enum service service;
    struct tallies tallies;
};

/* Start with a cursor of 0. Gives false after the last. */
bool flows_next_pair(const struct flows *flows, size_t *cursor, struct captured_pair *pair);

#endif
