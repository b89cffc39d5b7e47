/* Allgather: a ring, in both protocols. */
#include "model/firmware/operations.h"
#include "model/firmware/ring.h"

static void allgather_eager(struct call *call)
{
    struct eager_plan plan;

    if (!eager_plan(call, &plan)) {
        return;
    }
    for (uint64_t done = 0; done < call->count; done += plan.safe_count) {
        const uint32_t count = clip(call->count - done, plan.safe_count);
        const struct blocks result = slices_of(call, call->result, done, count);

        fw_copy(call, at(call->op0, done), block_start(&result, call->self), count);
        fw_send(call, at(call->op0, done), ring_next(call), count);
        ring_gather(call, &result, call->self);
    }
}

/* One offer covers the whole result. Each step writes on the block that the step before brought. */
static void allgather_by_rendezvous(struct call *call)
{
    fw_offer(call, call->result, ring_previous(call), call->count);
    fw_copy(call, call->op0, block_of(call, call->result, call->self), call->count);

    const struct endpoint next = fw_await_offer(call, ring_next(call));

    fw_copy(call, call->op0, block_of(call, next, call->self), call->count);
    for (uint32_t step = 1; step < call->size; step++) {
        const uint32_t owner = ring_back(call, call->self, step);
        const struct endpoint block = block_of(call, call->result, owner);

        fw_await_write(call, block, ring_previous(call));
        if (step + 1 < call->size) {
            fw_copy(call, block, block_of(call, next, owner), call->count);
        }
    }
}

static void allgather_alone(struct call *call)
{
    struct eager_plan plan;

    fw_copy(call, call->op0, call->result, call->count);
    if (call->ports->numbers_own_block && !call_uses_rendezvous(call) && eager_plan(call, &plan)) {
        eager_number_unsent(call, eager_messages(call, &plan, call->count));
    }
}

void run_allgather(struct call *call)
{
    if (call->size == 1) {
        allgather_alone(call);
    } else if (call_uses_rendezvous(call)) {
        allgather_by_rendezvous(call);
    } else {
        allgather_eager(call);
    }
}
