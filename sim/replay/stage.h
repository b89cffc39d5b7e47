/* The cluster of a replay, and the books that both kinds of replay keep of it. */
#ifndef SIM_REPLAY_STAGE_H
#define SIM_REPLAY_STAGE_H

#include "sim/replay/replay.h"
#include "traces/fates.h"
#include "traces/writer.h"

struct made_call {
    uint64_t recorded_number;
    uint64_t number;
    picoseconds ended; /* or NEVER */
};

/* A controller's latest call. */
struct open_call {
    struct trace_event event;
    struct made_call made;
    size_t run;        /* its place among the outcome's runs */
    size_t position;   /* among the rank's `history` */
    event_id awaited;  /* in a changed replay: the recorded call, until its recorded end */
    bool is_abandoned; /* its hang has been reported, or a scenario has killed its program */
};

struct staged_rank {
    ARRAY_OF(struct made_call) history; /* of the run; only local hosts add timings that late */
    struct open_call calls[CONTROLLER_COUNT];
    struct trace_event latest;
    size_t run; /* as in struct open_call */
    bool is_killed;
};

struct stage {
    const struct replay_plan *plan;
    struct replay_outcome *outcome;
    struct error *error;
    bool has_failed;
    bool lacks_requests;   /* a program of this run has got further than it did in the recording */
    char *stall;           /* the explanation of the latest, until the cards get more to do */
    picoseconds last_time; /* that may be simulated */

    struct cluster *cluster;
    struct staged_rank *ranks;
    struct card_observer observer;
    struct tracer tracer;
    struct trace_writer *copy;
    struct replay_spectator *spectator; /* once it has begun */
    struct fates *fates;                /* of the recording */
    struct judge *judge;
    struct judge_listener listener;
    uint8_t *data;             /* of the request that is being made */
    struct trace_event reply;  /* the event that the latest request gave */
    size_t wrong_noted;        /* how many of the wrong results have become events */
    uint64_t earlier_unjudged; /* calls of the runs that have had their verdict */
    uint64_t unmeasured_bytes;

    /* For the player, which may leave them NULL. */
    void (*see)(struct stage *stage, const struct trace_event *event);
    void (*call_ended)(struct stage *stage, uint32_t rank);
};

/* stage.c. Whether or not it opens, end with stage_close, which returns false after any failure. */
bool stage_open(struct stage *stage, const struct replay_plan *plan, struct replay_outcome *outcome,
                struct error *error);
bool stage_close(struct stage *stage);

/* False after a failure, a halt or a difference, or once the replay is where it was to stop. */
bool stage_goes_on(const struct stage *stage);

/* Returns false if nothing can move, or the stage does not go on. */
bool stage_step(struct stage *stage);

void stage_settle(struct stage *stage);

/* Does all that is due up to and including that time. Returns whether the stage goes on. */
bool stage_advance(struct stage *stage, picoseconds time);

/* Whether the machine can spare that much more memory. If not, the replay has failed. */
bool stage_has_room(struct stage *stage, uint64_t bytes);

/* Fails the replay because of a recorded event, and gives false. */
bool stage_refuse(struct stage *stage, const struct trace_event *event, const char *fault);

static inline picoseconds stage_now(const struct stage *stage)
{
    return stage->cluster->runtime.scheduler.now;
}

static inline struct controllers *stage_controllers(const struct stage *stage, uint32_t rank)
{
    return &stage->cluster->cards[rank]->controllers;
}

struct kept_event keep_event(const struct trace_event *event);

/* requests.c */

/* Whether a recorded event is one that this cluster could have had. If not, the replay fails. */
bool request_check(struct stage *stage, const struct trace_event *event);

/* Does a checked request again, now. */
void request_make(struct stage *stage, const struct trace_event *request);

struct call_words request_call_words(const struct trace_call *call);

/* runs.c */

/* The run that is under way, or NULL when out of memory. */
struct replayed_run *runs_current(struct stage *stage);

/* To be shown every recorded event, in their order. */
void runs_follow_recording(struct stage *stage, const struct trace_event *event);

/* Gives the recorded runs the statuses that those events have shown. */
void runs_close_recording(struct stage *stage);

/* Take in what a recorded request, or an event of the replay, says of the runs. */
void runs_see_recorded(struct stage *stage, const struct trace_event *request);
void runs_see_replayed(struct stage *stage, const struct trace_event *event);

void runs_add_wrong(struct stage *stage, const struct wrong_result *wrong);

/* Makes the current run an error, whatever it was. */
void runs_note_halt(struct stage *stage);

/* Whether the rank has a call under way that its program waits for. */
bool runs_is_waiting(const struct stage *stage, uint32_t rank);
void runs_abandon_calls(struct stage *stage, uint32_t rank);

/* The run of any call that is waited for has hung. Returns the explanation to be freed, or else
 * NULL. */
char *runs_find_hang(struct stage *stage);

/* exact.c */
bool replay_exactly(const struct replay_plan *plan, struct replay_outcome *outcome,
                    struct error *error);

#endif
