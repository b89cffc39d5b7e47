/* What the GPU runtimes that load MSCCL's XML would refuse, or get wrong. No verdict depends on it.
 */
#ifndef SIM_ALGORITHM_RUNTIMES_H
#define SIM_ALGORITHM_RUNTIMES_H

#include "core/error.h"
#include "sim/algorithm/proof.h"

enum {
    RUNTIME_MOST_COUNT = 71,
    RUNTIME_MOST_NAME_BYTES = 254,
    RUNTIME_MOST_BLOCKS_PER_CHANNEL = 32, /* that send, and as many that receive */
};

enum gpu_runtime {
    RUNTIME_MSCCL, /* microsoft/msccl at b23e9cd */
    RUNTIME_RCCL,  /* ROCm/rccl at 0cbce2a */
    RUNTIME_AZURE, /* Azure/msccl-executor-nccl at c6f6b36 */
    RUNTIME_COUNT,
};

extern const char *const gpu_runtime_names[RUNTIME_COUNT + 1]; /* ending in NULL */

enum objection_kind {
    OBJECTION_REFUSAL,
    OBJECTION_MISREADING, /* it loads the file, but then does something else */
    OBJECTION_SHALLOW_FIFO,
};

/* Only the first place of each cause is named. */
struct objection {
    enum objection_kind kind;
    uint32_t runtimes; /* a bit for each */
    uint32_t line;
    char text[240];
};

struct objections {
    ARRAY_OF(struct objection) list; /* its owner frees the items */
    uint32_t unfit_runtimes;         /* a bit for each that refuses or misreads the file */
};

/* The loaders make one reduction of such a pair, with the second's count. */
bool is_fused_wrongly(const struct block_step *first, const struct block_step *second);

/* False means out of memory, here and below. */
bool find_objections(const struct algorithm *algorithm, uint32_t runtime_fifo_depth,
                     struct objections *objections);

/*
 * Mends what changes no step: the length of the name, the numbers of channels, the declared sizes,
 * a maxBytes of 0, and the attributes that algorithm_write_xml will give anyway.
 */
bool tidy_for_runtimes(struct algorithm *algorithm);

#endif
