/* One run of a job, as the files that carry it out share it. */
#ifndef SIM_RUN_TRIAL_H
#define SIM_RUN_TRIAL_H

#include "sim/run/outcome.h"
#include "sim/run/reference.h"

#define NO_STEP UINT32_MAX

/* One rank's part in one step. */
struct part {
    bool is_taken;
    uint32_t rank;    /* in the call's communicator */
    uint32_t meeting; /* the step that seeds the inputs of all the parts that meet this one */

    struct cclo_comm *comm;
    struct cclo_buffer *source;
    struct cclo_buffer *second;
    struct cclo_buffer *result;

    bool has_ended;
    bool has_failed;
    struct cclo_timing timing;
    uint64_t number; /* of the call on its card */
    event_id event;

    uint64_t wrong;
    uint64_t first_wrong;
};

/* One rank's program. */
struct player {
    struct cclo *cclo;  /* NULL while it has not opened its card */
    uint32_t opened_at; /* the first step since then */
};

struct trial {
    struct testbed *testbed;
    const struct job *job;
    uint64_t seed;
    uint32_t ranks;
    bool has_payload;
    struct outcome *outcome;
    bool has_stopped; /* a rank has met an error, so no later host barrier is passed */

    struct player *players;      /* for each rank */
    struct part *parts;          /* for each step, for each rank */
    const struct input **inputs; /* for each meeting, for each rank of its communicator */
    uint32_t first_step;         /* the steps that the ranks are to deal with now */
    uint32_t end_step;
};

static inline struct part *part_of(const struct trial *trial, uint32_t step, uint32_t rank)
{
    return &trial->parts[(size_t)step * trial->ranks + rank];
}

/* matching.c: who takes each step, and which parts make one call. */
void match_parts(struct trial *trial);
struct reference reference_of(const struct trial *trial, uint32_t step, uint32_t rank);
struct shape shape_at(const struct trial *trial, uint32_t step, uint32_t rank);

/* buffers.c: makes and fills the buffers of a part. */
enum cclo_status create_buffers(const struct trial *trial, uint32_t step, uint32_t rank);
struct location location_of(const struct trial *trial, uint32_t step, uint32_t rank,
                            const struct cclo_buffer *buffer);

/* Reads a buffer as nobody in the cluster does: it leaves no mark on the digest or a trace. */
void peek(const struct trial *trial, uint32_t step, uint32_t rank, const struct cclo_buffer *buffer,
          uint64_t first, uint64_t count, void *elements);

/* program.c: what each rank does. The argument is the trial. */
host_program program_prepare;
host_program program_take_steps;
host_program program_restart;
host_program program_finish;

/* These look on from outside, once nothing moves. */

/* check.c */
void check_results(struct trial *trial, uint32_t step);

/* observe.c. These return false when out of memory. */
bool observe(struct trial *trial, uint32_t step);
bool observe_traffic(struct trial *trial);
bool observe_results(struct trial *trial, uint32_t step);

#endif
