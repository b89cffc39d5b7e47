/* Makes the faults of a configuration happen, and keeps a list of those that did. */
#ifndef NET_INJECTOR_H
#define NET_INJECTOR_H

#include "net/fault.h"
#include "net/packet.h"

struct port;

struct injector {
    bool is_active;
    const struct fault_config *config;
    uint32_t ports[MOST_FAULTS];   /* that each scripted fault names, or NO_PORT */
    uint64_t matches[MOST_FAULTS]; /* the packets that each has counted */
    bool has_struck[MOST_FAULTS];
    uint64_t hit_count;
    struct fault hits[MOST_FAULTS];
};

/* Fails if a fault names a rank or a link that there is not. */
bool injector_start(struct injector *injector, const struct fault_config *config,
                    const struct topology *topology, struct error *error);

/* As a packet leaves its card. */
void injector_pick(struct injector *injector, struct packet *packet);

/* As it enters a link. Returns how many of it will arrive: 0, in which case it is gone, 1 or 2. */
uint32_t injector_strike(struct port *port, struct packet *packet);

#endif
