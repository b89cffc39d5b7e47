/* The stages of a proof, in their order. Each adds its findings. False means out of memory. */
#ifndef SIM_ALGORITHM_PROOF_STAGES_H
#define SIM_ALGORITHM_PROOF_STAGES_H

#include "sim/algorithm/proof/graph.h"
#include "sim/algorithm/proof/layout.h"

/* Peers, awaited blocks and operands that do not exist. */
void find_bad_references(const struct algorithm *algorithm, struct proof *proof);

bool link_dependencies(struct step_graph *graph, struct proof *proof);
bool link_messages(struct step_graph *graph, struct proof *proof);

/* Fills in the graph's order, or finds its cycles. */
bool order_steps(struct step_graph *graph, struct proof *proof);

/* These need the stages above to have found nothing. */
bool find_least_fifo_depth(const struct step_graph *graph, struct proof *proof);
bool find_races(const struct step_graph *graph, const struct layout *layout, struct proof *proof);
bool follow_data(const struct step_graph *graph, const struct layout *layout, struct proof *proof);

#endif
