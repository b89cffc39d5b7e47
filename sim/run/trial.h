/* One run of a job, as the files that carry it out share it. */
#ifndef SIM_RUN_TRIAL_H
#define SIM_RUN_TRIAL_H

#include <xxhash.h>

#include "sim/run/outcome.h"
#include "sim/run/reference.h"

/* One rank's part in one call. */
struct part {
    struct cclo_buffer *source;
    struct cclo_buffer *second;
    struct cclo_buffer *result;
    struct cclo_timing timing;
    bool has_ended;
};

struct trial {
    struct testbed *testbed;
    const struct job *job;
    uint64_t seed;
    uint32_t ranks;
    bool has_payload;
    struct outcome *outcome;
    XXH3_state_t *digest;

    struct cclo **libraries; /* for each rank */
    struct part *parts;      /* for each call, for each rank */
    uint32_t first_call;     /* the calls that the ranks are to make now */
    uint32_t end_call;
};

static inline struct part *part_of(const struct trial *trial, uint32_t call, uint32_t rank)
{
    return &trial->parts[(size_t)call * trial->ranks + rank];
}

struct reference reference_of(const struct trial *trial, uint32_t call);

/* program.c: what each rank does. The argument is the trial. */
host_program program_prepare;
host_program program_make_calls;
host_program program_finish;

/* check.c: these look on from outside, once nothing moves. */
void check_results(struct trial *trial, uint32_t call);
void check_cards(struct trial *trial);

#endif
