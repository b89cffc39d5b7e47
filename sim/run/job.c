#include "sim/run/job.h"

struct shape shape_of(const struct job_call *call, uint32_t rank, uint32_t ranks)
{
    const uint64_t one = call->count;
    const uint64_t all = one * ranks;
    const bool is_root = rank == call->root;

    switch (call->operation) {
    case OP_COPY:
    case OP_ALLREDUCE:
        return (struct shape){.source = one, .result = one};
    case OP_COMBINE:
        return (struct shape){.source = one, .second = one, .result = one};
    case OP_SENDRECV:
        return (struct shape){.source = rank == 0 ? one : 0, .result = rank + 1 == ranks ? one : 0};
    case OP_BCAST:
        return is_root ? (struct shape){.source = one} : (struct shape){.result = one};
    case OP_SCATTER:
        return (struct shape){.source = is_root ? all : 0, .result = one};
    case OP_GATHER:
        return (struct shape){.source = one, .result = is_root ? all : 0};
    case OP_REDUCE:
        return (struct shape){.source = one, .result = is_root ? one : 0};
    case OP_ALLGATHER:
        return (struct shape){.source = one, .result = all};
    case OP_REDUCE_SCATTER:
        return (struct shape){.source = all, .result = one};
    case OP_ALLTOALL:
        return (struct shape){.source = all, .result = all};
    default:
        return (struct shape){0};
    }
}

bool job_call_has_data(const struct job_call *call)
{
    return call->operation != OP_NOP && call->operation != OP_BARRIER;
}

const char *job_operation_name(enum operation operation)
{
    return operation == OP_SENDRECV ? "sendrecv" : operation_name(operation);
}
