/* How one run of a job went. */
#ifndef SIM_RUN_OUTCOME_H
#define SIM_RUN_OUTCOME_H

#include <math.h>

#include "core/array.h"
#include "model/errata/errata.h"
#include "sim/findings.h"
#include "sim/kernel/kernels.h"
#include "sim/local/testbed.h"
#include "sim/run/job.h"

enum run_status {
    RUN_OK = TRACE_STATUS_OK,
    RUN_WRONG = TRACE_STATUS_WRONG,
    RUN_HANG = TRACE_STATUS_HANG,
    RUN_ERROR = TRACE_STATUS_ERROR,
};

struct rank_outcome {
    uint64_t wrong;  /* elements of results that are wrong, and of inputs that have changed */
    uint32_t cycles; /* of the last call */
    bool was_killed; /* by a step */
    void *result;    /* its elements, if the job keeps them */
    uint64_t result_count;
    struct kernel_tally kernel;
};

/* Kept if the testbed logs messages. Sequence numbers are at [rank * ranks + peer]. */
struct traffic {
    struct sent_log *sent; /* for each rank, by destination and then in the order sent */
    uint32_t *inbound;
    uint32_t *outbound;
};

/* What was found for one expected value. */
struct observation {
    const struct expected_value *expected;
    bool exists; /* there was such a peer, buffer, call or element */
    double value;
};

static inline bool observation_agrees(const struct observation *observation)
{
    const double found = observation->value;
    const double expected = observation->expected->value;

    return observation->exists && (found == expected || (isnan(found) && isnan(expected)));
}

struct outcome {
    enum run_status status;
    struct error cause; /* of the first fault */
    char *hang;         /* the explanation, if the run hung */
    bool is_halted;     /* by an engine or a plug-in; it is an error that no scenario expects */
    uint32_t ranks;
    struct rank_outcome *each;
    picoseconds time;           /* of the last call: from its first start to its last end */
    picoseconds all_calls_time; /* likewise; each counts only the parts that have ended */
    uint64_t digest;            /* of all results, and of when each call ended */
    struct packet_counts packets;
    enum trouble_kind trouble; /* of the fabric; any makes the run fail */
    uint64_t written_bytes;
    struct traffic traffic;

    errata_set errata; /* what the real design would get wrong in this run */
    struct findings findings;

    /*
     * One for each expected value, in order, but for results if there is no payload. Steps that the
     * run did not reach see how it ended, unless it halted.
     */
    ARRAY_OF(struct observation) observations;
};

/* Keeps the first fault. */
void outcome_fail(struct outcome *outcome, enum run_status status, const char *format, ...)
    PRINTF_LIKE(3);

void outcome_destroy(struct outcome *outcome);

#endif
