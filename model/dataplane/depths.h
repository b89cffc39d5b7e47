/* The depths and delays inside the data plane. Its RTL twin must have the same. */
#ifndef MODEL_DATAPLANE_DEPTHS_H
#define MODEL_DATAPLANE_DEPTHS_H

enum {
    /* As in ACCL's design. */
    COMMAND_DEPTH = 16,
    ENQUEUED_DEPTH = 32,

    /* An operand's stream covers the latency of host memory at full rate. */
    OPERAND_BEATS = 512,
    RESULT_BEATS = 256,

    DECODE_CYCLES = 12,
    SEEK_CYCLES = 4,
    ENQUEUE_CYCLES = 4,
    LANDING_CYCLES = 5,
    CONVERT_CYCLES = 3,
    REDUCE_CYCLES = 8,
};

#endif
