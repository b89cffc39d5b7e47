/* The fabric shows a watcher no packet as it joins a queue, so peaks are found as packets leave. */
#ifndef SIM_COUNTERS_QUEUE_H
#define SIM_COUNTERS_QUEUE_H

#include "net/counters.h"
#include "net/packet.h"

/* The queue just before this packet left. It may count the packet though it did not wait. */
static inline uint64_t queue_bytes_before(const struct port_counters *counters,
                                          const struct packet *leaving)
{
    return min64(counters->queue_bytes + packet_wire_bytes(leaving), counters->queue_peak_bytes);
}

#endif
