/*
 * How each run of a trace went, as far as its events tell.
 *
 * A run of local programs ends with its own verdict. A server gives just one, which belongs to no
 * run, so a served run goes by its calls: it hung if one was ended from outside or never ended, and
 * otherwise it failed if one returned a code. Stalls and kills count for nothing, as the calls may
 * yet end. Nor is a served run ever known to be right: only a replay can judge its results.
 */
#ifndef TRACES_FATES_H
#define TRACES_FATES_H

#include "traces/event.h"
#include "traces/header.h"

struct fate {
    uint64_t run;
    event_id start;
    event_id decided; /* the event that shows the status, or 0 if that is not known */
    event_id call;    /* of a served run: the first that hung, or else failed */
    enum trace_status status;
};

struct fates;

bool trace_is_served(const struct trace_header *header);

/* Returns NULL when out of memory. */
struct fates *fates_create(const struct trace_header *header);
void fates_destroy(struct fates *fates);

/* Takes every event. Returns false when out of memory. */
bool fates_see(struct fates *fates, const struct trace_event *event);

/* NULL if it is not known how that run went. It lasts until the next event. */
const struct fate *fates_of(const struct fates *fates, uint64_t run);

/* The same for the first run with this status. */
const struct fate *fates_first(const struct fates *fates, enum trace_status status);

#endif
