/* When the recorded fabric must have come to rest. A trace tells only when packets left their
 * cards. */
#ifndef SIM_REPLAY_DRAIN_H
#define SIM_REPLAY_DRAIN_H

#include "sim/cluster.h"

struct drain {
    const struct fabric_config *fabric;
    struct topology topology;
    picoseconds end; /* of all that the events so far have set moving, with a little to spare */
};

/* Fails only for lack of memory. Whether or not it succeeds, end with drain_destroy. */
bool drain_start(struct drain *drain, const struct cluster_config *recorded);
void drain_destroy(struct drain *drain);

/* Takes a recorded event that is no request. */
void drain_note(struct drain *drain, const struct trace_event *event);

#endif
