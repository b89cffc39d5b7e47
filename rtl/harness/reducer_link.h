/* The wires between the data plane and a user's reduction unit, and the checks on them. */
#ifndef RTL_HARNESS_REDUCER_LINK_H
#define RTL_HARNESS_REDUCER_LINK_H

#include "rtl/handshake.h"
#include "rtl/module.h"

struct reducer_link {
    struct instance *instance; /* NULL if the data plane uses its own */
    struct reducer_pins pins;
    struct handshake handshake;
    uint64_t operands[2]; /* beats so far */
    uint64_t results;
};

/* Resets the unit, in no simulated time. */
void reducer_link_reset(struct reducer_link *link, cycle now);

/* Lets the unit see the data plane's outputs. Returns whether that changes one of its inputs. */
bool reducer_link_settle(struct reducer_link *link, struct dataplane_pins *pins);

/* To be called once the cycle has settled. Returns NULL, or what the unit did wrong. */
const char *reducer_link_check(struct reducer_link *link);

bool reducer_link_moves(const struct reducer_link *link);

/* Whether the unit has operands to take or results to give. */
bool reducer_link_is_awaited(const struct reducer_link *link);

#endif
