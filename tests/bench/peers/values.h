/* The inputs of both sides: whole numbers, so that every order of addition gives the same sum. */
#ifndef TESTS_BENCH_PEERS_VALUES_H
#define TESTS_BENCH_PEERS_VALUES_H

#include <stdint.h>

/* Odd, so that a block in the wrong place shows. */
enum {
    VALUES_PERIOD = 1021
};

static inline float input_value(uint32_t rank, uint32_t index)
{
    return (float)(rank + index % VALUES_PERIOD);
}

static inline float sum_value(uint32_t ranks, uint32_t index)
{
    const uint32_t sum_of_ranks = ranks * (ranks - 1) / 2;

    return (float)(sum_of_ranks + ranks * (index % VALUES_PERIOD));
}

#endif
