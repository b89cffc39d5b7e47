/* Turns logs into a scenario that does what their program did, and expects what they show. */
#ifndef SIM_EXPLAIN_STAGING_H
#define SIM_EXPLAIN_STAGING_H

#include "sim/scenario/scenario.h"
#include "traces/log/log.h"

/* What logs do not tell of the cards. A zeroed one is the logged runs alone, on fresh cards. */
struct history {
    bool has_earlier_run; /* the first logged run's program had run once before */
    bool reprograms;      /* between any two runs, but never before the later one */
    bool has_later_run;   /* the last one's runs once more, on the cards as it left them */
};

/* Which of the logged values become claims. */
enum claiming {
    CLAIM_NOTHING,
    CLAIM_SYMPTOMS,
    CLAIM_ALL,
};

/* One logged value, and where it belongs. */
struct claim {
    struct logged_value logged;
    const char *path;
    uint32_t run; /* among the logged runs */
    uint32_t rank;
    uint32_t moment; /* 0 before the tests, and one more for each repetition of each */
    size_t position; /* keeps the order of the logs within a moment */
};

struct staging {
    const struct logs *logs;
    struct history history;
    enum claiming claiming;
    struct scenario scenario;

    /* By run and moment. Those that have a quantity are the scenario's expected values. */
    ARRAY_OF(struct claim) claims;
};

/* Enacts all of the revision's errata. False when out of memory. Either way, destroy it. */
bool staging_create(struct staging *staging, const struct logs *logs, enum revision revision,
                    struct history history, enum claiming claiming);
void staging_destroy(struct staging *staging);

/* A run of the scenario as people count it: the logged ones from 1, and one before them as 0. */
static inline uint32_t run_number(const struct staging *staging, uint32_t run)
{
    return run + 1 - staging->history.has_earlier_run;
}

/* QUANTITY_COUNT for a kind that a scenario cannot expect. */
enum quantity quantity_of(enum logged_kind kind);

/* Of the six hex digits that a card gives. Returns false for a commit that is not modelled. */
bool commit_revision(uint64_t commit, enum revision *revision);

/* The revision that the logs' commit is. Returns false if they name none, or another. */
bool logs_revision(const struct logs *logs, enum revision *revision);

/* The program's call for one test. For send and recv it is the send. */
struct job_call test_call(const struct facts *run, enum operation operation);

#endif
