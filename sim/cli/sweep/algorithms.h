/* The algorithms of a sweep, each read and proved once, and the ranks that its files call for. */
#ifndef SIM_CLI_SWEEP_ALGORITHMS_H
#define SIM_CLI_SWEEP_ALGORITHMS_H

#include "sim/cli/sweep/options.h"

/* If --ranks was not given: those of the algorithms, or else of the topologies' files, or else 2.
 */
bool sweep_choose_ranks(struct sweep_plan *plan, struct error *error);

/*
 * Gives a series that has its call and its ranks its algorithm, if it has one, and that one's root.
 * Fails if the two do not go together.
 */
bool sweep_algorithm_choose(struct sweep_plan *plan, struct series *series, struct error *error);

#endif
