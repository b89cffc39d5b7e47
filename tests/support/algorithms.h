/* MSCCL algorithms for tests. Free them with algorithm_destroy. */
#ifndef TESTS_SUPPORT_ALGORITHMS_H
#define TESTS_SUPPORT_ALGORITHMS_H

#include "model/algorithm/algorithm.h"

struct algorithm_shape {
    enum operation operation;
    uint32_t gpus;     /* at least 2 */
    uint32_t channels; /* each does the same on its own part of the data */
    uint32_t count;    /* chunks in each step */
    uint32_t root;
    bool is_in_place; /* not for an alltoall; a bcast always is */
};

#define SHAPE(name, ...) ((struct algorithm_shape){.operation = OP_##name, __VA_ARGS__})

/* These are right. A ring does allreduce, allgather, reduce_scatter, reduce and bcast. */
struct algorithm *ring_algorithm(struct algorithm_shape shape);

/* Any collective, with a block for each peer. Sums go through scratch, and need FIFO room. */
struct algorithm *all_pairs_algorithm(struct algorithm_shape shape);

/*
 * One written out, with `chunks` in the larger of input and output, and 4 of scratch. Blocks end in
 * `;`, start with their GPU, and part their steps with `,`:
 *
 *     0 >1 <1 @2: s i0 *2 !, rrc i0 o0 ^1.0;
 *
 * GPU 0 sends to 1 and receives from 1, on channel 2. Its first step has a count of 2 and
 * publishes. Its second waits for block 1's step 0. Each step has the operands that it uses, the
 * source first.
 */
struct algorithm *sketch_algorithm(struct algorithm_shape shape, uint32_t chunks,
                                   const char *sketch);

/* The caller frees it. */
char *algorithm_to_xml(const struct algorithm *algorithm);

/* Writes it as a scratch file of XML, and frees it. Gives the path. */
const char *save_algorithm(const char *name, struct algorithm *algorithm);

/*
 * The solver's JSON, with `shape.count` as instance.chunks. `steps` are parted by `;`, and hold
 * sends as in "0:1>2 0:2>1", which are address, source and destination. Send k of the file is alone
 * in line k + 1. The caller frees it.
 */
char *solver_json(struct algorithm_shape shape, const char *steps);

#endif
