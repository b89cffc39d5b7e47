/* Bcast. Eager: the root sends each chunk to every rank. Rendezvous: flat, or a binomial tree. */
#include "model/firmware/operations.h"
#include "model/firmware/ring.h"

void bcast_eager(struct call *call, struct endpoint buffer, bool in_chunks)
{
    struct eager_plan plan;

    if (!eager_plan(call, &plan)) {
        return;
    }
    const uint32_t chunk = in_chunks ? plan.chunk_count : plan.safe_count;

    for (uint64_t done = 0; done < call->count; done += chunk) {
        const uint32_t count = clip(call->count - done, chunk);

        if (call->self != call->root) {
            fw_recv(call, at(buffer, done), call->root, count);
            continue;
        }
        for (uint32_t rank = 0; rank < call->size; rank++) {
            if (rank != call->root) {
                fw_send(call, at(buffer, done), rank, count);
            }
        }
    }
}

/* The root serves the ranks in the order in which they turn up. */
static void bcast_flat(struct call *call, struct endpoint buffer)
{
    if (call->self != call->root) {
        fw_recv_by_rendezvous(call, buffer, call->root, call->count);
        return;
    }
    struct rank_set unserved = rank_set_of(0, call->size, call->root);

    while (unserved.size > 0) {
        fw_copy(call, buffer, fw_await_any_offer(call, &unserved), call->count);
    }
}

/* A rank gets the data over the distance of its lowest set bit, and passes it over each shorter. */
static void bcast_tree(struct call *call, struct endpoint buffer)
{
    const uint32_t position = steps_from_root(call);
    uint32_t distance = 1;

    while (distance < call->size && !(position & distance)) {
        distance *= 2;
    }
    if (position > 0) {
        fw_recv_by_rendezvous(call, buffer, ring_back(call, call->self, distance), call->count);
    }
    for (distance /= 2; distance > 0; distance /= 2) {
        if (position + distance < call->size) {
            const uint32_t child = ring_on(call, call->self, distance);

            fw_copy(call, buffer, fw_await_offer(call, child), call->count);
        }
    }
}

void bcast_by_rendezvous(struct call *call, struct endpoint buffer)
{
    if (call->size <= call_word(call, REG_BCAST_FLAT_RANKS)) {
        bcast_flat(call, buffer);
    } else {
        bcast_tree(call, buffer);
    }
}

void run_bcast(struct call *call)
{
    /* The one buffer is at op0's address. Away from the root, the result's flags describe it. */
    struct endpoint buffer = call->self == call->root ? call->op0 : call->result;

    buffer.address = call->op0.address;
    if (call_uses_rendezvous(call)) {
        bcast_by_rendezvous(call, buffer);
    } else {
        bcast_eager(call, buffer, true);
    }
}
