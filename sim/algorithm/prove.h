/*
 * Proves, for all timings, that each output chunk of an algorithm holds just what it should.
 *
 * Steps are ordered only by their thread block, by dependencies and by messages. If that order has
 * no cycle, and orders every two accesses to a chunk of which one writes, then all timings give the
 * same result. One symbolic run then shows what it is.
 */
#ifndef SIM_ALGORITHM_PROVE_H
#define SIM_ALGORITHM_PROVE_H

#include "core/error.h"
#include "sim/algorithm/proof.h"

/*
 * Peers, dependencies, offsets and counts may hold anything. False means that there is no verdict,
 * for lack of memory or past sim/algorithm/limits.h. Call proof_destroy in either case.
 */
bool algorithm_prove(const struct algorithm *algorithm, struct proof *proof, struct error *error);

/*
 * Whether all peers, awaited blocks and operands exist, no step but a nop has a count of 0, and
 * none sends or receives without a peer. Such an algorithm may still hang or be wrong.
 */
bool algorithm_is_runnable(const struct algorithm *algorithm, struct error *error);

#endif
