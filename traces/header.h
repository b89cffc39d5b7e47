/* What a trace says of the cluster that it was made on. */
#ifndef TRACES_HEADER_H
#define TRACES_HEADER_H

#include "core/time.h"

struct trace_header {
    uint32_t ranks;
    uint32_t exchange_bytes;
    picoseconds clock_period;

    /* All else that it takes to build that cluster again, as lines of `name=value`. */
    const char *settings;
};

#endif
