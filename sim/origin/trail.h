/* The tree of all that went into one element, and the first move at which it goes astray. */
#ifndef SIM_ORIGIN_TRAIL_H
#define SIM_ORIGIN_TRAIL_H

#include "sim/origin/history.h"
#include "sim/origin/survey.h"

#define NO_PARENT UINT32_MAX

enum lead_kind {
    LEAD_MOVE,
    LEAD_INPUT,     /* an element of a rank's input to this call */
    LEAD_KERNEL,    /* which the trace cannot see into */
    LEAD_UNWRITTEN, /* memory that nothing wrote */
    LEAD_STALE,     /* data that is not this call's */
    LEAD_MISSED,    /* the move that should have supplied its parent */
    LEAD_CLOBBER,   /* a move that writes over its parent's data */
    LEAD_LOST,      /* the events do not go on */
    LEAD_CORRUPTED, /* a packet */
};

/* By enum lead_kind. */
extern const char *const lead_kind_names[];

/* One step back along the trail. */
struct lead {
    enum lead_kind kind;
    uint32_t parent; /* the index of the lead that it feeds */
    uint32_t rank;
    event_id event; /* 0 if it has none */
    picoseconds time;
    bool is_astray;
    char text[200];
};

struct trail {
    ARRAY_OF(struct lead) leads; /* each is followed by those that feed it */
    bool is_complete;            /* every branch was followed to its end */
    bool has_kernel;

    bool is_astray;
    uint32_t bad_lead; /* the first bad move or packet, or NO_PARENT if none is to blame */
    struct error why;
};

/* The element to follow. */
struct trail_start {
    const struct call_part *part;
    const struct call_part **party; /* as survey_party gives it */
    struct location location; /* in the part's result, or in an input that it should have left */
    uint64_t element;
    bool is_input;
    bool is_wrong; /* if so, a race that the events cannot decide is taken to have been lost */
};

/* Returns false when out of memory. Either way, free `leads.items` in the end. */
bool trail_follow(const struct movements *history, const struct trail_start *start,
                  struct trail *trail);

#endif
