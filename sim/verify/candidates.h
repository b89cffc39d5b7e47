/* The causes that fit the first wrong element or most of them, and how many each fits. */
#ifndef SIM_VERIFY_CANDIDATES_H
#define SIM_VERIFY_CANDIDATES_H

#include "sim/verify/cause.h"

enum {
    MOST_NAMED_RANKS = 8
};

struct candidate {
    struct cause cause;
    size_t fits;       /* of the wrong elements that were tried */
    size_t exact_fits; /* of those; the rest only lie within a bound */
    bool fits_most;
    bool fits_first;
    size_t example; /* the index of the first that it fits */

    /* The ranks that it may have struck, all with as good a fit. None if it struck the result. */
    uint32_t ranks[MOST_NAMED_RANKS];
    uint32_t rank_count; /* may be more than are named */
};

struct candidates {
    ARRAY_OF(struct candidate) list; /* the best first; its owner frees the items */
    size_t tried;                    /* all wrong elements, or an even sample of very many */
    size_t left_out;                 /* causes that fit, beyond a few of each kind */
};

/* Gives false when out of memory. */
bool candidates_find(const struct verification *verification, struct candidates *candidates);

/* Whether the data is cut into a block for each rank. */
bool claim_has_blocks(const struct claim *claim);

#endif
