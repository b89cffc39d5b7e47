/* Seeded random numbers (SplitMix64): the same on every machine. */
#ifndef CORE_RANDOM_H
#define CORE_RANDOM_H

#include <stdint.h>

struct random {
    uint64_t state;
};

/* The number at `index` in the sequence of `seed`, without making those before it. */
static inline uint64_t random_at(uint64_t seed, uint64_t index)
{
    uint64_t bits = seed + (index + 1) * UINT64_C(0x9E3779B97F4A7C15);

    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

static inline struct random random_from(uint64_t seed)
{
    return (struct random){random_at(seed, 0)};
}

static inline uint64_t random_next(struct random *random)
{
    random->state = random_at(random->state, 0);
    return random->state;
}

/* A number from 0 to `bound` - 1. */
static inline uint32_t random_below(struct random *random, uint32_t bound)
{
    return (uint32_t)(((random_next(random) >> 32) * bound) >> 32);
}

#endif
