#include "sim/origin/survey.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/origin/scan.h"
#include "traces/line.h"

enum {
    MOST_PARTS = 1 << 21,
    MOST_WRONG_RESULTS = 1 << 16,
};

struct surveyor {
    struct survey *survey;
    uint64_t only_run;
    uint64_t run; /* the latest that any rank has begun */
    event_id run_start;
};

static int compare_id(const void *id, const void *part)
{
    const event_id a = *(const event_id *)id;
    const event_id b = ((const struct call_part *)part)->id;

    return (a > b) - (a < b);
}

static struct call_part *find_part(const struct survey *survey, event_id id)
{
    if (survey->parts.count == 0) {
        return NULL;
    }
    return bsearch(&id, survey->parts.items, survey->parts.count, sizeof(struct call_part),
                   compare_id);
}

const struct call_part *survey_part(const struct survey *survey, event_id id)
{
    return find_part(survey, id);
}

static uint32_t size_of(const struct exchange *exchange, const struct trace_call *call,
                        enum compression_flag flag)
{
    const uint32_t word = call->compression & flag ? ARITH_COMPRESSED_BYTES : ARITH_ELEMENT_BYTES;

    return max32(exchange_read(exchange, call->arith + word), 1);
}

static bool add_part(struct survey *survey, const struct trace_event *event,
                     const struct rank_state *rank, struct error *error)
{
    const struct trace_call *const call = &event->call;
    const struct exchange exchange = {rank->exchange.words,
                                      rank->exchange.words ? rank->exchange.bytes : 0};
    struct call_part part = {
        .id = event->id,
        .number = call->number,
        .run = rank->run,
        .rank = event->rank,
        .buffer_flags = (uint32_t)call->buffer_flags,
        .source_size = size_of(&exchange, call, COMPRESSED_OP0),
        .second_size = size_of(&exchange, call, COMPRESSED_OP1),
        .result_size = size_of(&exchange, call, COMPRESSED_RESULT),
    };
    const bool needs_no_recv = call->operation == OP_SEND && (call->buffer_flags & STREAM_RESULT);

    if (call->operation < OP_COPY || call->operation > OP_ALLTOALL ||
        call->operation == OP_BARRIER || (uint32_t)call->count == 0 || needs_no_recv ||
        !share_decode(&exchange, event->rank, call, &part.share)) {
        return true;
    }
    if (survey->parts.count == MOST_PARTS) {
        return FAIL(error, "the trace has more than %d calls, which is too many to keep",
                    MOST_PARTS);
    }
    return ARRAY_ADD(&survey->parts, part) || FAIL(error, "out of memory");
}

static void end_part(struct survey *survey, const struct trace_event *event)
{
    struct call_part *const part = find_part(survey, event->cause);

    if (part) {
        part->end = event->id;
        part->return_code = (uint32_t)event->call_end.return_code;
    }
}

static bool add_wrong(struct survey *survey, const struct trace_event *event)
{
    const struct call_part *const part = find_part(survey, event->cause);
    struct description text = {""};

    if (!part || survey->wrong.list.count == MOST_WRONG_RESULTS) {
        return true;
    }
    struct wrong_result wrong = {part->run, part->rank, part->id, event->wrong, ""};

    line_add(&text, "element %" PRIu64 " of %s's result ", event->wrong.element,
             job_call_name(&part->share.call));
    line_add_text(&text, event->data, event->data_bytes);
    snprintf(wrong.description, sizeof wrong.description, "%.*s", (int)sizeof wrong.description - 1,
             text.text);
    return ARRAY_ADD(&survey->wrong.list, wrong);
}

static bool add_stall(const struct surveyor *surveyor, const struct trace_event *event)
{
    struct recorded_stall *const stall = &surveyor->survey->stall;

    if (!stall->id) {
        *stall = (struct recorded_stall){event->id, surveyor->run_start, 0, surveyor->run,
                                         trace_harmless_text(event->data, event->data_bytes)};
    }
    return stall->explanation != NULL;
}

static void add_verdict(const struct surveyor *surveyor, const struct trace_event *event)
{
    struct survey *const survey = surveyor->survey;

    if (!survey->verdict && event->verdict.status != TRACE_STATUS_OK) {
        survey->status = (enum trace_status)min64(event->verdict.status, TRACE_STATUS_ERROR);
        survey->verdict = event->id;
        survey->verdict_run_start = surveyor->run_start;
        survey->verdict_run = surveyor->run;
    }
}

static bool visit(void *context, const struct trace_event *event, const struct trace_state *state,
                  struct error *error)
{
    struct surveyor *const surveyor = context;
    struct survey *const survey = surveyor->survey;

    if (event->kind == TRACE_PROGRAM && event->program.run > surveyor->run) {
        surveyor->run = event->program.run;
        surveyor->run_start = event->id;
    }
    const uint64_t run = event->rank == NO_RANK ? surveyor->run : state->ranks[event->rank].run;

    if (surveyor->only_run && run != surveyor->only_run) {
        return true;
    }
    survey->has_run = true;
    switch (event->kind) {
    case TRACE_CALL:
        return add_part(survey, event, &state->ranks[event->rank], error);
    case TRACE_CALL_END:
        end_part(survey, event);
        return true;
    case TRACE_WRONG:
        return add_wrong(survey, event) || FAIL(error, "out of memory");
    case TRACE_STALL:
        return add_stall(surveyor, event) || FAIL(error, "out of memory");
    case TRACE_FINDING:
        if (event->cause && event->cause == survey->stall.id) {
            survey->stall.last_remark = event->id;
        }
        return true;
    case TRACE_VERDICT:
        add_verdict(surveyor, event);
        return true;
    default:
        return true;
    }
}

bool survey_trace(const char *path, uint64_t run, struct survey *survey, struct error *error)
{
    *survey = (struct survey){0};
    return scan_trace(path, 1, UINT64_MAX, visit, &(struct surveyor){survey, run, 0, 0}, error);
}

void survey_destroy(struct survey *survey)
{
    free(survey->parts.items);
    free(survey->wrong.list.items);
    free(survey->stall.explanation);
}

/* Sends and recvs queue by tag. */
static bool is_in_same_queue(const struct call_part *a, const struct call_part *b)
{
    const uint32_t a_tag = a->share.call.tag;
    const uint32_t b_tag = b->share.call.tag;

    return a->run == b->run && a->share.party.key == b->share.party.key &&
           a->share.party.size == b->share.party.size &&
           (tag_matches(a_tag, b_tag) || tag_matches(b_tag, a_tag));
}

const struct call_part **survey_party(const struct survey *survey, const struct call_part *part)
{
    const struct call_part **const party = calloc(part->share.party.size, sizeof(void *));
    uint32_t *const seen = calloc(part->share.party.size, sizeof *seen);
    const struct call_part *const parts = survey->parts.items;
    uint32_t turn = 0;

    if (!party || !seen) {
        free(party);
        free(seen);
        return NULL;
    }
    for (const struct call_part *other = parts; other < part; other++) {
        turn += other->share.member == part->share.member && is_in_same_queue(other, part);
    }
    for (const struct call_part *other = parts; other < parts + survey->parts.count; other++) {
        if (is_in_same_queue(other, part) && seen[other->share.member]++ == turn) {
            party[other->share.member] = other;
        }
    }
    free(seen);
    return party;
}
