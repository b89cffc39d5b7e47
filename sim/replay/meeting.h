/* One call as all of its ranks make it, with copies of their data. */
#ifndef SIM_REPLAY_MEETING_H
#define SIM_REPLAY_MEETING_H

#include "sim/replay/judge.h"
#include "sim/run/job.h"

/* Who meets. A send and its recv are the two members of an OP_SENDRECV. */
struct party {
    uint64_t key; /* a hash of the cards of the communicator, and of which of them these are */
    uint32_t size;
};

/* What one rank's call asks for. */
struct share {
    struct party party;
    uint32_t member; /* its place in the party */
    struct job_call call;
    bool can_be_judged;
    struct location source;
    struct location second;
    struct location result;
};

struct copy {
    struct location from;
    uint64_t bytes;
    uint8_t *data;
};

struct member {
    uint32_t rank;
    event_id call; /* 0 until it has come */
    struct copy source;
    struct copy second;
    struct copy result;
};

struct meeting {
    struct meeting *next;
    struct party party;
    struct job_call call;
    uint64_t run;
    bool can_be_judged;
    bool is_mismatched;
    bool has_lost_comer;    /* a member that came has been reset since */
    bool has_lost_absentee; /* so has one that has not come */
    uint32_t ended;
    struct member members[];
};

/* share.c. Returns false if the call names no communicator, root or peer that exists. */
bool share_decode(const struct exchange *exchange, uint32_t rank, const struct trace_call *words,
                  struct share *share);

/* The card that a member of the share's party is. `rank` is the one that has the share. */
uint32_t share_card(const struct exchange *exchange, uint32_t rank, const struct trace_call *words,
                    const struct share *share, uint32_t member);

/* meeting.c. Each of these two tells the listener of what it finds wrong. */
void meeting_check_input(const struct meeting *meeting, const struct member *member,
                         const struct copy *input, const struct memory *memory,
                         struct judge_listener *listener);

/* Returns false when out of memory. */
bool meeting_check_results(const struct meeting *meeting, struct judge_listener *listener);

#endif
