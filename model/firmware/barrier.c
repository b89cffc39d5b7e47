/* Barrier: empty address messages to rank 0, and back. */
#include "model/firmware/operations.h"

void run_barrier(struct call *call)
{
    const struct endpoint nowhere = {.kind = END_MEMORY};

    if (call->self != 0) {
        fw_offer(call, nowhere, 0, 0);
        fw_await_offer(call, 0);
        return;
    }
    struct rank_set absent = rank_set_of(0, call->size, 0);

    while (absent.size > 0) {
        fw_await_any_offer(call, &absent);
    }
    for (uint32_t rank = 1; rank < call->size; rank++) {
        fw_offer(call, nowhere, rank, 0);
    }
}
