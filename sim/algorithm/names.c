#include "sim/algorithm/names.h"

#include <strings.h>

#include "core/util.h"

const char *const chunk_buffer_letters[BUFFER_COUNT] = {"i", "o", "s"};
const char *const chunk_buffer_names[BUFFER_COUNT] = {"input", "output", "scratch"};
const char *const gpu_protocol_names[GPU_PROTOCOL_COUNT] = {"Simple", "LL", "LL128"};

static const struct {
    enum operation operation;
    const char *name;
    const char *later_name;
} collectives[] = {
    {OP_ALLREDUCE, "allreduce", "allreduce"},
    {OP_ALLGATHER, "allgather", "allgather"},
    {OP_ALLTOALL, "alltoall", "alltoall"},
    {OP_REDUCE_SCATTER, "reduce_scatter", "reducescatter"},
    {OP_REDUCE, "reduce", "reduce"},
    {OP_BCAST, "broadcast", "broadcast"},
    {OP_GATHER, "gather", "gather"},
    {OP_SCATTER, "scatter", "scatter"},
};

const char *coll_name(enum operation operation, bool has_later_spelling)
{
    for (size_t index = 0; index < ARRAY_LENGTH(collectives); index++) {
        if (collectives[index].operation == operation) {
            return has_later_spelling ? collectives[index].later_name : collectives[index].name;
        }
    }
    return "custom";
}

enum operation coll_operation(const char *name)
{
    for (size_t index = 0; index < ARRAY_LENGTH(collectives); index++) {
        if (strcasecmp(name, collectives[index].name) == 0 ||
            strcasecmp(name, operation_name(collectives[index].operation)) == 0 ||
            strcasecmp(name, collectives[index].later_name) == 0) {
            return collectives[index].operation;
        }
    }
    return OP_NOP;
}
