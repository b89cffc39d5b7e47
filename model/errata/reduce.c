/* The faults of the rendezvous reduction, with which allreduce and reduce_scatter begin too. */
#include "model/errata/facts.h"
#include "model/errata/predicates.h"

enum {
    /* Counted from the root, the first rank that sends as late as the tree's third step. */
    FIRST_DEEP_RANK = 4,
};

static bool reduces_by_rendezvous(const struct call_facts *facts)
{
    return is_rendezvous_of(facts, OP_REDUCE) || is_rendezvous_of(facts, OP_ALLREDUCE) ||
           is_rendezvous_of(facts, OP_REDUCE_SCATTER);
}

/* Whether that many copies of one rank's whole input exceed the limit. It cannot overflow. */
static bool inputs_exceed(const struct call_facts *facts, uint32_t copies, uint32_t limit)
{
    const uint32_t blocks = facts->operation == OP_REDUCE_SCATTER ? facts->ranks : 1;

    return facts_bytes(facts) > limit / copies / blocks;
}

static bool is_tree(const struct call_facts *facts)
{
    return facts->ranks > facts->reduce_flat_ranks && reduces_by_rendezvous(facts) &&
           inputs_exceed(facts, 1, facts->reduce_flat_bytes);
}

static bool is_flat(const struct call_facts *facts)
{
    return reduces_by_rendezvous(facts) && !is_tree(facts);
}

bool meets_spare_overrun(const struct call_facts *facts)
{
    if (!reduces_by_rendezvous(facts)) {
        return false;
    }
    /* A flat reduction has a slot for each rank, in rank order. The root's stays empty. */
    const uint32_t slots = facts->ranks - (facts->root == facts->ranks - 1);

    return inputs_exceed(facts, is_tree(facts) ? 1 : slots, facts->spare_bytes);
}

bool meets_tree_reduce_reads_host(const struct call_facts *facts)
{
    if (!is_tree(facts) || facts->ranks <= FIRST_DEEP_RANK) {
        return false;
    }
    if (facts->ranks > FIRST_DEEP_RANK + 1) {
        return true;
    }
    /* The only deep rank has no child, so it sends its own source. */
    return facts->host_flags &&
           !rank_has(facts, (facts->root + FIRST_DEEP_RANK) % facts->ranks, HOST_OP0);
}

bool meets_tree_reduce_flags_on_spares(const struct call_facts *facts)
{
    return is_tree(facts) && uses_host_memory(facts);
}

bool meets_tree_reduce_drops_result(const struct call_facts *facts)
{
    return is_tree(facts) && (facts->ranks & (facts->ranks - 1)) == 0;
}

/*
 * A rank that sends at step k has room for k children, and idles for each one that is missing. Only
 * the ancestors of the last rank can miss any: one for each bit that is set in its number.
 */
bool meets_tree_reduce_stale_sum(const struct call_facts *facts)
{
    if (!is_tree(facts)) {
        return false;
    }
    const uint32_t last_rank = facts->ranks - 1;
    uint32_t children = 0;

    for (uint32_t step = 0; step < 32 && last_rank >> step != 0; step++) {
        if ((last_rank >> step & 1) == 0) {
            continue;
        }
        if (children > 0 && children < step && (step - 1 - children) % SPARE_COUNT != 0) {
            return true;
        }
        children = step + 1;
    }
    return false;
}

bool meets_tree_reduce_spare_race(const struct call_facts *facts)
{
    return is_tree(facts) && facts->ranks > FIRST_DEEP_RANK;
}

bool meets_flat_reduce_writes_host_spare(const struct call_facts *facts)
{
    return is_flat(facts) && peers_with(facts, HOST_RESULT) > 0;
}

bool meets_pending_queue_extra_words(const struct call_facts *facts)
{
    return is_flat(facts) && facts->operation != OP_REDUCE && facts->ranks > 2;
}
