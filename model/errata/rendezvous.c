/* The faults of rendezvous calls, but for those of the reduction. */
#include "model/errata/facts.h"
#include "model/errata/predicates.h"

enum {
    QUEUED_NOTIFICATIONS = 9, /* of 7 words each, in 64 */
};

/* Whether some results are in host memory and others are not. */
static bool has_mixed_results(const struct call_facts *facts)
{
    const uint32_t in_host = ranks_with(facts, HOST_RESULT);

    return in_host > 0 && in_host < facts->ranks;
}

/* An allreduce ends in a bcast of its result. */
static bool has_bcast(const struct call_facts *facts)
{
    return is_rendezvous_of(facts, OP_BCAST) || is_rendezvous_of(facts, OP_ALLREDUCE);
}

/* Whether the root writes to each peer in the order that their addresses arrive. */
static bool root_serves_any_address(const struct call_facts *facts)
{
    return is_rendezvous_of(facts, OP_SCATTER) || is_rendezvous_of(facts, OP_REDUCE_SCATTER) ||
           (has_bcast(facts) && has_flat_bcast(facts));
}

bool meets_parked_call_starves_new_calls(const struct call_facts *facts)
{
    return facts_send_to_self(facts) && facts_use_rendezvous(facts);
}

bool meets_tree_bcast_swaps_host_flags(const struct call_facts *facts)
{
    return has_bcast(facts) && !has_flat_bcast(facts) && has_mixed_results(facts);
}

/* A writer starts with the flag of its own result, and keeps that of each peer it has served. */
bool meets_write_keeps_host_flag(const struct call_facts *facts)
{
    if (root_serves_any_address(facts)) {
        return ranks_with(facts, HOST_RESULT) > 0 &&
               peers_with(facts, HOST_RESULT) < facts->ranks - 1;
    }
    if (is_rendezvous_of(facts, OP_GATHER)) {
        return !rank_has(facts, facts->root, HOST_RESULT) && peers_with(facts, HOST_RESULT) > 0;
    }
    return (is_rendezvous_of(facts, OP_ALLGATHER) || is_rendezvous_of(facts, OP_ALLTOALL)) &&
           has_mixed_results(facts);
}

bool meets_allgather_keeps_source_flag(const struct call_facts *facts)
{
    return is_rendezvous_of(facts, OP_ALLGATHER) &&
           ranks_with(facts, HOST_OP0 | HOST_RESULT) > ranks_with(facts, HOST_RESULT);
}

/* The root of a gather first sends this many addresses at once, to rank 0 and upwards. */
static uint32_t first_burst(const struct call_facts *facts)
{
    return facts_bytes(facts) > facts->gather_fan_in_above_bytes ? facts->gather_fan_in
                                                                 : facts->ranks - 1;
}

bool meets_gather_asks_root(const struct call_facts *facts)
{
    return is_rendezvous_of(facts, OP_GATHER) && facts->root > 0 &&
           facts->root < first_burst(facts);
}

bool meets_gather_asks_past_last_rank(const struct call_facts *facts)
{
    if (!is_rendezvous_of(facts, OP_GATHER)) {
        return false;
    }
    const uint32_t burst = first_burst(facts);

    if (facts->root < burst) {
        return facts->root == 0 ? burst >= facts->ranks : burst > facts->ranks;
    }
    /* Stepping over itself costs the root a turn, so it then sends two addresses at once. */
    return burst >= 2 && facts->root == facts->ranks - 2;
}

bool meets_reduce_scatter_overwrites_source(const struct call_facts *facts)
{
    return is_rendezvous_of(facts, OP_REDUCE_SCATTER);
}

bool meets_reduce_scatter_wrong_source_flag(const struct call_facts *facts)
{
    return is_rendezvous_of(facts, OP_REDUCE_SCATTER) &&
           rank_has(facts, 0, HOST_OP0) != rank_has(facts, 0, HOST_RESULT);
}

bool meets_notification_queue_overflow(const struct call_facts *facts)
{
    if (is_rendezvous_of(facts, OP_ALLGATHER)) {
        return facts->ranks - 1 > QUEUED_NOTIFICATIONS;
    }
    /* While a rank waits for one peer, each of the others adds a notification. */
    return (is_rendezvous_of(facts, OP_BARRIER) || is_rendezvous_of(facts, OP_ALLTOALL) ||
            is_rendezvous_of(facts, OP_REDUCE_SCATTER)) &&
           facts->ranks - 2 > QUEUED_NOTIFICATIONS;
}

bool meets_any_address_from_next_call(const struct call_facts *facts)
{
    const struct call_facts *const first = facts->overlapped;

    return first && first->ranks > 2 && is_rendezvous(facts) &&
           (root_serves_any_address(first) || is_rendezvous_of(first, OP_ALLTOALL));
}

bool meets_soft_reset_keeps_pending_count(const struct call_facts *facts)
{
    return facts->has_lost_notification && facts->ranks > 1 && facts_use_rendezvous(facts);
}

bool meets_host_flags_become_stream_flags(const struct call_facts *facts)
{
    return (is_rendezvous_of(facts, OP_ALLREDUCE) || is_rendezvous_of(facts, OP_REDUCE_SCATTER)) &&
           uses_host_memory(facts);
}

bool meets_rendezvous_advances_sequence(const struct call_facts *facts)
{
    return is_rendezvous(facts) && facts->operation != OP_BARRIER;
}
