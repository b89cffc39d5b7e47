/* Reduce-scatter. Eager: a ring. Rendezvous: reduce to rank 0, then scatter. */
#include "model/firmware/operations.h"
#include "model/firmware/ring.h"

static bool result_lies_in_source(const struct call *call)
{
    const uint64_t source_end = block_of(call, call->op0, call->size).address;

    return call->result.host == call->op0.host && call->result.address < source_end &&
           call->op0.address < at(call->result, call->count).address;
}

static void reduce_scatter_slice(struct call *call, const struct eager_plan *plan, uint64_t first,
                                 uint32_t count)
{
    const struct blocks source = slices_of(call, call->op0, first, count);
    const struct endpoint result = at(call->result, first);
    const bool in_place = result_lies_in_source(call);
    const struct blocks scratch = {.base = in_place ? spare(call, 0) : result};
    const bool has_scratch = !in_place || count <= spare_count(call);

    ring_reduce(call, plan, &source, ring_previous(call), result, has_scratch ? &scratch : NULL);
}

static void reduce_scatter_eager(struct call *call)
{
    struct eager_plan plan;

    if (!eager_plan(call, &plan)) {
        return;
    }
    for (uint64_t done = 0; done < call->count; done += plan.safe_count) {
        reduce_scatter_slice(call, &plan, done, clip(call->count - done, plan.safe_count));
    }
}

static void reduce_from_stream(struct call *call, struct endpoint sum, uint32_t count)
{
    const struct endpoint source = call->op0;
    const struct endpoint result = call->result;
    const uint32_t own_count = call->count;

    call->op0.kind = END_STREAM;
    call->result = sum;
    call->count = count;
    reduce_eager(call);
    call->op0 = source;
    call->result = result;
    call->count = own_count;
}

/*
 * The sum gathers in rank 0's third spare, so that its source stays as it was. With the fault, each
 * half gets a host flag a byte too low, where it says that op0 is a stream.
 */
static void reduce_scatter_by_rendezvous(struct call *call)
{
    const uint64_t total = (uint64_t)call->size * call->count;
    const uint32_t round = spare_count(call);
    const bool has_fault = ports_enacts(call->ports, HOST_FLAGS_BECOME_STREAM_FLAGS);

    for (uint64_t done = 0; done < total; done += round) {
        const uint32_t count = clip(total - done, round);

        if (has_fault && call->op0.host) {
            reduce_from_stream(call, spare(call, 2), count);
        } else {
            reduce_by_rendezvous(call, at(call->op0, done), spare(call, 2), count, total);
        }
        if (has_fault && call->result.host) {
            scatter_eagerly(call, spare(call, 2), done, done + count);
        } else {
            scatter_by_rendezvous(call, spare(call, 2), done, done + count);
        }
    }
}

void run_reduce_scatter(struct call *call)
{
    if (call->size == 1) {
        fw_copy(call, call->op0, call->result, call->count);
    } else if (call_uses_rendezvous(call)) {
        reduce_scatter_by_rendezvous(call);
    } else {
        reduce_scatter_eager(call);
    }
}
