/* Send and recv: one write by rendezvous, or eager chunks of an rx buffer's size. */
#include "model/firmware/eager.h"
#include "model/firmware/operations.h"

/* A send whose result is a stream puts its data on the peer's kernel stream, and needs no recv. */
static void stream_put(struct call *call, const struct eager_plan *plan)
{
    const uint32_t beat_count = BEAT_BYTES / min32(call->wire_bytes, call->op0.element_bytes);
    const uint32_t whole_beats = plan->chunk_count - plan->chunk_count % beat_count;
    const bool is_cut = call->count > plan->chunk_count && whole_beats > 0;
    const uint32_t chunk = is_cut ? whole_beats : plan->chunk_count;
    struct endpoint to = peer(call, call->root);

    to.kind = call->root == call->self ? END_STREAM : END_PEER_STREAM;
    to.stream = call->tag;
    if (to.stream > MAX_STREAM_ID) {
        call_fail(call, RETURN_BAD_CONFIGURATION, "stream ids end at %d, and this is %u",
                  MAX_STREAM_ID, to.stream);
        return;
    }
    if (!eager_suits_stream(call, to, chunk) || !eager_suits_stream(call, call->op0, chunk)) {
        return;
    }
    for (uint64_t done = 0; done < call->count; done += chunk) {
        fw_copy(call, at(call->op0, done), to, clip(call->count - done, chunk));
    }
}

static void send_eager(struct call *call, const struct eager_plan *plan)
{
    if (!eager_suits_stream(call, call->op0, plan->chunk_count)) {
        return;
    }
    for (uint64_t done = 0; done < call->count; done += plan->chunk_count) {
        const uint32_t count = clip(call->count - done, plan->chunk_count);

        /* Only our own recv can free these buffers, so the mover must not get stuck on them. */
        if (call->root == call->self) {
            fw_await_own_buffers(call, eager_messages(call, plan, count));
        } else {
            fw_give_way(call);
        }
        fw_send(call, at(call->op0, done), call->root, count);
    }
}

void run_send(struct call *call)
{
    struct eager_plan plan;

    if (call_uses_rendezvous(call)) {
        fw_copy(call, call->op0, fw_await_offer(call, call->root), call->count);
    } else if (!eager_plan(call, &plan)) {
        return;
    } else if (call->result.kind == END_STREAM) {
        stream_put(call, &plan);
    } else {
        send_eager(call, &plan);
    }
}

static void recv_eager(struct call *call)
{
    struct eager_plan plan;

    if (!eager_plan(call, &plan) || !eager_suits_stream(call, call->result, plan.chunk_count)) {
        return;
    }
    /* Stay parked until the sender has begun, so that a send started after this recv can run. */
    fw_await_message(call, call->root);
    for (uint64_t done = 0; done < call->count; done += plan.chunk_count) {
        fw_recv(call, at(call->result, done), call->root,
                clip(call->count - done, plan.chunk_count));
    }
}

void run_recv(struct call *call)
{
    if (call_uses_rendezvous(call)) {
        fw_recv_by_rendezvous(call, call->result, call->root, call->count);
    } else {
        recv_eager(call);
    }
}
