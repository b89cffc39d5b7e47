/* Finds what went wrong in a trace, and follows it back to where it began. */
#ifndef SIM_ORIGIN_ORIGIN_H
#define SIM_ORIGIN_ORIGIN_H

#include "model/errata/errata.h"
#include "sim/findings.h"
#include "sim/origin/trail.h"
#include "traces/header.h"

#define UNCHOSEN UINT64_MAX

struct engines;

/* What the user asks about. Each may be UNCHOSEN. */
struct origin_choice {
    uint64_t run;
    uint64_t rank;
    uint64_t call; /* its number on that rank */
    uint64_t element;
};

enum origin_subject {
    SUBJECT_NOTHING,
    SUBJECT_ELEMENT,
    SUBJECT_HANG,
    SUBJECT_FAILURE, /* a run that failed with no hang and no wrong element */
};

struct origin {
    enum origin_subject subject;
    uint64_t run;
    struct survey survey;

    /* For an element. */
    struct trail_start start;
    const struct wrong_result *wrong; /* what is wrong with its buffer, or NULL */
    struct trail trail;

    struct findings findings; /* of the call, of a run that hung or failed, or all if served */
    errata_set predicted;     /* in the run, up to there */
    errata_set suspects;      /* those of them that the cards had */
    errata_set causes;        /* those of the suspects without which the run is right */
    bool are_causes_joint;    /* it takes all of them off, and not just any one */
};

/*
 * Fails on a choice that the trace does not have, or a trace that cannot be read or does not
 * replay. `engines` bring the firmware for that, or are NULL. Whether or not it succeeds, end with
 * origin_destroy.
 */
bool origin_find(const char *path, const struct trace_header *header, const struct engines *engines,
                 const struct origin_choice *choice, struct origin *origin, struct error *error);
void origin_destroy(struct origin *origin);

/* Whether a wrong element, a hang or a failure of the fabric's was found, and accounted for. */
bool origin_is_explained(const struct origin *origin);

/* Whether the subject is known to be wrong. */
bool origin_is_wrong(const struct origin *origin);

#endif
