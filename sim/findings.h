/* What the monitors have reported. All are counted, and the first few of each monitor are kept. */
#ifndef SIM_FINDINGS_H
#define SIM_FINDINGS_H

#include "core/array.h"
#include "core/error.h"
#include "traces/event.h"

enum {
    FINDINGS_KEPT_PER_MONITOR = 8
};

struct finding {
    enum monitor monitor;
    uint32_t rank;
    cycle when;
    struct error what;
};

/* Zero it first, and free `kept.items` in the end. */
struct findings {
    uint64_t total;
    uint64_t counts[MONITOR_COUNT];
    ARRAY_OF(struct finding) kept; /* in the order of time */
};

struct finding finding_of(enum monitor monitor, uint32_t rank, cycle when, const char *what);

/* Returns false when out of memory. */
bool findings_add(struct findings *findings, const struct finding *finding);

/* "rank 1, cycle 1,024: stray-write: ...". A refusal speaks for itself, and has no name. */
struct error finding_describe(const struct finding *finding);

#endif
