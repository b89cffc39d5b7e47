/* What a trace says of the cluster that it was made on. */
#ifndef TRACES_HEADER_H
#define TRACES_HEADER_H

#include <stdbool.h>
#include <string.h>

#include "core/time.h"

struct trace_header {
    uint32_t ranks;
    uint32_t exchange_bytes;
    picoseconds clock_period;

    /* All else that it takes to build that cluster again, as lines of `name=value`. */
    const char *settings;
};

#define ALGORITHM_FILE_PREFIX "algorithm_file="

/* Such a line of the settings holds a whole MSCCL file, packed. Another names it for people. */
static inline bool is_packed_setting(const char *line)
{
    return strncmp(line, ALGORITHM_FILE_PREFIX, strlen(ALGORITHM_FILE_PREFIX)) == 0;
}

#endif
