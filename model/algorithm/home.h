/*
 * Where a card keeps an algorithm's chunks. Each has a home, to which steps write it. A chunk of
 * the input is read from the caller's buffer until a step has written it, so that buffer never
 * changes.
 */
#ifndef MODEL_ALGORITHM_HOME_H
#define MODEL_ALGORITHM_HOME_H

#include "model/algorithm/algorithm.h"

enum region {
    REGION_INBOX,
    REGION_OUTPUT,
    REGION_SCRATCH,
    REGION_INPUT_COPY, /* which peers never write */
    REGION_COUNT,
};

struct home {
    enum region region;
    uint32_t chunk;
};

/* The nth chunk from a place on. */
static inline struct chunk_place place_after(struct chunk_place place, uint32_t chunks)
{
    return (struct chunk_place){place.buffer, place.offset + (int32_t)chunks};
}

struct home home_of(const struct algorithm *algorithm, uint32_t gpu, struct chunk_place place);

/* Which chunk of the GPU's input the place holds at first. Returns false if none. */
bool input_chunk_at(const struct algorithm *algorithm, uint32_t gpu, struct chunk_place place,
                    uint32_t *chunk);

/* How many chunks of input the GPU brings. */
uint32_t input_chunks_of(const struct algorithm *algorithm, uint32_t gpu);

#endif
