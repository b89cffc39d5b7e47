/* Alltoall: every pair directly, always by rendezvous. */
#include "model/firmware/operations.h"
#include "model/firmware/ring.h"

static void exchange_directly(struct call *call)
{
    struct rank_set unserved = rank_set_of(0, call->size, call->self);
    struct rank_set writing = unserved;

    for (uint32_t rank = 0; rank < call->size; rank++) {
        if (rank != call->self) {
            fw_offer(call, block_of(call, call->result, rank), rank, call->count);
        }
    }
    while (unserved.size > 0) {
        const struct endpoint offered = fw_await_any_offer(call, &unserved);

        fw_copy(call, block_of(call, call->op0, offered.rank), offered, call->count);
    }
    while (writing.size > 0) {
        fw_await_any_write(call, call->result, (uint64_t)call->size * call->count, &writing);
    }
}

/* A write cannot be converted as it arrives, so it goes to a spare, from one rank at a time. */
static void exchange_through_spare(struct call *call, uint64_t first, uint32_t count)
{
    for (uint32_t step = 1; step < call->size; step++) {
        const uint32_t from = ring_back(call, call->self, step);
        const uint32_t to = ring_on(call, call->self, step);
        const struct endpoint landing = spare(call, step % 2);

        fw_offer(call, landing, from, count);
        fw_copy(call, at(block_of(call, call->op0, to), first), fw_await_offer(call, to), count);
        fw_await_write(call, landing, from);
        fw_copy(call, landing, at(block_of(call, call->result, from), first), count);
    }
}

void run_alltoall(struct call *call)
{
    const uint32_t round = spare_count(call);

    if (call->words.buffer_flags & (STREAM_OP0 | STREAM_RESULT)) {
        call_fail(call, RETURN_NOT_IMPLEMENTED, "it cannot use streams");
        return;
    }
    fw_copy(call, block_of(call, call->op0, call->self), block_of(call, call->result, call->self),
            call->count);
    if (call->words.compression == 0) {
        exchange_directly(call);
        return;
    }
    for (uint64_t done = 0; done < call->count; done += round) {
        exchange_through_spare(call, done, clip(call->count - done, round));
    }
}
