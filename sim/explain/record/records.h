/* What libcclo writes under CCLO_RECORD, once it is read. docs/records.md describes the format. */
#ifndef SIM_EXPLAIN_RECORD_RECORDS_H
#define SIM_EXPLAIN_RECORD_RECORDS_H

#include "core/array.h"
#include "core/file.h"
#include "sim/run/job.h"
#include "traces/log/notes.h"

enum {
    MOST_IN_FLIGHT = 32
};

#define NOT_ENDED UINT32_MAX

struct rx_state {
    uint32_t status;
    uint32_t tag;
    uint32_t length;
    uint32_t source;
    uint32_t sequence;
};

struct sequences {
    uint32_t inbound;
    uint32_t outbound;
};

/* A zeroed one was not read. */
struct card_state {
    struct sequences *peers; /* the world's */
    struct rx_state *rx;     /* left out after a call, where it depends on timing */
    uint32_t line;
};

struct recorded_call {
    struct job_call call; /* the nearest that a scenario has */
    uint32_t comm;        /* among the records' */
    uint32_t compression;
    uint32_t buffer_flags;
    uint32_t line;

    uint32_t started_at_end; /* how many of the rank's calls had started by then, or NOT_ENDED */
    uint32_t return_code;
    uint32_t end_line;
    struct card_state after; /* once all up to it had ended, unless a later one had started */
};

enum leaving {
    LEFT_WITHOUT_WORD, /* it was killed, or still runs */
    LEFT_STUCK,
    LEFT_CLOSED,
};

/* One rank's program, from its "open" on. */
struct session {
    const char *path;
    uint32_t line;
    uint32_t last_line;
    uint32_t rank;
    uint64_t time;
    uint32_t identity;
    uint32_t most_in_flight;
    struct cclo_settings settings;
    struct cclo_thresholds thresholds;

    ARRAY_OF(struct recorded_call) calls;
    uint32_t in_flight; /* the calls that have not ended */
    bool has_closed;
    uint32_t timeout_line; /* where the card gave a call up. The rest is left out */
    enum leaving leaving;
    struct card_state last; /* when it got stuck, or else closed */
};

/* A zeroed one is empty. */
struct records {
    uint32_t ranks;
    ARRAY_OF(struct session) sessions;
    ARRAY_OF(struct rank_list) comms; /* the first is the world */

    uint32_t run_count;
    const struct session **places; /* see session_at */

    struct notes assumptions;
    struct notes gaps;
};

/* Whether a file's text, after text_decode, is a record and no other log. */
bool is_record_text(const char *text);

/* Adds one file, and spoils its text. The path must outlive the records. */
bool records_add(struct records *records, const char *path, char *text, struct error *error);

/* After the last file: sorts the sessions into runs. */
bool records_finish(struct records *records, struct error *error);

void records_destroy(struct records *records);

/* NULL if the rank left no record of that run. */
static inline const struct session *session_at(const struct records *records, uint32_t run,
                                               uint32_t rank)
{
    return records->places[(size_t)run * records->ranks + rank];
}

static inline bool has_ended(const struct recorded_call *call)
{
    return call->started_at_end != NOT_ENDED;
}

static inline uint32_t comm_size_of(const struct records *records, uint32_t comm)
{
    return comm == 0 ? records->ranks : records->comms.items[comm].count;
}

/* The world rank of a communicator's member. */
static inline uint32_t comm_member(const struct records *records, uint32_t comm, uint32_t member)
{
    return comm == 0 ? member : records->comms.items[comm].ranks[member];
}

#endif
