#include "net/capture/flows.h"

#include <search.h>
#include <stdlib.h>

/* Returns NULL when out of memory. */
static struct flow *flow_of(struct flows *flows, const struct roce_packet *packet)
{
    const struct flow_key key = {packet->source, packet->destination, packet->qp};
    struct flow *const *const found = tfind(&key, &flows->by_key, flow_key_compare);

    if (found) {
        return *found;
    }
    struct flow *const flow = calloc(1, sizeof *flow);

    if (!flow || !ARRAY_ADD(&flows->each, flow)) {
        free(flow);
        return NULL;
    }
    flow->key = key;
    flow->index = flows->each.count - 1;
    return tsearch(flow, &flows->by_key, flow_key_compare) ? flow : NULL;
}

bool flows_see(struct flows *flows, const struct captured_frame *frame, struct sighting *sighting)
{
    const struct roce_packet *const packet = &frame->roce;
    const enum service service = packet->meaning.service;
    struct flow *const flow = flow_of(flows, packet);

    if (!flow || !flow_see(flow, frame, sighting)) {
        return false;
    }
    if (flow->partner || sighting->is_copy || (service != SERVICE_RC && service != SERVICE_XRC)) {
        return true;
    }
    if (action_is_answer(packet->meaning.action)) {
        pairing_match(&flows->pairing, flow, false);
        return true;
    }
    return pairing_wait(&flows->pairing, flow, packet->psn);
}

void flows_finish(struct flows *flows)
{
    for (size_t index = 0; index < flows->each.count; index++) {
        struct flow *const flow = flows->each.items[index];

        if (!flow->partner && flow->has_answered_psn) {
            pairing_match(&flows->pairing, flow, true);
        }
    }
}

static void keep(void *flow)
{
    (void)flow;
}

void flows_free(struct flows *flows)
{
    pairing_free(&flows->pairing);
    tdestroy(flows->by_key, keep);
    for (size_t index = 0; index < flows->each.count; index++) {
        flow_free(flows->each.items[index]);
    }
    free(flows->each.items);
}

static struct captured_pair pair_of_requests(const struct flow *flow)
{
    struct captured_pair pair = {
        .requests = flow,
        .source = flow->key.source,
        .destination = flow->key.destination,
        .source_qp = flow->partner ? flow->partner->key.number : NO_QP,
        .destination_qp = flow->key.number,
        .service = flow->service,
        .tallies = flow->requests,
    };

    if (flow->partner) {
        tallies_add(&pair.tallies, &flow->partner->answers);
    }
    return pair;
}

static struct captured_pair pair_of_answers(const struct flow *flow)
{
    return (struct captured_pair){
        .source = flow->key.destination,
        .destination = flow->key.source,
        .source_qp = flow->key.number,
        .destination_qp = flow->partner ? flow->partner->key.number : NO_QP,
        .service = flow->service,
        .tallies = flow->answers,
    };
}

/* The cursor visits each flow twice: for its requests, and for answers that belong to none. */
bool flows_next_pair(const struct flows *flows, size_t *cursor, struct captured_pair *pair)
{
    while (*cursor < 2 * flows->each.count) {
        const struct flow *const flow = flows->each.items[*cursor / 2];
        const bool is_for_requests = (*cursor)++ % 2 == 0;
        const bool answers_known_requests = flow->partner && flow->partner->requests.frames > 0;

        if (is_for_requests && flow->requests.frames > 0) {
            *pair = pair_of_requests(flow);
            return true;
        }
        if (!is_for_requests && flow->answers.frames > 0 && !answers_known_requests) {
            *pair = pair_of_answers(flow);
            return true;
        }
    }
    return false;
}
