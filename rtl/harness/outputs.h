/* Checks the streams that the data plane sends: their handshakes, and the shape of their bursts. */
#ifndef RTL_HARNESS_OUTPUTS_H
#define RTL_HARNESS_OUTPUTS_H

#include "rtl/harness/wire.h"

enum output {
    OUTPUT_STATUS,
    OUTPUT_READ0,
    OUTPUT_READ1,
    OUTPUT_OPERAND0,
    OUTPUT_OPERAND1,
    OUTPUT_WRITE0,
    OUTPUT_TX,
    OUTPUT_KERNEL,
    OUTPUT_WRITE1,
    OUTPUT_COUNT,
};

/* Zero it first, and after a reset. */
struct output_watch {
    struct handshake handshake;
    struct burst burst; /* the one under way */
    uint32_t sent_bytes;
};

const char *output_name(enum output output);
const struct axis *output_pins(enum output output, const struct dataplane_pins *pins);

/* To be called once the cycle has settled. Returns NULL, or what the design did wrong. */
const char *output_check(struct output_watch *watch, enum output output,
                         const struct dataplane_pins *pins);

/* Returns NULL if a burst, or a request for one, may have this length. */
const char *burst_length_fault(const struct burst *burst);

#endif
