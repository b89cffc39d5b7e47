#include "model/errata/facts.h"

bool facts_use_rendezvous(const struct call_facts *facts)
{
    if (facts->operation == OP_BARRIER) {
        return true;
    }
    if (!facts_communicate(facts) || facts->is_compressed || facts->stream_flags) {
        return false;
    }
    return facts->operation == OP_ALLTOALL || facts_bytes(facts) > facts->max_eager_bytes;
}

uint32_t ranks_with(const struct call_facts *facts, uint32_t flags)
{
    uint32_t count = 0;

    for (uint32_t rank = 0; facts->host_flags && rank < facts->ranks; rank++) {
        count += rank_has(facts, rank, flags);
    }
    return count;
}
