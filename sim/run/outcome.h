/* How one run of a job went. */
#ifndef SIM_RUN_OUTCOME_H
#define SIM_RUN_OUTCOME_H

#include "sim/local/testbed.h"

enum run_status {
    RUN_OK,
    RUN_WRONG,
    RUN_HANG,
    RUN_ERROR,
};

struct rank_outcome {
    uint64_t wrong;  /* elements of results that are wrong, and of inputs that have changed */
    uint32_t cycles; /* of the last call */
};

/* Kept if the testbed logs messages. Sequence numbers are at [rank * ranks + peer]. */
struct traffic {
    struct sent_log *sent; /* for each rank, by destination and then in the order sent */
    uint32_t *inbound;
    uint32_t *outbound;
};

struct outcome {
    enum run_status status;
    struct error cause; /* of the first fault; for a hang, see the testbed */
    uint32_t ranks;
    struct rank_outcome *each;
    picoseconds time; /* of the last call: from its first start to its last end */
    uint64_t digest;  /* of all results, and of when each call ended */
    struct packet_counts packets;
    uint64_t written_bytes;
    struct traffic traffic;
};

/* Keeps the first fault. */
void outcome_fail(struct outcome *outcome, enum run_status status, const char *format, ...)
    PRINTF_LIKE(3);

void outcome_destroy(struct outcome *outcome);

#endif
