/* The state of a symbolic run, which dataflow.c makes and outputs.c judges. */
#ifndef SIM_ALGORITHM_PROOF_DATAFLOW_H
#define SIM_ALGORITHM_PROOF_DATAFLOW_H

#include "sim/algorithm/proof/stages.h"
#include "sim/algorithm/proof/sums.h"

struct slot_content {
    struct sum sum;
    uint32_t writer; /* 1 + the node that wrote it last, or 0 */
};

struct dataflow {
    const struct step_graph *graph;
    const struct layout *layout;
    struct sums sums;
    struct slot_content *slots;
    struct sum **messages; /* by sending node, while they are under way */
};

void judge_outputs(struct dataflow *flow, struct proof *proof);

#endif
