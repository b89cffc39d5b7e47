/* The words of MSCCL's files. */
#ifndef SIM_ALGORITHM_NAMES_H
#define SIM_ALGORITHM_NAMES_H

#include "model/algorithm/algorithm.h"

#define COLL_NAMES                                                                                 \
    "allreduce, allgather, reduce_scatter, alltoall, reduce, broadcast, gather and scatter"

extern const char *const chunk_buffer_letters[BUFFER_COUNT];
extern const char *const chunk_buffer_names[BUFFER_COUNT];
extern const char *const gpu_protocol_names[GPU_PROTOCOL_COUNT];

/* The value of `coll`: "custom" for OP_NOP. */
const char *coll_name(enum operation operation, bool has_later_spelling);

/* Takes either spelling or cclosim's own, in any case. Gives OP_NOP for all other names. */
enum operation coll_operation(const char *name);

#endif
