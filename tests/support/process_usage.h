/* What a running process holds, as Linux tells it. */
#ifndef TESTS_SUPPORT_PROCESS_USAGE_H
#define TESTS_SUPPORT_PROCESS_USAGE_H

#include "tests/support/process.h"

struct process_usage {
    uint64_t resident_kib; /* but for pages of files, which come and go with the machine's load */
    uint64_t mapped_kib;
    uint64_t mappings;
    uint64_t descriptors;
    uint64_t threads;
};

struct process_usage usage_of(const struct process *process);

#endif
