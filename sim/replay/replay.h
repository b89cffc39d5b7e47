/* Runs a trace again without the program that made it: exactly, or on a changed cluster. */
#ifndef SIM_REPLAY_REPLAY_H
#define SIM_REPLAY_REPLAY_H

#include "sim/findings.h"
#include "sim/replay/judge.h"
#include "sim/settings.h"
#include "traces/reader.h"

enum {
    REPLIES_KEPT_PER_KIND = 4,
    WRONG_RESULTS_KEPT = 1000,
};

enum replay_mode {
    REPLAY_EXACT,   /* each request at its old time, and each event compared */
    REPLAY_JUDGED,  /* the same, and the results are judged */
    REPLAY_CHANGED, /* each request after the completion that it followed; judged too */
};

/* Gets the cluster before it runs. If that succeeds, it is told again before the cluster goes. */
struct replay_spectator {
    bool (*begins)(struct replay_spectator *spectator, struct cluster *cluster,
                   struct error *error);
    void (*ends)(struct replay_spectator *spectator, bool has_failed);
};

struct replay_plan {
    struct trace_reader *reader;
    const char *path;
    enum recorded_hosts hosts;
    struct cluster_config recorded;
    struct cluster_config config; /* but for the engines, only a changed replay's may differ */
    enum replay_mode mode;
    cycle until;                        /* the last that is simulated, or NEVER */
    const char *copy_path;              /* where to record the replay, or NULL */
    struct replay_spectator *spectator; /* or NULL */
};

/* How a run went: in the recording, or in the judge's view of the replay. */
struct run_verdict {
    bool is_known;
    enum trace_status status;
    uint64_t *wrong;  /* elements for each rank, or NULL for none */
    char *cause;      /* of a fault that the replay found */
    bool is_in_doubt; /* the fault may be none: the trace lacks what it takes to tell */
    bool has_digest;  /* a server has only one, for all its runs */
    uint64_t digest;
};

struct replayed_run {
    uint64_t number;
    struct run_verdict recorded;
    struct run_verdict replayed;
};

/* An event that outlasts the next. Of its data it keeps the start of a text, and no bytes. */
struct kept_event {
    struct trace_event event; /* with id 0 if there was none */
    char text[400];
};

/* Its data lasts as long as what it was kept in. */
static inline struct trace_event kept_event_recall(const struct kept_event *kept)
{
    struct trace_event event = kept->event;

    event.data = kept->text;
    return event;
}

struct difference {
    struct kept_event recorded;
    struct kept_event replayed;
    const char *what; /* the name of what differs, or NULL if all matched */
};

enum reply_kind {
    REPLY_RETURN_CODE,
    REPLY_WORD,
    REPLY_MEMORY, /* the values are hashes */
    REPLY_ENDED,  /* a call that never did; the new value is its return code */
    REPLY_KIND_COUNT,
};

/* An answer to the program that is not the recorded one. */
struct changed_reply {
    enum reply_kind kind;
    uint32_t rank;
    cycle when;
    event_id recorded_event;
    uint64_t subject; /* the operation, offset or address */
    uint64_t old_value;
    uint64_t new_value;
};

struct call_under_way {
    struct kept_event call;
    struct kept_event latest; /* of its rank */
};

struct replay_outcome {
    uint64_t events;
    ARRAY_OF(struct replayed_run) runs;
    struct difference difference;

    bool is_halted;   /* by an engine or a plug-in; the last run has the cause */
    bool has_stopped; /* at `until`, before the end of the trace */
    ARRAY_OF(struct call_under_way) under_way;

    uint64_t judged_calls;
    uint64_t unjudged_calls;
    struct wrong_results wrong;
    struct findings findings;

    uint64_t changed_reply_count;
    uint32_t kept_reply_count;
    struct changed_reply kept_replies[REPLY_KIND_COUNT * REPLIES_KEPT_PER_KIND];
    uint64_t changed_durations; /* reads of the cycle counter, which are not among those */
};

/*
 * Plans an exact replay of all of the trace, whose reader must not have given an event yet. End
 * with replay_plan_destroy, which frees a recorded graph.
 */
bool replay_plan(struct replay_plan *plan, struct trace_reader *reader, const char *path,
                 struct error *error);
void replay_plan_destroy(struct replay_plan *plan);

/*
 * Fails on a request that no host could have made, or for lack of memory. Whether or not it
 * succeeds, end with replay_outcome_destroy.
 */
bool replay(const struct replay_plan *plan, struct replay_outcome *outcome, struct error *error);
void replay_outcome_destroy(struct replay_outcome *outcome);

/*
 * Replays a trace exactly into a zeroed outcome, and judges it as far as it goes. Fails if the
 * trace cannot be read, or does not replay. `engines` bring its firmware, or are NULL. Whether or
 * not it succeeds, end with replay_outcome_destroy.
 */
bool judge_trace(const char *path, const struct engines *engines, struct replay_outcome *outcome,
                 struct error *error);

#endif
