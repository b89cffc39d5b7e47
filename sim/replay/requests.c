/* Does recorded requests again. They come from a file, so nothing in them is taken on trust. */
#include <stdlib.h>
#include <string.h>

#include "sim/access.h"
#include "sim/replay/stage.h"

/* Over 50 days, and far enough from the end of time for any delays to be added. */
#define LATEST_TIME (UINT64_C(1) << 62)

static bool fits_in_memory(uint64_t host, uint64_t address, uint64_t bytes)
{
    return host <= 1 && address <= MEMORY_ADDRESS_LIMIT && bytes <= MEMORY_ADDRESS_LIMIT - address;
}

static struct pattern pattern_of(const struct trace_fill *fill)
{
    return (struct pattern){
        .kind = (enum pattern_kind)min64(fill->pattern, PATTERN_KIND_COUNT),
        .type = (enum cclo_type)min64(fill->type, CCLO_INT64),
        .seed = fill->seed,
        .start = (int64_t)fill->start,
        .step = (int64_t)fill->step,
    };
}

static const char *find_fault_in_fill(const struct trace_fill *fill)
{
    const struct pattern pattern = pattern_of(fill);

    if (fill->type != pattern.type || !pattern_is_valid(&pattern) ||
        fill->bytes % cclo_type_bytes(pattern.type) != 0) {
        return "its recipe is not valid";
    }
    return fits_in_memory(fill->host, fill->address, fill->bytes) ? NULL : "it lies outside memory";
}

static const char *find_fault_in_transfer(const struct trace_event *event)
{
    const struct trace_memory *const memory = &event->memory;

    if (memory->bytes == 0 || memory->bytes > TRACE_MAX_DATA_BYTES ||
        (event->kind == TRACE_WRITE_MEMORY && memory->bytes != event->data_bytes)) {
        return "its size is wrong";
    }
    return fits_in_memory(memory->host, memory->address, memory->bytes) ? NULL
                                                                        : "it lies outside memory";
}

static const char *find_fault_in_call(const struct trace_call *call)
{
    const uint64_t words = call->operation | call->count | call->comm | call->root |
                           call->function | call->tag | call->arith | call->compression |
                           call->buffer_flags;

    if (call->controller >= CONTROLLER_COUNT) {
        return "a card has no such controller";
    }
    return words > UINT32_MAX ? "a word of it has more than 32 bits" : NULL;
}

static const char *unless(bool is_valid, const char *fault)
{
    return is_valid ? NULL : fault;
}

static const char *find_fault(const struct stage *stage, const struct trace_event *event)
{
    const struct trace_buffer *const buffer = &event->buffer;

    switch (event->kind) {
    case TRACE_READ_WORD:
    case TRACE_WRITE_WORD:
        return unless(event->word.value <= UINT32_MAX &&
                          exchange_contains(&stage->cluster->cards[0]->ports.exchange,
                                            event->word.offset, sizeof(uint32_t)),
                      "that is no word of exchange memory");
    case TRACE_ALLOCATE:
    case TRACE_RELEASE:
        return unless(fits_in_memory(buffer->host, buffer->address,
                                     max64(buffer->bytes, buffer->mapped_bytes)),
                      "it lies outside memory");
    case TRACE_READ_MEMORY:
    case TRACE_WRITE_MEMORY:
        return find_fault_in_transfer(event);
    case TRACE_FILL:
        return find_fault_in_fill(&event->fill);
    case TRACE_CALL:
        return find_fault_in_call(&event->call);
    case TRACE_CALL_END:
        return unless(event->call_end.controller < CONTROLLER_COUNT,
                      "a card has no such controller");
    case TRACE_STREAM_IN:
        return unless(event->data_bytes > 0, "it has no data");
    case TRACE_HOLD_PACKETS:
        return unless(event->hold.since <= event->time, "it names a time that is yet to come");
    case TRACE_VERDICT:
        return unless(event->verdict.status <= TRACE_STATUS_ERROR, "there is no such status");
    default:
        return NULL;
    }
}

bool request_check(struct stage *stage, const struct trace_event *event)
{
    const char *const fault =
        event->time > LATEST_TIME ? "its time is too late" : find_fault(stage, event);

    return !fault || stage_refuse(stage, event, fault);
}

struct call_words request_call_words(const struct trace_call *call)
{
    return (struct call_words){
        .operation = (uint32_t)call->operation,
        .count = (uint32_t)call->count,
        .comm = (uint32_t)call->comm,
        .root = (uint32_t)call->root,
        .function = (uint32_t)call->function,
        .tag = (uint32_t)call->tag,
        .arith = (uint32_t)call->arith,
        .compression = (uint32_t)call->compression,
        .buffer_flags = (uint32_t)call->buffer_flags,
        .op0 = call->op0,
        .op1 = call->op1,
        .result = call->result,
    };
}

static void start_call(struct stage *stage, uint32_t rank, const struct trace_call *call)
{
    struct staged_rank *const staged = &stage->ranks[rank];
    const struct call_words words = request_call_words(call);
    const bool has_effect = !stage_controllers(stage, rank)->each[call->controller].busy;

    access_start_call(stage->cluster, rank, (uint32_t)call->controller, &words, call->skips_count);
    if (!has_effect) {
        return;
    }
    const struct made_call made = {call->number, stage->reply.call.number, NEVER};

    staged->calls[call->controller] = (struct open_call){
        .event = stage->reply, .made = made, .run = staged->run, .position = staged->history.count};
    if (stage->plan->hosts == HOSTS_LOCAL && !ARRAY_ADD(&staged->history, made)) {
        stage->cluster->runtime.out_of_memory = true;
    }
}

static int compare_numbers(const void *number, const void *made)
{
    const uint64_t a = *(const uint64_t *)number;
    const uint64_t b = ((const struct made_call *)made)->recorded_number;

    return (a > b) - (a < b);
}

static const struct made_call *find_call(const struct staged_rank *staged, uint64_t number)
{
    for (uint32_t controller = 0; number > 0 && controller < CONTROLLER_COUNT; controller++) {
        if (staged->calls[controller].made.recorded_number == number) {
            return &staged->calls[controller].made;
        }
    }
    return staged->history.count == 0
               ? NULL
               : bsearch(&number, staged->history.items, staged->history.count,
                         sizeof(struct made_call), compare_numbers);
}

static void add_timing(struct stage *stage, uint32_t rank, uint64_t number)
{
    const struct made_call *const made = find_call(&stage->ranks[rank], number);
    const bool has_ended = made && made->ended != NEVER;

    access_add_timing(stage->cluster, rank, has_ended ? made->number : 0,
                      has_ended ? made->ended : NEVER);
}

static struct location location_of(uint64_t host, uint64_t address)
{
    return (struct location){address, host != 0};
}

static void use_memory(struct stage *stage, const struct trace_event *request)
{
    struct cluster *const cluster = stage->cluster;
    const uint32_t rank = request->rank;

    /* Each of these kinds starts with the same three fields. */
    const struct location at = location_of(request->memory.host, request->memory.address);
    const uint64_t bytes = request->memory.bytes;

    if (request->kind == TRACE_ALLOCATE) {
        access_allocate(cluster, rank, at, bytes, request->buffer.mapped_bytes);
    } else if (request->kind == TRACE_RELEASE) {
        access_release(cluster, rank, at, bytes);
    } else if (request->kind == TRACE_READ_MEMORY) {
        access_read_memory(cluster, rank, at, stage->data, bytes);
    } else if (request->kind == TRACE_WRITE_MEMORY) {
        access_write_memory(cluster, rank, at, stage->data, bytes);
    } else if (stage_has_room(stage, bytes)) {
        const struct pattern pattern = pattern_of(&request->fill);

        access_fill(cluster, rank, at, bytes / cclo_type_bytes(pattern.type), &pattern);
    }
}

static void reprogram(struct stage *stage, const struct trace_event *request)
{
    if (controllers_are_busy(stage_controllers(stage, request->rank))) {
        stage_refuse(stage, request, "the card has a call under way");
    } else {
        access_reprogram(stage->cluster, request->rank);
    }
}

static void dispatch(struct stage *stage, const struct trace_event *request)
{
    struct cluster *const cluster = stage->cluster;
    const uint32_t rank = request->rank;
    uint32_t value = 0;

    switch (request->kind) {
    case TRACE_PROGRAM:
        access_begin_program(cluster, rank, request->program.run);
        break;
    case TRACE_READ_WORD:
        access_read_word(cluster, rank, request->word.offset, &value);
        break;
    case TRACE_WRITE_WORD:
        access_write_word(cluster, rank, request->word.offset, (uint32_t)request->word.value);
        break;
    case TRACE_CALL:
        start_call(stage, rank, &request->call);
        break;
    case TRACE_TIMING:
        add_timing(stage, rank, request->timing.number);
        break;
    case TRACE_STREAM_IN:
        access_stream_in(cluster, rank, stage->data, request->data_bytes);
        break;
    case TRACE_LOOPBACK:
        access_set_loopback(cluster, rank, request->loopback.is_on);
        break;
    case TRACE_FAIL_CALLS:
        access_fail_calls(cluster, rank);
        break;
    case TRACE_REPROGRAM:
        reprogram(stage, request);
        break;
    case TRACE_HOLD_PACKETS:
        access_hold_packets(cluster, rank, request->hold.since);
        break;
    case TRACE_RELEASE_PACKETS:
        access_release_packets(cluster, rank);
        break;
    case TRACE_KILL:
        access_note_kill(cluster, rank);
        break;
    case TRACE_BARRIER:
        access_note_barrier(cluster);
        break;
    case TRACE_STALL:
        access_note_stall(cluster, (const char *)stage->data);
        break;
    case TRACE_WRONG:
        access_note_wrong(cluster, rank, request->cause, &request->wrong,
                          (const char *)stage->data);
        break;
    case TRACE_VERDICT:
        access_repeat_verdict(cluster, (enum trace_status)request->verdict.status,
                              request->verdict.is_moving);
        break;
    default:
        use_memory(stage, request);
        break;
    }
}

void request_make(struct stage *stage, const struct trace_event *request)
{
    /* The data may be the reader's, which moves on as soon as the request's event has matched. */
    if (request->data_bytes > 0) {
        memcpy(stage->data, request->data, request->data_bytes);
    }
    stage->data[request->data_bytes] = '\0';
    if (stage_has_room(stage, request->data_bytes)) {
        dispatch(stage, request);
    }
}
