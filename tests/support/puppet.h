/* A host's dealings with its rank's kernel, above all with tests/rtl/designs/puppet_kernel.sv. */
#ifndef TESTS_SUPPORT_PUPPET_H
#define TESTS_SUPPORT_PUPPET_H

#include "core/registers.h"
#include "tests/support/ranks.h"

enum {
    LANES = 16,
    LONG_COUNT = 3001, /* several bursts, and a ragged last beat */
};

/* What a stream id tells the puppet to do. */
enum order {
    ECHO,
    ECHO_LATE,
    REFUSE_BEAT,
    FLOOD,
    FLOOD_CARELESSLY,
    CALL,
    CALL_WITHOUT_LAST,
    CALL_SHORT,
    CALL_HALF,
    CALL_FOREVER,
    CALL_CARELESSLY,
    CALL_DEAFLY,
    CALL_AND_FORGET,
    ECHO_DEAFLY,
    ECHO_WHEN_READY,
    DESCRIBE,
};

struct kernel_beat {
    uint32_t words[LANES];
};

/* What the puppet sends back for DESCRIBE and higher ids. */
struct puppet_description {
    uint32_t dest;
    uint32_t last;
    uint64_t keep;
    uint32_t taken;
    uint32_t rank;
    uint32_t ranks;
    uint32_t comm;
    uint32_t arith;
};

/* The kernel's stream, as an operand of int32. */
struct cclo_buffer *stream_of(struct cclo *cclo);

struct cclo_buffer *pull_stream(struct rank *rank, uint32_t count);
struct kernel_beat pull_beat(struct rank *rank);
struct puppet_description pull_description(struct rank *rank);

/* Gives an order to the rank's own puppet. It may halt the cluster before the call has ended. */
void tell_puppet(struct rank *rank, enum order order, struct kernel_beat beat);

/* The words of a call on int32 with tag 7, but for its addresses. */
struct kernel_beat request_for(const struct rank *rank, enum operation operation, uint32_t count,
                               uint32_t peer);
void put_address(uint32_t *words, const struct cclo_buffer *buffer);

#endif
