/* What `cclosim run` is asked to do: calls that every rank makes in turn, on made-up inputs. */
#ifndef SIM_RUN_JOB_H
#define SIM_RUN_JOB_H

#include "core/registers.h"
#include "host/cclo.h"

enum placement {
    PLACE_CARD,
    PLACE_HOST,
    PLACE_SOURCE_HOST,
    PLACE_RESULT_HOST,
    PLACE_MIXED, /* even ranks have all in host memory */
};

/* As a job's operation, OP_SEND is a send from rank 0 with its recv on the last rank. */
#define OP_SENDRECV OP_SEND

struct job_call {
    enum operation operation;
    uint32_t root;
    uint32_t count;
    enum cclo_function function;
    enum cclo_type type;
    bool compress;
    enum placement placement;
};

struct job {
    struct cclo_settings settings;
    const struct job_call *calls;
    uint32_t call_count;
    uint64_t seed;
    bool barrier_between_calls;
    uint32_t longest_delay_ns; /* each rank dawdles for a seeded time before each call */
};

/* How many elements of each buffer a rank uses. Bcast's is a source at the root, else a result. */
struct shape {
    uint64_t source;
    uint64_t second; /* combine's other operand */
    uint64_t result;
};

struct shape shape_of(const struct job_call *call, uint32_t rank, uint32_t ranks);

bool job_call_has_data(const struct job_call *call);
const char *job_operation_name(enum operation operation);

#endif
