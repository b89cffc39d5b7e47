/* Scatter. Eager: the root sends to each rank in turn. Rendezvous: in the order of their offers. */
#include "model/firmware/eager.h"
#include "model/firmware/operations.h"

static void scatter_eager(struct call *call)
{
    struct eager_plan plan;

    if (!eager_plan(call, &plan)) {
        return;
    }
    for (uint64_t done = 0; done < call->count; done += plan.safe_count) {
        const uint32_t count = clip(call->count - done, plan.safe_count);
        const struct endpoint result = at(call->result, done);

        if (call->self != call->root) {
            fw_recv(call, result, call->root, count);
            continue;
        }
        for (uint32_t rank = 0; rank < call->size; rank++) {
            fw_copy(call, at(block_of(call, call->op0, rank), done),
                    rank == call->root ? result : peer(call, rank), count);
        }
    }
}

/* The part of a rank's block that lies between `first` and `end`. */
struct share {
    uint64_t in_source;
    uint64_t in_result;
    uint32_t count;
};

static struct share share_of(const struct call *call, uint32_t rank, uint64_t first, uint64_t end)
{
    const uint64_t block = (uint64_t)rank * call->count;
    const uint64_t from = max64(block, first);
    const uint64_t to = min64(block + call->count, end);

    return from < to ? (struct share){from - first, from - block, (uint32_t)(to - from)}
                     : (struct share){0};
}

void scatter_by_rendezvous(struct call *call, struct endpoint source, uint64_t first, uint64_t end)
{
    const struct share own = share_of(call, call->self, first, end);
    const struct endpoint result = at(call->result, own.in_result);

    if (call->self != call->root) {
        if (own.count > 0) {
            fw_recv_by_rendezvous(call, result, call->root, own.count);
        }
        return;
    }
    struct rank_set unserved = rank_set_of((uint32_t)(first / call->count),
                                           (uint32_t)divide_up(end, call->count), call->root);

    fw_copy(call, at(source, own.in_source), result, own.count);
    while (unserved.size > 0) {
        const struct endpoint offered = fw_await_any_offer(call, &unserved);
        const struct share share = share_of(call, offered.rank, first, end);

        fw_copy(call, at(source, share.in_source), offered, share.count);
    }
}

void scatter_eagerly(struct call *call, struct endpoint source, uint64_t first, uint64_t end)
{
    struct eager_plan plan;

    if (!eager_plan(call, &plan)) {
        return;
    }
    for (uint32_t rank = 0; rank < call->size; rank++) {
        const struct share share = share_of(call, rank, first, end);
        const struct endpoint from =
            call->self == call->root ? at(source, share.in_source) : peer(call, call->root);
        const struct endpoint to =
            call->self == rank ? at(call->result, share.in_result) : peer(call, rank);
        const bool takes_part = call->self == call->root || call->self == rank;

        for (uint64_t done = 0; takes_part && done < share.count; done += plan.safe_count) {
            fw_copy(call, at(from, done), at(to, done), clip(share.count - done, plan.safe_count));
        }
    }
}

void run_scatter(struct call *call)
{
    if (call_uses_rendezvous(call)) {
        scatter_by_rendezvous(call, call->op0, 0, (uint64_t)call->size * call->count);
    } else {
        scatter_eager(call);
    }
}
