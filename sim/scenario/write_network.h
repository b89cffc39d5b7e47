/* Writes what a scenario's network does not share with the default one. */
#ifndef SIM_SCENARIO_WRITE_NETWORK_H
#define SIM_SCENARIO_WRITE_NETWORK_H

#include "sim/scenario/emitter.h"
#include "sim/scenario/scenario.h"

/* `usual_seed` is the one that has been written for the cluster. */
void write_network(struct emitter *emitter, const struct scenario *scenario, uint64_t usual_seed);

#endif
