/* Which waiting ranks no outside program could still set going. */
#ifndef SIM_SERVER_DEADLOCK_H
#define SIM_SERVER_DEADLOCK_H

#include "sim/cluster.h"

/*
 * `stuck` comes in as the waiting ranks to consider. It is left with those that wait only for ranks
 * that are stuck themselves, or gone. Returns how many they are.
 */
uint32_t deadlock_keep_hopeless(const struct cluster *cluster, const bool *gone, bool *stuck);

#endif
