/* How the test program was started and set up, and how each part of that is known. */
#ifndef TRACES_LOG_FACTS_H
#define TRACES_LOG_FACTS_H

#include "traces/log/notes.h"

enum fact_name {
    FACT_RANKS,
    FACT_TEST, /* the operation, or ALL_TESTS */
    FACT_COUNT,
    FACT_IN_HOST_MEMORY,
    FACT_REPETITIONS,
    FACT_ROOT,
    FACT_FUNCTION,
    FACT_RENDEZVOUS,    /* which of the program's two set-ups it uses */
    FACT_SEGMENT_BYTES, /* its -b */
    FACT_LIMIT_BYTES,   /* its -g: the eager limit in one set-up, and a spare's size in the other */
    FACT_RX_BUFFERS,
    FACT_RX_BUFFER_BYTES,
    FACT_EAGER_BYTES,
    FACT_SPARE_BYTES,
    FACT_PAGE_BYTES,
    FACT_COMMIT,
    FACT_STACK, /* an enum network_stack */

    /* These differ between the ranks of a run. */
    FACT_RANK,
    FACT_PID,
    FACT_TIME,    /* in seconds */
    FACT_ADDRESS, /* of one of the process's first buffers */
    FACT_NAME_COUNT,
};

enum {
    SHARED_FACTS = FACT_RANK,
    ALL_TESTS = 0,
};

enum certainty {
    UNKNOWN,
    ASSUMED, /* gives way to anything surer */
    INFERRED,
    STATED,
};

struct place {
    const char *path;
    uint32_t line;
};

struct fact {
    enum certainty certainty;
    uint64_t value;
    const char *basis; /* why, unless it is stated or goes without saying */
    struct place place;
};

/* A zeroed one knows nothing. */
struct facts {
    struct fact of[FACT_NAME_COUNT];
};

static inline bool is_known(const struct facts *facts, enum fact_name name)
{
    return facts->of[name].certainty != UNKNOWN;
}

/* Whether both are better than assumed, and differ. */
bool facts_conflict(const struct fact *a, const struct fact *b);

/* Keeps the surer of the old and the new, or else the old. */
void facts_learn(struct facts *facts, enum fact_name name, struct fact fact,
                 struct notes *contradictions);

/* As in "count 512", or "host memory". */
struct error fact_describe(enum fact_name name, uint64_t value);

/* What people call the program's test of an operation. */
const char *test_name(uint32_t operation);

#endif
