/*
 * Reduce. Eager: a chain that starts after the root and ends at it. Rendezvous: flat, or a binomial
 * tree, through the spare buffers and in as many rounds as their size demands.
 */
#include "model/firmware/operations.h"
#include "model/firmware/ring.h"

/* ACCL's first rank sends in chunks, and each later one takes them all in a single move. */
static bool one_move_is_safe(const struct call *call, const struct eager_plan *plan)
{
    const uint32_t chunk = plan->buffer_count;
    const uint64_t messages = (uint64_t)(call->count / chunk) * eager_messages(call, plan, chunk) +
                              eager_messages(call, plan, call->count % chunk);
    const bool chunks_join = call->count <= chunk || chunk * call->wire_bytes % BEAT_BYTES == 0;

    return call->count <= plan->safe_count && messages <= plan->buffers_per_move && chunks_join;
}

void reduce_eager(struct call *call)
{
    const bool is_first = steps_from_root(call) == 1;
    const struct endpoint to =
        call->self == call->root ? call->result : peer(call, ring_next(call));
    struct eager_plan plan;

    if (!eager_plan(call, &plan)) {
        return;
    }
    const uint32_t chunk =
        !is_first && one_move_is_safe(call, &plan) ? call->count : plan.chunk_count;

    if (!eager_suits_stream(call, call->op0, chunk) || !eager_suits_stream(call, to, chunk)) {
        return;
    }
    for (uint64_t done = 0; done < call->count; done += chunk) {
        const uint32_t count = clip(call->count - done, chunk);

        if (is_first) {
            fw_copy(call, at(call->op0, done), to, count);
        } else {
            fw_reduce(call, at(call->op0, done), peer(call, ring_previous(call)), at(to, done),
                      count);
        }
    }
}

/* Invites the ranks other than the root, one for each `turn`. */
static void invite(struct call *call, uint32_t turn, struct endpoint slot, uint32_t count,
                   struct rank_set *writing)
{
    const uint32_t rank = turn < call->root ? turn : turn + 1;

    if (rank < call->size) {
        fw_offer(call, slot, rank, count);
        rank_set_add(writing, rank);
    }
}

/* Ranks write to slots in the first spare. The root adds them as they come, and reuses the slot. */
static void reduce_flat_at_root(struct call *call, struct endpoint source, struct endpoint result,
                                uint32_t count)
{
    const uint32_t others = call->size - 1;
    const uint32_t slots = min32(others, max32(spare_count(call) / count, 1));
    struct rank_set writing = {0};
    struct endpoint sum = source;

    for (uint32_t turn = 0; turn < slots; turn++) {
        invite(call, turn, at(spare(call, 0), (uint64_t)turn * count), count, &writing);
    }
    for (uint32_t added = 0; added < others; added++) {
        const struct endpoint slot =
            fw_await_any_write(call, spare(call, 0), (uint64_t)slots * count, &writing);
        const struct endpoint to = added + 1 == others ? result : spare(call, 1);

        fw_reduce(call, sum, slot, to, count);
        sum = to;
        invite(call, slots + added, slot, count, &writing);
    }
}

static void reduce_flat(struct call *call, struct endpoint source, struct endpoint result,
                        uint32_t count)
{
    if (call->self == call->root) {
        reduce_flat_at_root(call, source, result, count);
        return;
    }
    struct endpoint slot = fw_await_offer(call, call->root);

    if (ports_enacts(call->ports, FLAT_REDUCE_WRITES_HOST_SPARE)) {
        slot.host |= call->result.host;
    }
    fw_copy(call, source, slot, count);
}

/* Child i is 2^i steps on, for each such distance below the position's lowest set bit. */
static uint32_t count_children(const struct call *call)
{
    const uint32_t position = steps_from_root(call);
    uint32_t children = 0;

    while (!(position >> children & 1) && position + (1U << children) < call->size) {
        children++;
    }
    return children;
}

static struct endpoint tree_destination(struct call *call, struct endpoint result)
{
    const uint32_t position = steps_from_root(call);
    const uint32_t lowest_bit = position & (~position + 1);

    return position == 0 ? result : fw_await_offer(call, ring_back(call, call->self, lowest_bit));
}

/* Children write to the first two spares in turn, and the third holds the sum so far. */
static void reduce_tree(struct call *call, struct endpoint source, struct endpoint result,
                        uint32_t count)
{
    const uint32_t children = count_children(call);
    struct endpoint sum = source;

    if (children == 0) {
        fw_copy(call, source, tree_destination(call, result), count);
        return;
    }
    fw_offer(call, spare(call, 0), ring_next(call), count);
    for (uint32_t child = 0; child < children; child++) {
        const struct endpoint part = spare(call, child % 2);

        fw_await_write(call, part, ring_on(call, call->self, 1U << child));
        if (child + 1 == children) {
            fw_reduce(call, sum, part, tree_destination(call, result), count);
            return;
        }
        fw_offer(call, spare(call, (child + 1) % 2), ring_on(call, call->self, 2U << child), count);
        fw_reduce(call, sum, part, spare(call, 2), count);
        sum = spare(call, 2);
    }
}

void reduce_by_rendezvous(struct call *call, struct endpoint source, struct endpoint result,
                          uint32_t count, uint64_t total)
{
    const uint32_t round = spare_count(call);
    const bool is_flat = call->size <= call_word(call, REG_REDUCE_FLAT_RANKS) ||
                         total * call->element_bytes <= call_word(call, REG_REDUCE_FLAT_BYTES);

    for (uint64_t done = 0; done < count; done += round) {
        if (is_flat) {
            reduce_flat(call, at(source, done), at(result, done), clip(count - done, round));
        } else {
            reduce_tree(call, at(source, done), at(result, done), clip(count - done, round));
        }
    }
}

void run_reduce(struct call *call)
{
    if (call->size == 1) {
        fw_copy(call, call->op0, call->result, call->count);
    } else if (call_uses_rendezvous(call)) {
        reduce_by_rendezvous(call, call->op0, call->result, call->count, call->count);
    } else {
        reduce_eager(call);
    }
}
