/* Barrier: empty address messages to rank 0, and back. */
#include "model/firmware/operations.h"

/* ACCL's takes the ranks in order, so those after a late one fill its queue of pending ones. */
static void await_everyone(struct call *call)
{
    struct rank_set absent = rank_set_of(0, call->size, 0);

    for (uint32_t rank = 1; rank < call->size; rank++) {
        if (ports_enacts(call->ports, NOTIFICATION_QUEUE_OVERFLOW)) {
            fw_await_offer(call, rank);
        } else {
            fw_await_any_offer(call, &absent);
        }
    }
}

void run_barrier(struct call *call)
{
    const struct endpoint nowhere = {.kind = END_MEMORY};

    if (call->self != 0) {
        fw_offer(call, nowhere, 0, 0);
        fw_await_offer(call, 0);
        return;
    }
    await_everyone(call);
    for (uint32_t rank = 1; rank < call->size; rank++) {
        fw_offer(call, nowhere, rank, 0);
    }
}
