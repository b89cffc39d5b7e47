/*
 * Allreduce. Eager: for each rx buffer's worth, a ring reduce-scatter and then a ring allgather.
 * Rendezvous: reduce to rank 0, then bcast.
 */
#include "model/firmware/operations.h"
#include "model/firmware/ring.h"

/* An rx buffer's worth, rounded down to the same share for every rank, if that is safe. */
static uint64_t segment_count(const struct call *call, const struct eager_plan *plan)
{
    const uint32_t share = max32(plan->buffer_count / call->size, 1);

    return (uint64_t)min32(share, plan->safe_count) * call->size;
}

/* The last blocks of a short segment may be short or empty. */
static void allreduce_segment(struct call *call, const struct eager_plan *plan, uint64_t first,
                              uint32_t count)
{
    const uint32_t share = (uint32_t)divide_up(count, call->size);
    const struct blocks source = {at(call->op0, first), share, share, count};
    const struct blocks result = {at(call->result, first), share, share, count};
    const uint32_t owned = ring_next(call);

    ring_reduce(call, plan, &source, call->self, block_start(&result, owned), &result);
    fw_send(call, block_start(&result, owned), ring_next(call), block_count(&result, owned));
    ring_gather(call, &result, owned);
}

static void allreduce_eager(struct call *call)
{
    struct eager_plan plan;

    if (!eager_plan(call, &plan)) {
        return;
    }
    const uint64_t segment = segment_count(call, &plan);

    for (uint64_t done = 0; done < call->count; done += segment) {
        allreduce_segment(call, &plan, done, (uint32_t)min64(call->count - done, segment));
    }
}

/*
 * With the fault, the result's host flag lands a byte too low, where it says that op0 is a stream.
 * The host flags stay the caller's, so the root reads the result with the flag of its source.
 */
static void bcast_result(struct call *call)
{
    const bool has_fault = ports_enacts(call->ports, HOST_FLAGS_BECOME_STREAM_FLAGS);
    const bool seems_streamed = has_fault && call->result.host;
    struct endpoint buffer = call->result;

    if (has_fault && call->self == call->root) {
        buffer.host = call->op0.host;
    }
    if (seems_streamed) {
        bcast_eager(call, buffer, false);
    } else {
        bcast_by_rendezvous(call, buffer);
    }
}

void run_allreduce(struct call *call)
{
    if (call->size == 1) {
        fw_copy(call, call->op0, call->result, call->count);
    } else if (call_uses_rendezvous(call)) {
        reduce_by_rendezvous(call, call->op0, call->result, call->count, call->count);
        bcast_result(call);
    } else {
        allreduce_eager(call);
    }
}
