/* A set of ranks. It fits on a call's stack, so a call that is dropped leaves nothing behind. */
#ifndef MODEL_FIRMWARE_RANK_SET_H
#define MODEL_FIRMWARE_RANK_SET_H

#include <stdbool.h>
#include <stdint.h>

#include "core/registers.h"

struct rank_set {
    uint32_t size;
    uint8_t bits[MAX_RANKS / 8];
};

static inline bool rank_set_has(const struct rank_set *set, uint32_t rank)
{
    return rank < MAX_RANKS && (set->bits[rank / 8] >> (rank % 8) & 1);
}

/* The rank must not be in the set. */
static inline void rank_set_add(struct rank_set *set, uint32_t rank)
{
    set->bits[rank / 8] |= (uint8_t)(1U << (rank % 8));
    set->size++;
}

/* The rank must be in the set. */
static inline void rank_set_remove(struct rank_set *set, uint32_t rank)
{
    set->bits[rank / 8] &= (uint8_t) ~(1U << (rank % 8));
    set->size--;
}

/* The ranks from `first` to just before `end`, without `left_out`. */
static inline struct rank_set rank_set_of(uint32_t first, uint32_t end, uint32_t left_out)
{
    struct rank_set set = {0};

    for (uint32_t rank = first; rank < end; rank++) {
        if (rank != left_out) {
            rank_set_add(&set, rank);
        }
    }
    return set;
}

#endif
