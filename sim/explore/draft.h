/* A program and a variant of it that can be cut down together. */
#ifndef SIM_EXPLORE_DRAFT_H
#define SIM_EXPLORE_DRAFT_H

#include "sim/explore/variant.h"

/* It owns its runs, steps and lists of ranks, and borrows names, expected values and a graph. */
struct draft {
    struct scenario program;
    struct variant variant;
};

/* Returns false when out of memory. Either way, end with draft_destroy. */
bool draft_start(struct draft *draft, const struct scenario *program,
                 const struct variant *variant);
void draft_destroy(struct draft *draft);

struct step *draft_steps(struct draft *draft, uint32_t run);

/* Each of these also removes what makes no sense without the thing, and renumbers the rest. */
void draft_remove_delay(struct draft *draft, uint32_t index);
void draft_remove_fault(struct draft *draft, uint32_t index);
void draft_remove_runs(struct draft *draft, uint32_t first, uint32_t count);
void draft_remove_steps(struct draft *draft, uint32_t run, uint32_t first, uint32_t count);
void draft_remove_rank(struct draft *draft, uint32_t rank);

/* Whether a fault or a delay of the variant singles out the rank. */
bool draft_names_rank(const struct draft *draft, uint32_t rank);

/* The rank of a card's name, or ANY_RANK for any other node. */
uint32_t rank_named(const struct node_name *name);

#endif
