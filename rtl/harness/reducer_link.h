/*
 * What lies between the data plane and a user's reduction unit: a FIFO for each operand, which adds
 * no cycle while it is empty, and the checks on the unit.
 */
#ifndef RTL_HARNESS_REDUCER_LINK_H
#define RTL_HARNESS_REDUCER_LINK_H

#include "rtl/handshake.h"
#include "rtl/module.h"

enum {
    OPERAND_QUEUE_BEATS = 128 /* the unit may take a whole burst of one before any of the other */
};

struct operand_queue {
    struct axis beats[OPERAND_QUEUE_BEATS];
    uint64_t given; /* by the data plane so far */
    uint64_t taken; /* by the unit */
};

struct reducer_link {
    struct instance *instance; /* NULL if the data plane uses its own */
    bool stalls_results;       /* now and then, to try the unit's handshake */
    struct reducer_pins pins;
    struct handshake handshake;
    struct operand_queue operands[2];
    uint64_t results;
};

/* Resets the unit, in no simulated time. */
void reducer_link_reset(struct reducer_link *link, cycle now);

/* Lets the unit see the data plane's outputs. Returns whether that changes one of its inputs. */
bool reducer_link_settle(struct reducer_link *link, struct dataplane_pins *pins);

/* To be called once the cycle has settled. Returns NULL, or what the unit did wrong. */
const char *reducer_link_check(struct reducer_link *link, const struct dataplane_pins *pins);

bool reducer_link_moves(const struct reducer_link *link);

/* Whether the unit has operands to take or results to give. */
bool reducer_link_is_awaited(const struct reducer_link *link);

#endif
