/*
 * What a chunk holds, as a sum of input chunks in which each counts as often as it was added.
 *
 * A sum is a tree whose branches are shared, so an addition costs the same however many
 * contributions it has. The chunks of one step mostly share one tree too, and differ by a shift.
 */
#ifndef SIM_ALGORITHM_PROOF_SUMS_H
#define SIM_ALGORITHM_PROOF_SUMS_H

#include "sim/algorithm/definition.h"

enum {
    UNDEFINED_TERM, /* unwritten memory, and any sum with it */
    MOST_TALLIED_CONTRIBUTIONS = 1 << 20,
};

/* A term, with `shift` added to the index of each input chunk in it. A zeroed one is undefined. */
struct sum {
    uint32_t term;
    uint32_t shift;
};

/* How often a sum holds each GPU's input chunk of one index, and what it holds besides. */
struct contribution_tally {
    const uint32_t *counts; /* by GPU; valid until the next call */
    uint32_t other_count;
    struct input_chunk first_other;
};

struct sums {
    uint32_t gpu_count;
    ARRAY_OF(struct sum_term) terms;
    uint32_t *counts;
    ARRAY_OF(struct sum) stack;
    bool lacks_memory; /* then results mean nothing */
};

/* False means out of memory. Destroy it in either case. */
bool sums_init(struct sums *sums, uint32_t gpu_count);
void sums_destroy(struct sums *sums);

static inline struct sum sum_of_input(struct input_chunk chunk)
{
    return (struct sum){chunk.gpu + 1, chunk.index};
}

struct sum sums_add(struct sums *sums, struct sum a, struct sum b);

/* Whether it holds every GPU's input chunk of that index once, and nothing else. */
bool sums_is_total(struct sums *sums, struct sum sum, uint32_t index);

/* False if the sum is undefined, or has more than MOST_TALLIED_CONTRIBUTIONS. */
bool sums_tally(struct sums *sums, struct sum sum, uint32_t index,
                struct contribution_tally *tally);

#endif
