/* The faults that belong to neither protocol: corner cases, and those of the driver. */
#include "model/errata/facts.h"
#include "model/errata/predicates.h"

static bool is_alone_in(const struct call_facts *facts, enum operation operation)
{
    return facts->operation == operation && facts->ranks == 1 && facts_communicate(facts);
}

bool meets_allgather_sends_to_self(const struct call_facts *facts)
{
    return is_alone_in(facts, OP_ALLGATHER);
}

bool meets_one_rank_drops_host_flags(const struct call_facts *facts)
{
    return (is_alone_in(facts, OP_ALLREDUCE) || is_alone_in(facts, OP_ALLTOALL)) &&
           uses_host_memory(facts);
}

bool meets_alltoall_compressed(const struct call_facts *facts)
{
    return facts->operation == OP_ALLTOALL && facts_involve_peers(facts) &&
           !facts_use_rendezvous(facts);
}

bool meets_config_count_not_written(const struct call_facts *facts)
{
    return facts->operation == OP_CONFIG && facts->has_stale_count &&
           facts->function >= CONFIG_TIMEOUT && facts->function <= CONFIG_RENDEZVOUS_LIMIT;
}

bool meets_return_code_ignored(const struct call_facts *facts)
{
    return facts->return_code != 0;
}
