/* One run of a program: it opens the cards, its ranks take their steps, and it closes them. */
#ifndef SIM_RUN_JOB_H
#define SIM_RUN_JOB_H

#include "core/registers.h"
#include "core/time.h"
#include "host/cclo.h"

struct loaded_algorithm;

enum placement {
    PLACE_CARD,
    PLACE_HOST,
    PLACE_SOURCE_HOST,
    PLACE_RESULT_HOST,
    PLACE_MIXED, /* even ranks have all in host memory */
};

/* Of a source or a result, on a rank of the world. */
bool placement_is_host(enum placement placement, uint32_t rank, bool is_source);

/* Without `has_peer`, OP_SEND is a send from the first rank with its recv on the last. */
#define OP_SENDRECV OP_SEND

enum input_kind {
    INPUT_RANDOM, /* picked by the seed */
    INPUT_RAMP,   /* element i of rank r is `start` + i * `step` + r * `per_rank` */
    INPUT_GIVEN,
};

struct input {
    enum input_kind kind;
    int32_t start;
    int32_t step;
    int32_t per_rank;
    const void *const *given; /* for each rank, its source as elements of the call's type */
};

/* Ranks here are those of the call's communicator. */
struct job_call {
    enum operation operation;
    uint32_t root; /* or the peer */
    uint32_t count;
    enum cclo_function function;
    enum cclo_type type;
    bool compress;
    bool has_peer;          /* a send or recv on its own */
    bool has_own_algorithm; /* which may send a rank its own block; only checks set and read it */
    enum placement placement;
    uint32_t tag;
    struct input input;
};

/* Distinct ranks of the world. An empty list stands for all. */
struct rank_list {
    const uint32_t *ranks;
    uint32_t count;
};

bool is_same_list(const struct rank_list *a, const struct rank_list *b);

/* What can be seen of a rank, between two steps. */
enum quantity {
    QUANTITY_WRONG,   /* wrong elements of the rank's latest call that has data */
    QUANTITY_ELEMENT, /* element `index` of that call's result */
    QUANTITY_CYCLES,  /* of its latest call */
    QUANTITY_INBOUND, /* the world's sequence numbers for peer `index` */
    QUANTITY_OUTBOUND,
    QUANTITY_RX_STATUS, /* the entry of rx buffer `index` */
    QUANTITY_RX_LENGTH,
    QUANTITY_RX_TAG,
    QUANTITY_RX_SEQUENCE,
    QUANTITY_RX_SOURCE,
    QUANTITY_HOST_READS, /* the card's transfers since it was programmed */
    QUANTITY_HOST_WRITES,
    QUANTITY_CARD_READS,
    QUANTITY_CARD_WRITES,
    QUANTITY_COUNT,
};

struct expected_value {
    enum quantity quantity;
    uint32_t rank;
    uint32_t index;
    double value;
    uint32_t line; /* of the file that it came from, or 0 */
};

/* Each but the first two begins once all ranks have taken their earlier steps. */
enum step_kind {
    STEP_CALL,
    STEP_DELAY,
    STEP_HOST_BARRIER,
    STEP_RESET,     /* the driver closes its card, and sets it up afresh */
    STEP_REPROGRAM, /* likewise, with the bitstream loaded in between */
    STEP_EXPECT,
};

struct step {
    enum step_kind kind;
    bool is_killed;         /* the program dies during the call, and its card is left as it is */
    struct rank_list ranks; /* who takes it; by default all, or all of a call's communicator */
    picoseconds duration;   /* of a delay, or from the start of a call until the kill */

    /*
     * A rank's nth collective in a communicator meets the nth of the others, and its nth send to a
     * peer that peer's nth recv from it. So the parts of one call may be different steps.
     */
    struct job_call call;
    struct rank_list comm; /* by default the world */

    const struct expected_value *expected;
    uint32_t expected_count;
};

struct job {
    struct cclo_settings settings;
    struct cclo_thresholds thresholds;
    const struct step *steps;
    uint32_t step_count;
    uint64_t seed;
    uint32_t longest_delay_ns; /* each rank dawdles for a seeded time before each call */
    uint64_t page_bytes;       /* each buffer has pages of its own; 0 is 4 KiB */
    bool tolerates_findings;   /* otherwise a monitor's finding makes the run an error */
    bool keeps_results;        /* of the last call, in the outcome */
};

/* How many elements of each buffer a rank uses. Bcast's is a source at the root, else a result. */
struct shape {
    uint64_t source;
    uint64_t second; /* combine's other operand */
    uint64_t result;
};

struct shape shape_of(const struct job_call *call, uint32_t rank, uint32_t ranks);

struct buffer_bytes {
    uint64_t inputs;
    uint64_t all;
};

/* Raises `most` to what the buffers of its calls hold at one time, on all ranks together. */
void job_count_buffers(const struct job *job, uint32_t ranks, struct buffer_bytes *most);

/* Sets `compress`. Returns false if the call's type cannot travel as that one. */
bool job_call_use_wire_type(struct job_call *call, enum cclo_type wire_type);

/* The call as a cluster with this algorithm, which may be NULL, carries it out on that many ranks.
 */
struct job_call job_call_under(struct job_call call, const struct loaded_algorithm *loaded,
                               uint32_t ranks);

bool job_call_has_data(const struct job_call *call);
const char *job_call_name(const struct job_call *call);

/* What people call these. Each list ends in NULL. */
extern const char *const function_names[];  /* by enum cclo_function */
extern const char *const placement_names[]; /* by enum placement */
extern const char *const type_names[];      /* by enum cclo_type */
extern const char *const operation_names[]; /* those of `cclosim run`; see named_operations */
extern const enum operation named_operations[];

#endif
