/* Gather. Eager: blocks are relayed round the ring. Rendezvous: flat, with a limit on fan-in. */
#include "model/firmware/operations.h"
#include "model/firmware/ring.h"

/* Each rank sends its own block, and then those of the ranks between the root and itself. */
static void gather_slice(struct call *call, uint64_t first, uint32_t count)
{
    const struct blocks result = slices_of(call, call->result, first, count);

    if (call->self == call->root) {
        fw_copy(call, at(call->op0, first), block_start(&result, call->root), count);
        for (uint32_t step = 1; step < call->size; step++) {
            fw_recv(call, block_start(&result, ring_back(call, call->root, step)),
                    ring_previous(call), count);
        }
        return;
    }
    fw_send(call, at(call->op0, first), ring_next(call), count);
    for (uint32_t step = 1; step < steps_from_root(call); step++) {
        fw_send(call, peer(call, ring_previous(call)), ring_next(call), count);
    }
}

static void gather_eager(struct call *call)
{
    struct eager_plan plan;

    if (!eager_plan(call, &plan)) {
        return;
    }
    for (uint64_t done = 0; done < call->count; done += plan.safe_count) {
        gather_slice(call, done, clip(call->count - done, plan.safe_count));
    }
}

static uint32_t fan_in(const struct call *call)
{
    if (call->count * call->element_bytes > call_word(call, REG_GATHER_FAN_IN_ABOVE_BYTES)) {
        return max32(call_word(call, REG_GATHER_FAN_IN), 1);
    }
    return call->size;
}

static void gather_at_root(struct call *call)
{
    const uint64_t total = (uint64_t)call->size * call->count;
    struct rank_set writing = {0};

    fw_copy(call, call->op0, block_of(call, call->result, call->root), call->count);
    for (uint32_t rank = 0; rank < call->size; rank++) {
        if (rank == call->root) {
            continue;
        }
        if (writing.size >= fan_in(call)) {
            fw_await_any_write(call, call->result, total, &writing);
        }
        fw_offer(call, block_of(call, call->result, rank), rank, call->count);
        rank_set_add(&writing, rank);
    }
    while (writing.size > 0) {
        fw_await_any_write(call, call->result, total, &writing);
    }
}

void run_gather(struct call *call)
{
    if (!call_uses_rendezvous(call)) {
        gather_eager(call);
    } else if (call->self == call->root) {
        gather_at_root(call);
    } else {
        fw_copy(call, call->op0, fw_await_offer(call, call->root), call->count);
    }
}
