#include "sim/run/job.h"

#include <string.h>

#include "sim/algorithm/loaded.h"

const char *const function_names[] = {"sum", "max", NULL};
const char *const placement_names[] = {"card", "host", "src-host", "dst-host", "mixed", NULL};
const char *const type_names[] = {"float16", "float32", "float64", "int32", "int64", NULL};

const char *const operation_names[] = {
    "nop",    "copy",      "combine",   "sendrecv",       "bcast",   "scatter",  "gather",
    "reduce", "allgather", "allreduce", "reduce_scatter", "barrier", "alltoall", NULL,
};

const enum operation named_operations[] = {
    OP_NOP,    OP_COPY,      OP_COMBINE,   OP_SENDRECV,       OP_BCAST,   OP_SCATTER,  OP_GATHER,
    OP_REDUCE, OP_ALLGATHER, OP_ALLREDUCE, OP_REDUCE_SCATTER, OP_BARRIER, OP_ALLTOALL,
};

bool placement_is_host(enum placement placement, uint32_t rank, bool is_source)
{
    const enum placement this_kind = is_source ? PLACE_SOURCE_HOST : PLACE_RESULT_HOST;

    return placement == PLACE_HOST || placement == this_kind ||
           (placement == PLACE_MIXED && rank % 2 == 0);
}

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
    case OP_RECV:
        return (struct shape){.result = one};
    case OP_SEND:
        if (call->has_peer) {
            return (struct shape){.source = one};
        }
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

static void add_buffers(struct buffer_bytes *held, const struct step *step, uint32_t ranks)
{
    const uint32_t size = step->comm.count > 0 ? step->comm.count : ranks;
    const uint32_t callers = step->ranks.count > 0 ? step->ranks.count : size;

    for (uint32_t rank = 0; step->kind == STEP_CALL && rank < callers; rank++) {
        const struct shape shape = shape_of(&step->call, rank, size);
        const uint64_t each = cclo_type_bytes(step->call.type);

        held->inputs += (shape.source + shape.second) * each;
        held->all += (shape.source + shape.second + shape.result) * each;
    }
}

/* A reset frees the buffers of the calls before it. */
void job_count_buffers(const struct job *job, uint32_t ranks, struct buffer_bytes *most)
{
    struct buffer_bytes held = {0};

    for (const struct step *step = job->steps; step < job->steps + job->step_count; step++) {
        if (step->kind == STEP_RESET || step->kind == STEP_REPROGRAM) {
            held = (struct buffer_bytes){0};
        }
        add_buffers(&held, step, ranks);
        most->inputs = max64(most->inputs, held.inputs);
        most->all = max64(most->all, held.all);
    }
}

bool job_call_use_wire_type(struct job_call *call, enum cclo_type wire_type)
{
    call->compress = wire_type != call->type;
    return !call->compress || (call->type == CCLO_FLOAT32 && wire_type == CCLO_FLOAT16);
}

struct job_call job_call_under(struct job_call call, const struct loaded_algorithm *loaded,
                               uint32_t ranks)
{
    call.has_own_algorithm =
        loaded && algorithm_serves(loaded->algorithm, call.operation, ranks, call.root, call.count);
    return call;
}

bool job_call_has_data(const struct job_call *call)
{
    return call->operation != OP_NOP && call->operation != OP_BARRIER;
}

const char *job_call_name(const struct job_call *call)
{
    const bool is_pair = call->operation == OP_SENDRECV && !call->has_peer;

    return is_pair ? "sendrecv" : operation_name(call->operation);
}

bool is_same_list(const struct rank_list *a, const struct rank_list *b)
{
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->ranks, b->ranks, a->count * sizeof *a->ranks) == 0);
}
