/* No attribute of MSCCL's XML names the root. */
#ifndef SIM_ALGORITHM_ROOT_H
#define SIM_ALGORITHM_ROOT_H

#include "model/algorithm/algorithm.h"

/*
 * The only GPU that declares or uses the root's buffer, or else the one with the least traffic
 * against the flow, since every other must move all of its own data.
 */
uint32_t algorithm_infer_root(const struct algorithm *algorithm);

#endif
