/* What the predicates have in common. All of it is safe for any values in the facts. */
#ifndef MODEL_ERRATA_FACTS_H
#define MODEL_ERRATA_FACTS_H

#include "model/errata/errata.h"

static inline uint64_t facts_bytes(const struct call_facts *facts)
{
    return (uint64_t)facts->count * facts->element_bytes;
}

/* Whether it is a send, recv or collective that has something to do. */
static inline bool facts_communicate(const struct call_facts *facts)
{
    return facts->operation >= OP_SEND && facts->operation <= OP_ALLTOALL &&
           (facts->count > 0 || facts->operation == OP_BARRIER);
}

static inline bool facts_send_to_self(const struct call_facts *facts)
{
    return facts->operation == OP_SEND && facts->sender == facts->root;
}

/* Whether messages pass between ranks. A recv does not count, since its send stands for it. */
static inline bool facts_involve_peers(const struct call_facts *facts)
{
    return facts_communicate(facts) && facts->ranks > 1 && facts->operation != OP_RECV &&
           !facts_send_to_self(facts);
}

static inline bool is_rendezvous(const struct call_facts *facts)
{
    return facts_involve_peers(facts) && facts_use_rendezvous(facts);
}

static inline bool is_rendezvous_of(const struct call_facts *facts, enum operation operation)
{
    return facts->operation == operation && is_rendezvous(facts);
}

static inline bool has_flat_bcast(const struct call_facts *facts)
{
    return facts->ranks <= facts->bcast_flat_ranks;
}

/* Whether the rank has one of the host flags. False if they are not known. */
static inline bool rank_has(const struct call_facts *facts, uint32_t rank, uint32_t flags)
{
    return facts->host_flags && rank < facts->ranks && (facts->host_flags[rank] & flags) != 0;
}

/* How many ranks have one of the host flags. Zero if they are not known. */
uint32_t ranks_with(const struct call_facts *facts, uint32_t flags);

/* The same, without the root. */
static inline uint32_t peers_with(const struct call_facts *facts, uint32_t flags)
{
    return ranks_with(facts, flags) - rank_has(facts, facts->root, flags);
}

static inline bool uses_host_memory(const struct call_facts *facts)
{
    return ranks_with(facts, HOST_OP0 | HOST_RESULT) > 0;
}

#endif
