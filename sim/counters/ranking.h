/* Picks what is most worth showing, of more links or queue pairs than there is room for. */
#ifndef SIM_COUNTERS_RANKING_H
#define SIM_COUNTERS_RANKING_H

#include <stddef.h>
#include <stdint.h>

struct contest {
    const void *subject;
    size_t entrants;
    uint32_t measures;
    uint64_t (*score)(const void *subject, size_t entrant, uint32_t measure);
};

/*
 * The measures take turns to pick the highest that is left, the first of equals, and never one that
 * scores 0. Returns how many are picked, which is `most` at most.
 */
size_t ranking_pick(const struct contest *contest, size_t *picked, size_t most);

#endif
