/* How exact a call's results must be. */
#ifndef SIM_RUN_PRECISION_H
#define SIM_RUN_PRECISION_H

#include "sim/element.h"
#include "sim/run/reference.h"

static inline uint32_t count_terms(const struct reference *reference)
{
    switch (reference->call.operation) {
    case OP_COMBINE:
        return 2;
    case OP_REDUCE:
    case OP_ALLREDUCE:
    case OP_REDUCE_SCATTER:
        return reference->ranks;
    default:
        return 1;
    }
}

static inline bool compresses(const struct reference *reference)
{
    const enum operation operation = reference->call.operation;

    return reference->call.compress && operation != OP_COPY && operation != OP_COMBINE;
}

static inline enum cclo_type wire_type(const struct reference *reference)
{
    return compresses(reference) ? CCLO_FLOAT16 : reference->call.type;
}

/* What a sum's bound is, times the sum of its terms' magnitudes. */
static inline double relative_bound(const struct reference *reference)
{
    return count_terms(reference) * type_epsilon(wire_type(reference));
}

#endif
