/* The first pass over a trace: its calls that have data, and what it records as having gone wrong.
 */
#ifndef SIM_ORIGIN_SURVEY_H
#define SIM_ORIGIN_SURVEY_H

#include "sim/replay/meeting.h"
#include "traces/fates.h"

/* One rank's part in a call. */
struct call_part {
    event_id id;
    event_id end; /* 0 if it never ended */
    uint64_t number;
    uint64_t run;
    uint32_t rank;
    uint32_t return_code;
    uint32_t buffer_flags;
    uint32_t source_size; /* the bytes of an element in each buffer */
    uint32_t second_size;
    uint32_t result_size;
    struct share share;
};

struct survey {
    ARRAY_OF(struct call_part) parts; /* by id */
    struct wrong_results wrong;
    event_id first; /* of the events that were surveyed, or 0 if there were none */
    event_id last;

    struct fate hang;    /* the first; `call` is the stall of a local run, and 0 if there is none */
    struct fate failure; /* of the first run that is known not to be right; else its status is ok */
    char *why_hung;
    char *why_failed; /* NULL unless it is a call of a served run */
};

/* Keeps to one run, unless that is 0. Whether or not it succeeds, end with survey_destroy. */
bool survey_trace(const char *path, const struct trace_header *header, uint64_t run,
                  struct survey *survey, struct error *error);
void survey_destroy(struct survey *survey);

/* NULL if that event is not among the parts. */
const struct call_part *survey_part(const struct survey *survey, event_id id);

/* What the part has in memory. */
static inline struct shape part_shape(const struct call_part *part)
{
    struct shape shape = shape_of(&part->share.call, part->share.member, part->share.party.size);

    shape.source = part->buffer_flags & STREAM_OP0 ? 0 : shape.source;
    shape.result = part->buffer_flags & STREAM_RESULT ? 0 : shape.result;
    return shape;
}

static inline bool lies_in(struct location location, struct location start, uint64_t count,
                           uint32_t size)
{
    return location.host == start.host && (location.address - start.address) / size < count;
}

static inline bool is_in_result(const struct call_part *part, struct location location)
{
    return lies_in(location, part->share.result, part_shape(part).result, part->result_size);
}

/*
 * The parts that meet this one, by their place in its party, with NULL for a rank that never came.
 * The caller frees the array. Returns NULL when out of memory.
 */
const struct call_part **survey_party(const struct survey *survey, const struct call_part *part);

#endif
