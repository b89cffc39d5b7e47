#include "sim/explain/record/events.h"

#include <stdlib.h>

#include "core/text.h"
#include "sim/run/thresholds.h"

enum {
    RECORD_VERSION = 1,
    MOST_COMMS = 4096,
    RX_FIELDS = 5,
    COMPRESSION_FLAGS = COMPRESSED_OP0 | COMPRESSED_OP1 | COMPRESSED_RESULT | COMPRESSED_WIRE,
    BUFFER_FLAGS = STREAM_OP0 | STREAM_RESULT | HOST_OP0 | HOST_OP1 | HOST_RESULT,
};

enum event {
    EVENT_OPEN,
    EVENT_CALL,
    EVENT_END,
    EVENT_STUCK,
    EVENT_CLOSE,
    EVENT_THRESHOLDS,
};

static const char *const event_names[] = {"open",  "call",       "end", "stuck",
                                          "close", "thresholds", NULL};

static bool check_version(const struct record_line *line)
{
    uint32_t version = 0;

    return line_word(line, "cclo_record", 1, UINT32_MAX, &version) &&
           (version <= RECORD_VERSION ||
            FAIL_LINE(line,
                      "the record has version %u, and this cclosim reads up to version %d; it "
                      "needs a newer cclosim",
                      version, RECORD_VERSION));
}

static bool read_spare_bytes(const struct record_line *line, struct cclo_settings *settings)
{
    if (settings->max_eager_bytes < ALWAYS_EAGER) {
        return line_word(line, "spare_bytes", settings->max_eager_bytes + 1, UINT32_MAX,
                         &settings->spare_bytes);
    }
    /* Such a card never uses its spares. A scenario's must be as large as the rendezvous limit. */
    settings->spare_bytes = UINT32_MAX;
    return true;
}

/* A card that refused its limits would not have opened. */
static bool read_settings(const struct record_line *line, struct cclo_settings *settings)
{
    const uint32_t least = CCLO_MIN_BUFFER_BYTES;

    return line_word(line, "rx_buffers", 1, CCLO_MAX_RX_BUFFERS, &settings->rx_buffers) &&
           line_word(line, "rx_buffer_bytes", least, GIB, &settings->rx_buffer_bytes) &&
           line_word(line, "max_eager_bytes", settings->rx_buffer_bytes, ALWAYS_EAGER,
                     &settings->max_eager_bytes) &&
           line_word(line, "max_segment_bytes", least, UINT32_MAX, &settings->max_segment_bytes) &&
           read_spare_bytes(line, settings);
}

static bool read_thresholds(struct session *session, const struct record_line *line)
{
    for (enum threshold threshold = 0; threshold < THRESHOLD_COUNT; threshold++) {
        uint32_t value = 0;

        if (!line_word(line, threshold_keys[threshold], threshold_least(threshold), UINT32_MAX,
                       &value)) {
            return false;
        }
        threshold_give(&session->thresholds, threshold, value);
    }
    return session->calls.count == 0 ||
           FAIL_LINE(line, "rank %u sets its thresholds after a call", session->rank);
}

static bool read_open(struct records *records, size_t *latest, const struct record_line *line)
{
    struct session session = {.path = line->path, .line = line->number, .last_line = line->number};
    uint32_t ranks = 0;

    if (!check_version(line) || !line_word(line, "ranks", 1, MAX_RANKS, &ranks) ||
        !line_word(line, "rank", 0, ranks - 1, &session.rank) ||
        !line_number(line, "time", 0, INT64_MAX, &session.time) ||
        !line_word(line, "identity", 0, UINT32_MAX, &session.identity) ||
        !line_word(line, "in_flight", 1, MOST_IN_FLIGHT, &session.most_in_flight) ||
        !read_settings(line, &session.settings)) {
        return false;
    }
    if (records->sessions.count > 0 && ranks != records->ranks) {
        return FAIL_LINE(line,
                         "this run has %u rank%s, and that of %s:%u has %u; record runs of each "
                         "size in a file of their own, and give them separately",
                         ranks, plural(ranks), records->sessions.items->path,
                         records->sessions.items->line, records->ranks);
    }
    records->ranks = ranks;
    latest[session.rank] = records->sessions.count + 1;
    return ((records->comms.count > 0 || ARRAY_ADD(&records->comms, (struct rank_list){0})) &&
            ARRAY_ADD(&records->sessions, session)) ||
           FAIL_LINE(line, "out of memory");
}

static bool read_members(const struct records *records, const struct record_line *line,
                         uint32_t caller, uint32_t *members, uint32_t *count)
{
    bool is_member[MAX_RANKS] = {false};
    const struct json_value *list = NULL;

    if (!line_list(line, "comm", 1, records->ranks, &list)) {
        return false;
    }
    for (*count = 0; *count < list->number; ++*count) {
        if (!line_item(line, "comm", list, *count, records->ranks - 1, &members[*count])) {
            return false;
        }
        if (is_member[members[*count]]) {
            return FAIL_LINE(line, "\"comm\" has rank %u twice", members[*count]);
        }
        is_member[members[*count]] = true;
    }
    return is_member[caller] || FAIL_LINE(line, "\"comm\" lacks rank %u, which calls", caller);
}

static bool read_comm(struct records *records, const struct record_line *line, uint32_t caller,
                      uint32_t *comm)
{
    uint32_t members[MAX_RANKS];
    struct rank_list list = {members, 0};

    if (line_has(line, "comm") && !read_members(records, line, caller, members, &list.count)) {
        return false;
    }
    for (*comm = 0; *comm < records->comms.count; ++*comm) {
        if (is_same_list(&records->comms.items[*comm], &list)) {
            return true;
        }
    }
    if (records->comms.count > MOST_COMMS) {
        return FAIL_LINE(line, "records may have at most %d communicators", MOST_COMMS);
    }
    uint32_t *const kept = calloc(list.count + 1, sizeof *kept);

    if (!kept || !ARRAY_ADD(&records->comms, (struct rank_list){kept, list.count})) {
        free(kept);
        return FAIL_LINE(line, "out of memory");
    }
    for (uint32_t index = 0; index < list.count; index++) {
        kept[index] = members[index];
    }
    return true;
}

static bool read_operation(const struct record_line *line, enum operation *operation)
{
    const char *names[OP_ALLTOALL + 2] = {operation_name(OP_NOP)};
    uint32_t choice = 0;

    for (uint32_t index = OP_COPY; index <= OP_ALLTOALL; index++) {
        names[index] = operation_name(index);
    }
    const bool ok = line_choice(line, "operation", names, &choice);

    *operation = choice == 0 ? OP_NOP : (enum operation)choice;
    return ok;
}

static bool read_flags(const struct record_line *line, const char *key, uint32_t known,
                       uint32_t *flags)
{
    return line_word(line, key, 0, UINT32_MAX, flags) &&
           (!(*flags & ~known) ||
            FAIL_LINE(line, "\"%s\" has the bits 0x%x, which mean nothing", key, *flags & ~known));
}

static enum placement placement_of(enum operation operation, uint32_t flags)
{
    const bool source = flags & (operation == OP_RECV ? HOST_RESULT : HOST_OP0);
    const bool result = flags & (operation == OP_SEND ? HOST_OP0 : HOST_RESULT);

    if (source == result) {
        return source ? PLACE_HOST : PLACE_CARD;
    }
    return source ? PLACE_SOURCE_HOST : PLACE_RESULT_HOST;
}

/* Zeroes the words that the operation does not use, so that calls which do the same are equal. */
static struct job_call nearest_call(struct job_call words, uint32_t compression, uint32_t flags)
{
    const enum operation operation = words.operation;
    const bool has_peer = operation == OP_SEND || operation == OP_RECV;

    if (!job_call_has_data(&words)) {
        return (struct job_call){.operation = operation, .type = CCLO_FLOAT32};
    }
    return (struct job_call){
        .operation = operation,
        .root = has_root(operation) ? words.root : 0,
        .count = words.count,
        .function = has_reduction(operation) ? words.function : CCLO_SUM,
        .type = compression ? CCLO_FLOAT32 : words.type,
        .compress = compression && has_communicator(operation),
        .has_peer = has_peer,
        .placement = placement_of(operation, flags),
        .tag = has_peer ? words.tag : 0,
    };
}

static bool read_words(const struct record_line *line, uint32_t comm_size,
                       struct recorded_call *call)
{
    struct job_call words = {0};
    uint32_t function = 0;
    uint32_t type = 0;

    if (!read_operation(line, &words.operation) ||
        !line_word(line, "count", 0, UINT32_MAX, &words.count) ||
        !line_word(line, "root", 0, comm_size - 1, &words.root) ||
        !line_choice(line, "function", function_names, &function) ||
        !line_word(line, "tag", 0, UINT32_MAX, &words.tag) ||
        !line_choice(line, "type", type_names, &type) ||
        !read_flags(line, "compression", COMPRESSION_FLAGS, &call->compression) ||
        !read_flags(line, "buffer_flags", BUFFER_FLAGS, &call->buffer_flags)) {
        return false;
    }
    words.function = (enum cclo_function)function;
    words.type = (enum cclo_type)type;
    if (call->compression && words.type != CCLO_FLOAT32 && words.type != CCLO_FLOAT16) {
        return FAIL_LINE(line, "\"compression\" is set, but %s cannot be compressed",
                         type_names[type]);
    }
    call->call = nearest_call(words, call->compression, call->buffer_flags);
    return call->call.count * (uint64_t)cclo_type_bytes(call->call.type) <= UINT32_MAX ||
           FAIL_LINE(line, "count %s of %s makes 4 GiB or more, which a card cannot count",
                     grouped(words.count).text, type_names[call->call.type]);
}

static void forget_state(struct card_state *state)
{
    free(state->peers);
    free(state->rx);
    *state = (struct card_state){0};
}

/* After a wait that only timed out, the program may go on. */
static void go_on(struct session *session)
{
    session->leaving = LEFT_WITHOUT_WORD;
    forget_state(&session->last);
}

static bool read_call(struct records *records, struct session *session,
                      const struct record_line *line)
{
    struct recorded_call call = {.line = line->number, .started_at_end = NOT_ENDED};
    uint32_t number = 0;

    if (!line_word(line, "call", 1, UINT32_MAX - 1, &number) ||
        !read_comm(records, line, session->rank, &call.comm) ||
        !read_words(line, comm_size_of(records, call.comm), &call)) {
        return false;
    }
    if (number != session->calls.count + 1) {
        return FAIL_LINE(line,
                         "rank %u starts call %u, where call %zu is next; lines are missing, or "
                         "two programs wrote at once",
                         session->rank, number, session->calls.count + 1);
    }
    if (++session->in_flight > session->most_in_flight) {
        return FAIL_LINE(line,
                         "rank %u has more than its %u call%s in flight; an \"end\" is missing",
                         session->rank, session->most_in_flight, plural(session->most_in_flight));
    }
    call.comm = has_communicator(call.call.operation) ? call.comm : 0;
    go_on(session);
    return ARRAY_ADD(&session->calls, call) || FAIL_LINE(line, "out of memory");
}

static bool read_rx_buffer(const struct record_line *line, const struct json_value *entry,
                           struct rx_state *rx)
{
    uint32_t *const fields[RX_FIELDS] = {&rx->status, &rx->tag, &rx->length, &rx->source,
                                         &rx->sequence};
    bool ok =
        (entry->type == JSON_ARRAY && entry->number == RX_FIELDS) ||
        FAIL_LINE(line, "each entry of \"rx\" must be [status, tag, length, source, sequence]");

    for (size_t field = 0; ok && field < RX_FIELDS; field++) {
        ok = line_item(line, "rx", entry, field, UINT32_MAX, fields[field]);
    }
    return ok;
}

/* Either way, the state is the caller's to forget. */
static bool read_state(uint32_t ranks, const struct session *session,
                       const struct record_line *line, struct card_state *state)
{
    const uint32_t buffers = session->settings.rx_buffers;
    const struct json_value *inbound = NULL;
    const struct json_value *outbound = NULL;
    const struct json_value *rx = NULL;

    *state = (struct card_state){calloc(ranks, sizeof *state->peers),
                                 calloc(buffers, sizeof *state->rx), line->number};
    bool ok = ((state->peers && state->rx) || FAIL_LINE(line, "out of memory")) &&
              line_list(line, "inbound", ranks, ranks, &inbound) &&
              line_list(line, "outbound", ranks, ranks, &outbound) &&
              line_list(line, "rx", buffers, buffers, &rx);

    for (uint32_t peer = 0; ok && peer < ranks; peer++) {
        ok = line_item(line, "inbound", inbound, peer, UINT32_MAX, &state->peers[peer].inbound) &&
             line_item(line, "outbound", outbound, peer, UINT32_MAX, &state->peers[peer].outbound);
    }
    const struct json_value *entry = ok ? rx + 1 : NULL;

    for (uint32_t buffer = 0; ok && buffer < buffers; buffer++, entry = json_next(entry)) {
        ok = read_rx_buffer(line, entry, &state->rx[buffer]);
    }
    return ok;
}

/* The first word of a hang is kept: by the next, peers may have given up and reset their cards. */
static bool read_leaving(uint32_t ranks, struct session *session, const struct record_line *line,
                         enum event event)
{
    struct card_state state = {0};
    const bool ok = read_state(ranks, session, line, &state);

    session->has_closed = event == EVENT_CLOSE;
    if (ok && (session->leaving != LEFT_STUCK || session->in_flight == 0)) {
        forget_state(&session->last);
        session->last = state;
        session->leaving = event == EVENT_CLOSE ? LEFT_CLOSED : LEFT_STUCK;
    } else {
        forget_state(&state);
    }
    return ok;
}

static bool read_end(uint32_t ranks, struct session *session, const struct record_line *line)
{
    uint32_t number = 0;
    uint32_t return_code = 0;

    if (!line_word(line, "call", 1, UINT32_MAX, &number) ||
        !line_word(line, "return_code", 0, UINT32_MAX, &return_code)) {
        return false;
    }
    if (number > session->calls.count || has_ended(&session->calls.items[number - 1])) {
        return FAIL_LINE(line, "rank %u ends call %u, which is not in flight", session->rank,
                         number);
    }
    /* Our cards have no timeout: such a call hangs. */
    if (return_code & RETURN_TIMED_OUT) {
        session->timeout_line = line->number;
        return read_leaving(ranks, session, line, EVENT_STUCK);
    }
    struct recorded_call *const call = &session->calls.items[number - 1];
    struct card_state state = {0};
    const bool ok = read_state(ranks, session, line, &state);

    call->return_code = return_code;
    call->started_at_end = (uint32_t)session->calls.count;
    call->end_line = line->number;
    if (--session->in_flight == 0) {
        session->calls.items[session->calls.count - 1].after =
            (struct card_state){.peers = state.peers, .line = state.line};
        state.peers = NULL;
    }
    forget_state(&state);
    go_on(session);
    return ok;
}

bool read_event(struct records *records, size_t *latest, const struct record_line *line)
{
    uint32_t event = 0;
    uint32_t rank = 0;

    /* A newer record may differ in all else. */
    if ((line_has(line, "cclo_record") && !check_version(line)) ||
        !line_choice(line, "event", event_names, &event)) {
        return false;
    }
    if (event == EVENT_OPEN) {
        return read_open(records, latest, line);
    }
    if (!line_word(line, "rank", 0, MAX_RANKS - 1, &rank)) {
        return false;
    }
    if (latest[rank] == 0 || records->sessions.items[latest[rank] - 1].has_closed) {
        return FAIL_LINE(line, "rank %u has no \"open\" %s", rank,
                         latest[rank] == 0 ? "before this line" : "since its \"close\"");
    }
    struct session *const session = &records->sessions.items[latest[rank] - 1];

    session->last_line = line->number;
    if (session->timeout_line > 0) {
        return true;
    }
    if (event == EVENT_THRESHOLDS) {
        return read_thresholds(session, line);
    }
    if (event == EVENT_CALL) {
        return read_call(records, session, line);
    }
    return event == EVENT_END ? read_end(records->ranks, session, line)
                              : read_leaving(records->ranks, session, line, (enum event)event);
}

void records_destroy(struct records *records)
{
    for (size_t index = 0; index < records->sessions.count; index++) {
        struct session *const session = &records->sessions.items[index];

        for (size_t call = 0; call < session->calls.count; call++) {
            forget_state(&session->calls.items[call].after);
        }
        free(session->calls.items);
        forget_state(&session->last);
    }
    for (size_t index = 0; index < records->comms.count; index++) {
        free((void *)records->comms.items[index].ranks);
    }
    free(records->sessions.items);
    free(records->comms.items);
    free(records->places);
}
