/*
 * The state of a cluster's ranks, as the events of a trace give it. Its size depends on the
 * cluster alone. The events may hold anything: what lies outside a card is ignored.
 */
#ifndef TRACES_STATE_H
#define TRACES_STATE_H

#include "core/registers.h"
#include "traces/event.h"
#include "traces/header.h"

enum {
    TRACE_CONTROLLERS = 3,
    TRACE_MAX_COMMUNICATORS = 256, /* as many as fit in a real card */
    STATE_LINE_BYTES = 64,
};

struct controller_state {
    uint64_t count_register;
    event_id call_id; /* of the call under way, or 0 */
    picoseconds call_time;
    struct trace_call call;
};

/* Exchange memory that is zero until something is written. Read it with rank_state_word. */
struct traced_memory {
    uint32_t bytes;
    uint32_t *words;
    uint64_t *changed_lines; /* a bit for each line written since the last snapshot */
};

struct rank_state {
    struct traced_memory exchange; /* but for the identity word, which no event writes */
    bool has_changed;              /* since the last snapshot */
    bool was_reprogrammed;         /* likewise */

    uint64_t run;    /* 0 before the first program */
    bool has_limits; /* if not, they are as at power-on */
    struct trace_limits limits;
    struct controller_state controllers[TRACE_CONTROLLERS];

    /* The communicators that this run's calls have named, by rising offset. */
    uint32_t named_count;
    uint32_t named[TRACE_MAX_COMMUNICATORS];
};

struct trace_state {
    uint32_t rank_count;
    uint32_t only_rank; /* NO_RANK at first. Set it to save the memory of all the others. */
    bool out_of_memory; /* then words are missing */
    struct rank_state ranks[];
};

/* As at power-on. Returns NULL when out of memory. */
struct trace_state *trace_state_create(const struct trace_header *header);
void trace_state_destroy(struct trace_state *state);

void trace_state_apply(struct trace_state *state, const struct trace_event *event);

static inline bool trace_state_keeps(const struct trace_state *state, uint32_t rank)
{
    return rank < state->rank_count && (state->only_rank == NO_RANK || state->only_rank == rank);
}

/* For snapshots: these change a rank as its events would. */
void trace_state_write(struct trace_state *state, struct rank_state *rank, uint64_t offset,
                       uint64_t value);
void rank_state_reprogram(struct rank_state *rank);

/* A word outside exchange memory reads as 0. */
uint32_t rank_state_word(const struct rank_state *rank, uint64_t offset);

struct rx_buffer_state {
    uint32_t status;
    uint64_t address;
    uint32_t tag;
    uint32_t length;
    uint32_t source;
    uint32_t sequence;
};

uint32_t rank_state_rx_buffer_count(const struct rank_state *rank);
struct rx_buffer_state rank_state_rx_buffer(const struct rank_state *rank, uint32_t buffer);

struct communicator_state {
    uint32_t offset;
    uint32_t size;
    uint32_t local_rank;
    uint32_t members; /* the size, unless the table would then run past the end of memory */
};

struct communicator_list {
    uint32_t count;
    struct communicator_state each[1 + TRACE_MAX_COMMUNICATORS];
};

/* The world and then the named ones, leaving out any of size 0. */
void trace_state_communicators(const struct trace_state *state, uint32_t rank,
                               struct communicator_list *list);

struct member_state {
    uint32_t ip;
    uint32_t port;
    uint32_t inbound;
    uint32_t outbound;
    uint32_t session;
    uint32_t segment_bytes;
};

/* An entry of the communicator at `offset`. */
struct member_state rank_state_member(const struct rank_state *rank, uint32_t offset,
                                      uint32_t member);

#endif
