#include "rtl/harness/reducer_link.h"

#include <string.h>

enum {
    /* One result in this many waits a cycle, or a unit that ignores tready would never show it. */
    BEATS_PER_STALL = 64,
};

void reducer_link_reset(struct reducer_link *link, cycle now)
{
    link->pins = (struct reducer_pins){0};
    link->handshake.is_waiting = false;
    link->results = 0;
    for (uint32_t index = 0; index < 2; index++) {
        link->operands[index].given = 0;
        link->operands[index].taken = 0;
    }
    instance_hold_reset(link->instance, now);
    link->pins.reset_n = true;
    instance_settle(link->instance);
}

/* Returns whether the data plane's tready has changed. */
static bool offer_operand(const struct operand_queue *queue, struct axis *from_plane,
                          struct axis *to_unit)
{
    const bool was_ready = from_plane->ready;

    from_plane->ready = queue->given - queue->taken < OPERAND_QUEUE_BEATS;
    *to_unit = queue->given > queue->taken ? queue->beats[queue->taken % OPERAND_QUEUE_BEATS]
                                           : *from_plane;
    return from_plane->ready != was_ready;
}

bool reducer_link_settle(struct reducer_link *link, struct dataplane_pins *pins)
{
    struct axis *const result = &link->pins.result;
    const bool stalls =
        link->stalls_results && link->results % BEATS_PER_STALL == 0 && !link->handshake.is_waiting;
    bool has_changed = false;

    for (uint32_t index = 0; index < 2; index++) {
        has_changed |= offer_operand(&link->operands[index], &pins->operands[index],
                                     &link->pins.operands[index]);
    }
    result->ready = pins->reduced.ready && !stalls;
    instance_settle(link->instance);

    const bool is_valid = result->valid && !stalls;

    has_changed |= pins->reduced.valid != is_valid ||
                   (is_valid && memcmp(pins->reduced.data, result->data, AXIS_BYTES) != 0);
    pins->reduced.valid = is_valid;
    memcpy(pins->reduced.data, result->data, AXIS_BYTES);
    return has_changed;
}

const char *reducer_link_check(struct reducer_link *link, const struct dataplane_pins *pins)
{
    for (uint32_t index = 0; index < 2; index++) {
        struct operand_queue *const queue = &link->operands[index];

        if (axis_fires(&pins->operands[index])) {
            queue->beats[queue->given++ % OPERAND_QUEUE_BEATS] = pins->operands[index];
        }
        queue->taken += axis_fires(&link->pins.operands[index]);
    }
    link->results += axis_fires(&link->pins.result);

    const char *const fault = handshake_check(&link->handshake, &link->pins.result);

    if (!fault && link->results > min64(link->operands[0].taken, link->operands[1].taken)) {
        return "it gave a result without having taken both of its operands";
    }
    return fault;
}

bool reducer_link_moves(const struct reducer_link *link)
{
    return axis_fires(&link->pins.operands[0]) || axis_fires(&link->pins.operands[1]) ||
           axis_fires(&link->pins.result);
}

bool reducer_link_is_awaited(const struct reducer_link *link)
{
    return link->results < max64(link->operands[0].given, link->operands[1].given);
}
