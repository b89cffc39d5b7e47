/* What the files of the monitors share. */
#ifndef SIM_MONITOR_STATE_H
#define SIM_MONITOR_STATE_H

#include "core/array.h"
#include "sim/cluster.h"
#include "sim/monitor/monitors.h"

/* A rank cannot get further ahead than this, unless its peers never come. */
enum {
    MOST_OPEN_CALLS = 1024
};

/* One card's part in a collective, or its send or recv. */
struct party {
    struct call_facts facts;
    uint32_t card;
    uint32_t peer; /* the card at the other end of a send or recv */
    uint32_t
        alu_id; /* of its reduction, or else of its type's sum; ALU_ID_COUNT if neither tells */
    uint32_t tag;
    uint64_t number; /* of the call on its card */
};

/* The nth collective of a communicator, while some of its ranks have yet to start it. */
struct meeting {
    struct party first;
    picoseconds first_start;
    uint32_t arrived;
    bool is_mismatched;
    uint16_t *host_flags;
};

/* The cards that use one communicator, from their resets until their next. */
struct circle {
    struct circle *next;
    uint64_t members; /* a hash of the list of cards */
    uint32_t size;
    uint32_t users;
    uint64_t founded; /* as a count of the monitors' moments */
    bool has_lost_member;
    uint64_t past_meetings;
    ARRAY_OF(struct meeting) meetings; /* oldest first */
    ARRAY_OF(struct party) unpaired;   /* sends and recvs, likewise */
    bool has_too_many_unpaired;
    bool has_joined[];
};

/* A communicator's table on one card. */
struct used_comm {
    uint32_t offset;
    uint32_t self;
    struct circle *circle;
    uint64_t collectives; /* counted in the first of the card's tables that list the same cards */
};

struct watched_card {
    ARRAY_OF(struct used_comm) comms;
    bool has_left; /* it has been reset, and its tables still show how it ended */
    uint64_t reset_at;
    uint64_t run;

    uint32_t eager_limit;
    uint32_t spare_bytes; /* 0 until a rendezvous limit has been accepted */
    bool will_lose_notification;
    bool has_lost_notification;

    struct call_facts running[CONTROLLER_COUNT];
    struct call_facts previous; /* the latest call with peers that has ended */
    picoseconds previous_end;
};

struct monitors {
    struct card_watcher watcher;
    struct cluster *cluster;
    struct circle *circles; /* newest first */
    uint64_t moments;
    errata_set predicted;
    struct watched_card cards[];
};

static inline struct ports *ports_of(const struct monitors *monitors, uint32_t card)
{
    return &monitors->cluster->cards[card]->ports;
}

static inline uint32_t word_of(const struct monitors *monitors, uint32_t card, uint64_t offset)
{
    return exchange_read(&ports_of(monitors, card)->exchange, offset);
}

/* circles.c */

/* The card's entry for a table, made if need be. NULL if that is no communicator. */
struct used_comm *circles_use(struct monitors *monitors, uint32_t card, uint32_t offset);
void circles_leave(struct monitors *monitors, uint32_t card);
void circles_forget(struct monitors *monitors, uint32_t card);

/* The meeting of the card's next collective, or NULL if it can no longer be told. */
struct meeting *circles_meet(struct monitors *monitors, uint32_t card, struct circle *circle);

/* Drops the meetings that all have come to. */
void circles_adjourn(struct circle *circle);

/* The card that a rank of the communicator is. */
uint32_t comm_card(const struct monitors *monitors, uint32_t card, uint32_t offset, uint32_t rank);

/* calls.c */
void calls_watch_start(struct card_watcher *watcher, uint32_t card, uint32_t controller);
void calls_watch_end(struct card_watcher *watcher, uint32_t card, uint32_t controller);
/* The collective that a card is in, or NULL. */
const struct call_facts *collective_on(const struct monitors *monitors, uint32_t card);
void monitors_predict(struct monitors *monitors, uint32_t card, errata_set faults, event_id cause);

/* matching.c */

/* Returns whether the two match, and reports it if not. */
bool matching_check(const struct monitors *monitors, const struct party *ours,
                    const struct party *theirs, event_id cause);

/* Checks a send or recv against its other end, or keeps it until that comes. */
void matching_pair(struct monitors *monitors, struct circle *circle, const struct party *ours,
                   event_id cause);

/* Reports a recv that has ended although no send has met it. */
void matching_end_recv(struct monitors *monitors, uint32_t card, uint64_t number, event_id cause);

/* Reports sends and recvs whose peer is stuck in a collective that they stay away from. */
void matching_note_stall(const struct monitors *monitors, event_id stall);

/* leftovers.c */
void leftovers_check(struct monitors *monitors, uint32_t card, event_id cause);
void leftovers_compare_sequences(const struct monitors *monitors, uint32_t card, bool is_stalled,
                                 event_id cause);

#endif
