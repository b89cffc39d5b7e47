#include "rtl/harness/reducer_link.h"

#include <string.h>

enum {
    RESET_EDGES = 16,

    /* One result in this many waits a cycle, or a unit that ignores tready would never show it. */
    BEATS_PER_STALL = 64,
};

void reducer_link_reset(struct reducer_link *link, cycle now)
{
    *link = (struct reducer_link){.instance = link->instance};
    instance_settle(link->instance);
    for (uint32_t edge = 0; edge < RESET_EDGES; edge++) {
        instance_tick(link->instance, now);
    }
    link->pins.reset_n = true;
    instance_settle(link->instance);
}

bool reducer_link_settle(struct reducer_link *link, struct dataplane_pins *pins)
{
    struct axis *const result = &link->pins.result;
    const bool stalls = link->results % BEATS_PER_STALL == 0 && !link->handshake.is_waiting;
    bool has_changed = false;

    memcpy(link->pins.operands, pins->operands, sizeof pins->operands);
    result->ready = pins->reduced.ready && !stalls;
    instance_settle(link->instance);
    for (uint32_t index = 0; index < 2; index++) {
        has_changed |= pins->operands[index].ready != link->pins.operands[index].ready;
        pins->operands[index].ready = link->pins.operands[index].ready;
    }
    const bool is_valid = result->valid && !stalls;

    has_changed |= pins->reduced.valid != is_valid ||
                   (is_valid && memcmp(pins->reduced.data, result->data, AXIS_BYTES) != 0);
    pins->reduced.valid = is_valid;
    memcpy(pins->reduced.data, result->data, AXIS_BYTES);
    return has_changed;
}

const char *reducer_link_check(struct reducer_link *link)
{
    link->operands[0] += axis_fires(&link->pins.operands[0]);
    link->operands[1] += axis_fires(&link->pins.operands[1]);
    link->results += axis_fires(&link->pins.result);

    const char *const fault = handshake_check(&link->handshake, &link->pins.result);

    if (!fault && link->results > min64(link->operands[0], link->operands[1])) {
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
    return link->pins.operands[0].valid || link->pins.operands[1].valid ||
           link->results < max64(link->operands[0], link->operands[1]);
}
