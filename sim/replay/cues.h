/*
 * What the two players of a changed replay share. A cue is a recorded request, or the recorded end
 * of a call, which its rank must wait for.
 */
#ifndef SIM_REPLAY_CUES_H
#define SIM_REPLAY_CUES_H

#include "sim/replay/stage.h"

struct cue {
    struct cue *next;
    struct trace_event event;
    uint8_t data[];
};

struct cue_queue {
    struct cue *first;
    struct cue *last;
};

/* The latest moment that a program has seen, in both times. What follows keeps its distance. */
struct anchor {
    picoseconds recorded;
    picoseconds replayed;
};

/* The next recorded event, checked. NULL at the end, or if the stage does not go on. */
const struct trace_event *cue_read(struct stage *stage);

static inline bool is_cue(const struct trace_event *event)
{
    return trace_schemas[event->kind].is_request || event->kind == TRACE_CALL_END;
}

/* Whether the trace has been read to its end, and is whole. */
bool cues_are_complete(const struct stage *stage);

/* Adds a copy of the event. */
void cue_queue_add(struct stage *stage, struct cue_queue *queue, const struct trace_event *event);
void cue_queue_push(struct cue_queue *queue, struct cue *cue);
struct cue *cue_queue_pop(struct cue_queue *queue);
void cue_queue_clear(struct cue_queue *queue);

/* When a request is due: as long after the anchor as it was, and not before now. */
picoseconds cue_due(const struct stage *stage, const struct anchor *anchor,
                    const struct trace_event *request);

/* Whether the cue is the end of a call that has yet to end. */
bool cue_is_blocked(const struct stage *stage, const struct trace_event *cue);

/* Whether it is the program's own doing, and so does not happen once the program has hung. */
bool cue_needs_program(const struct trace_event *cue);

/* Plays a cue that is due and not blocked, notes any changed reply, and moves the anchor. */
void cue_play(struct stage *stage, struct anchor *anchor, const struct trace_event *cue);

/* Ends the calls that are under way on the rank, and waits for that. */
void cues_fail_calls(struct stage *stage, uint32_t rank);

/* If any rank is waiting, reports a hang and returns true. Nothing may be able to move. */
bool cues_report_hang(struct stage *stage);

/* The recording hung here. Notes the calls that did not end then, and have ended now. */
void cues_note_ended_calls(struct stage *stage);
void cues_note_ended_calls_of(struct stage *stage, uint32_t rank);

/* The players, for each kind of hosts. */
bool replay_local_hosts(const struct replay_plan *plan, struct replay_outcome *outcome,
                        struct error *error);
bool replay_socket_hosts(const struct replay_plan *plan, struct replay_outcome *outcome,
                         struct error *error);

#endif
