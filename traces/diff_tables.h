/* A rank's sequence numbers and rx buffers, summed up for a diff. */
#ifndef TRACES_DIFF_TABLES_H
#define TRACES_DIFF_TABLES_H

#include <xxhash.h>

#include "traces/state.h"

/* A hash of some numbers. */
#define PRINT_OF(...)                                                                              \
    XXH3_64bits((const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))

struct tables {
    uint64_t sequence_print;
    uint64_t inbound; /* over all peers and communicators */
    uint64_t outbound;

    /* Which buffer got which message depends on timing, so the print has only the unread ones. */
    uint64_t rx_print;
    uint32_t used_buffers;
    uint32_t unread_messages;
    uint32_t lowest_sequence; /* in the used buffers */
    uint32_t highest_sequence;
};

struct tables tables_of(const struct trace_state *state, uint32_t rank);

static inline void tables_forget_rx_buffers(struct tables *tables)
{
    *tables = (struct tables){.sequence_print = tables->sequence_print,
                              .inbound = tables->inbound,
                              .outbound = tables->outbound};
}

#endif
