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
    struct fates *fates;
    bool is_served;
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
    const struct exchange exchange = {.words = rank->exchange.words,
                                      .bytes = rank->exchange.words ? rank->exchange.bytes : 0};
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

/* Local programs can do no more once they have stalled. Outside programs can. */
static bool add_stall(const struct surveyor *surveyor, const struct trace_event *event)
{
    struct survey *const survey = surveyor->survey;

    if (surveyor->is_served || survey->hang.call) {
        return true;
    }
    survey->hang =
        (struct fate){surveyor->run, surveyor->run_start, event->id, event->id, TRACE_STATUS_HANG};
    survey->why_hung = trace_harmless_text(event->data, event->data_bytes);
    return survey->why_hung != NULL;
}

static void take_fates(const struct surveyor *surveyor)
{
    struct survey *const survey = surveyor->survey;

    for (enum trace_status status = TRACE_STATUS_WRONG; status <= TRACE_STATUS_ERROR; status++) {
        const struct fate *const fate = surveyor->only_run
                                            ? fates_of(surveyor->fates, surveyor->only_run)
                                            : fates_first(surveyor->fates, status);

        if (!fate || fate->status != status) {
            continue;
        }
        if (surveyor->is_served && status == TRACE_STATUS_HANG) {
            survey->hang = *fate;
        } else if (!survey->failure.decided || fate->run < survey->failure.run) {
            survey->failure = *fate;
        }
    }
}

static bool visit(void *context, const struct trace_event *event, const struct trace_state *state,
                  struct error *error)
{
    struct surveyor *const surveyor = context;
    struct survey *const survey = surveyor->survey;

    if (!fates_see(surveyor->fates, event)) {
        return FAIL(error, "out of memory");
    }
    if (event->kind == TRACE_PROGRAM && event->program.run > surveyor->run) {
        surveyor->run = event->program.run;
        surveyor->run_start = event->id;
    }
    const uint64_t run = event->rank == NO_RANK ? surveyor->run : state->ranks[event->rank].run;

    if (surveyor->only_run && run != surveyor->only_run) {
        return true;
    }
    survey->first = survey->first ? survey->first : event->id;
    survey->last = event->id;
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
        if (event->cause && event->cause == survey->hang.call) {
            survey->hang.decided = event->id;
        }
        return true;
    default:
        return true;
    }
}

bool survey_trace(const char *path, const struct trace_header *header, uint64_t run,
                  struct survey *survey, struct error *error)
{
    struct surveyor surveyor = {survey, fates_create(header), trace_is_served(header), run, 0, 0};

    *survey = (struct survey){0};
    if (!surveyor.fates) {
        return FAIL(error, "out of memory");
    }
    const bool ok = scan_trace(path, 1, UINT64_MAX, visit, &surveyor, error);

    take_fates(&surveyor);
    fates_destroy(surveyor.fates);
    return ok;
}

void survey_destroy(struct survey *survey)
{
    free(survey->parts.items);
    free(survey->wrong.list.items);
    free(survey->why_hung);
    free(survey->why_failed);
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
