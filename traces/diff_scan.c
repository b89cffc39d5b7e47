#include "traces/diff_scan.h"

#include <stdlib.h>
#include <string.h>

#include "traces/describe.h"
#include "traces/fates.h"
#include "traces/reader.h"

enum {
    MOST_PRINTS = 1 << 23, /* of all ranks together */
    EAGER = 0,             /* types of a message */
    WRITE = 1,
};

/* A call that an event belongs to. */
struct owner {
    uint64_t index;
    uint64_t *print;            /* NULL unless this is the first pass */
    struct call_detail *detail; /* a scratch one unless the call was picked */
};

struct pass {
    struct scan *scan;
    uint64_t prints_per_rank;
    struct call_detail scratch;
};

static struct owner owner_at(struct pass *pass, struct rank_scan *rank, uint64_t index)
{
    const uint64_t slot = min64(index, pass->prints_per_rank - 1);
    struct owner owner = {.index = index, .detail = &pass->scratch};

    if (!pass->scan->is_second_pass && slot < rank->prints.count) {
        owner.print = &rank->prints.items[slot];
    }
    for (size_t pick = 0; pick < rank->picks.count; pick++) {
        if (rank->picks.items[pick].index == slot) {
            owner.detail = &rank->picks.items[pick];
        }
    }
    return owner;
}

/* The cause is a call or a move. An event that has neither goes to the latest call. */
static struct owner owner_by_cause(struct pass *pass, struct rank_scan *rank, event_id cause)
{
    for (size_t controller = 0; controller < TRACE_CONTROLLERS; controller++) {
        if (cause != 0 && rank->controllers[controller].id == cause) {
            return owner_at(pass, rank, rank->controllers[controller].call);
        }
    }
    for (uint64_t age = 1; age <= min64(rank->move_count, RECENT_MOVES); age++) {
        const struct lineage move = rank->moves[(rank->move_count - age) % RECENT_MOVES];

        if (move.id == cause) {
            return owner_at(pass, rank, move.call);
        }
    }
    return owner_at(pass, rank, rank->call_count - 1);
}

static void add_fact(struct owner owner, enum aspect aspect, uint64_t hash)
{
    const uint64_t fact = PRINT_OF(owner.index, aspect, hash);

    owner.detail->prints[aspect] += fact;
    if (owner.print) {
        *owner.print += fact;
    }
}

static bool has_data(uint64_t operation)
{
    return operation != OP_CONFIG && operation != OP_NOP && operation != OP_BARRIER;
}

static struct request request_of(const struct trace_call *call, const struct rank_state *state)
{
    const uint32_t operation = clip(call->operation, UINT32_MAX);
    struct request request = {.operation = operation};

    if (operation == OP_CONFIG || has_reduction(operation)) {
        request.function = call->function;
    }
    if (has_data(operation) || (operation == OP_CONFIG && call->function >= CONFIG_TIMEOUT)) {
        request.count = call->count;
    }
    if (has_data(operation)) {
        request.root = has_root(operation) ? call->root : 0;
        request.tag = call->tag;
        request.compression = call->compression;
        request.buffer_flags = call->buffer_flags;
        request.element_bytes = rank_state_word(state, call->arith + ARITH_ELEMENT_BYTES);
        request.wire_bytes = rank_state_word(state, call->arith + ARITH_COMPRESSED_BYTES);
        request.alu = rank_state_word(state, call->arith + ARITH_ALU_IDS);
    }
    if (has_communicator(operation)) {
        request.comm_size = rank_state_word(state, call->comm + COMM_SIZE);
        request.local_rank = rank_state_word(state, call->comm + COMM_LOCAL_RANK);
    }
    return request;
}

/* A scenario reprograms a card after its program has begun, so the start is at the first call. */
static void note_start(struct scan *scan, const struct trace_event *event)
{
    const struct rank_state *const state = &scan->state->ranks[event->rank];
    const struct trace_limits power_on = {POWER_ON_LIMIT_BYTES, POWER_ON_LIMIT_BYTES, 0, 0};
    struct rank_scan *const rank = &scan->ranks[event->rank];

    if (rank->call_count == 0) {
        for (size_t controller = 0; controller < TRACE_CONTROLLERS; controller++) {
            rank->count_registers[controller] = state->controllers[controller].count_register;
        }
        rank->limits = state->has_limits ? state->limits : power_on;
    }
    if (!rank->has_set_up && event->call.operation != OP_CONFIG) {
        rank->has_set_up = true;
        rank->first_tables = tables_of(scan->state, event->rank);
    }
}

static void take_call(struct pass *pass, struct rank_scan *rank, const struct trace_event *event)
{
    struct scan *const scan = pass->scan;
    const struct trace_call *const call = &event->call;
    const struct request request = request_of(call, &scan->state->ranks[event->rank]);

    note_start(scan, event);
    if (!scan->is_second_pass && rank->call_count < pass->prints_per_rank) {
        scan->is_out_of_memory |= !ARRAY_ADD(&rank->prints, 0);
    }
    const struct owner owner = owner_at(pass, rank, rank->call_count++);

    if (call->controller < TRACE_CONTROLLERS) {
        rank->controllers[call->controller] = (struct lineage){event->id, owner.index};
        rank->is_busy[call->controller] = true;
    }
    add_fact(owner, ASPECT_REQUEST, XXH3_64bits(&request, sizeof request));
    if (has_data(request.operation) || sets_limit(&request)) {
        add_fact(owner, ASPECT_COUNT_REGISTER, call->count_register);
    }
    if (owner.detail->id == 0) {
        owner.detail->id = event->id;
        owner.detail->run = rank->run;
        owner.detail->began = event->time;
        owner.detail->request = request;
        owner.detail->count_register = call->count_register;
    }
}

static void take_call_end(struct pass *pass, struct rank_scan *rank,
                          const struct trace_event *event)
{
    const struct trace_call_end *const end = &event->call_end;

    /* A reset may end a call that an earlier run left. */
    if (end->controller >= TRACE_CONTROLLERS || !rank->is_busy[end->controller]) {
        return;
    }
    const struct owner owner = owner_at(pass, rank, rank->controllers[end->controller].call);

    rank->is_busy[end->controller] = false;
    rank->call_cycles += end->cycles;
    add_fact(owner, ASPECT_ENDING, end->return_code);
    owner.detail->has_ended = true;
    owner.detail->ended = event->time;
    owner.detail->return_code = end->return_code;
}

/* The other limit is as an earlier run left it, and may be about to be set. */
static void take_limits(struct pass *pass, struct rank_scan *rank, const struct trace_event *event)
{
    const struct rank_state *const state = &pass->scan->state->ranks[event->rank];
    const struct owner owner = owner_by_cause(pass, rank, event->cause);

    for (size_t index = 0; index < TRACE_CONTROLLERS; index++) {
        const struct controller_state *const controller = &state->controllers[index];

        if (controller->call_id == event->cause) {
            owner.detail->limit = controller->call.function == CONFIG_EAGER_LIMIT
                                      ? event->limits.eager_bytes
                                      : event->limits.rendezvous_bytes;
            add_fact(owner, ASPECT_LIMIT, owner.detail->limit);
        }
    }
}

static void take_move(struct pass *pass, struct rank_scan *rank, const struct trace_event *event)
{
    const struct owner owner = owner_by_cause(pass, rank, event->cause);
    struct trace_move move = event->move;

    rank->moves[rank->move_count++ % RECENT_MOVES] = (struct lineage){event->id, owner.index};
    move.op0_address = move.op1_address = move.result_address = 0;
    add_fact(owner, ASPECT_MOVES, XXH3_64bits(&move, sizeof move));
    owner.detail->moves++;
    owner.detail->reads[move.op0 % PLACE_COUNT]++;
    owner.detail->reads[move.op1 % PLACE_COUNT]++;
    owner.detail->writes[move.result % PLACE_COUNT]++;
}

static void take_message(struct pass *pass, struct rank_scan *rank, const struct trace_event *event)
{
    const struct owner owner = owner_by_cause(pass, rank, event->cause);
    struct trace_message message = event->message;

    message.address = 0;
    if (message.type == EAGER) {
        owner.detail->eager_messages++;
    } else {
        owner.detail->rendezvous_messages++;
        message.sequence = 0;
    }
    if (message.type == EAGER || message.type == WRITE) {
        owner.detail->message_bytes += message.count;
    }
    add_fact(owner, ASPECT_MESSAGES, XXH3_64bits(&message, sizeof message));
}

static void take_input(struct scan *scan, struct rank_scan *rank, const struct trace_event *event)
{
    const struct trace_fill *const fill = &event->fill;
    const uint64_t hash =
        event->kind == TRACE_FILL
            ? PRINT_OF(fill->bytes, fill->type, fill->pattern, fill->seed, fill->start, fill->step)
            : XXH3_64bits(event->data, event->data_bytes);

    scan->inputs_print += PRINT_OF(event->rank, rank->inputs, hash);
    rank->inputs++;
}

static void take_result(struct rank_scan *rank, uint64_t bytes, uint64_t hash)
{
    rank->result_bytes += bytes;
    rank->results_print += hash;
}

/* Which rank notices first, and how often, depends on timing. */
static void take_finding(struct scan *scan, const struct trace_event *event)
{
    const uint64_t monitor = event->finding.monitor;

    if (monitor < MONITOR_COUNT && scan->findings[monitor].id == 0) {
        scan->findings[monitor] = (struct finding_scan){.id = event->id, .rank = event->rank};
        line_add_text(&scan->findings[monitor].text, event->data, event->data_bytes);
    }
}

static void take_rank_event(struct pass *pass, struct rank_scan *rank,
                            const struct trace_event *event)
{
    switch (event->kind) {
    case TRACE_CALL:
        take_call(pass, rank, event);
        break;
    case TRACE_CALL_END:
        take_call_end(pass, rank, event);
        break;
    case TRACE_RESET:
        /* The opening reset is what loses notifications. */
        rank->limits = rank->call_count == 1 ? event->limits : rank->limits;
        break;
    case TRACE_LIMITS:
        take_limits(pass, rank, event);
        break;
    case TRACE_MOVE:
        take_move(pass, rank, event);
        break;
    case TRACE_MESSAGE:
        take_message(pass, rank, event);
        break;
    case TRACE_RX_FILL:
        rank->has_early_message |= !rank->has_set_up;
        break;
    case TRACE_FILL:
    case TRACE_WRITE_MEMORY:
    case TRACE_STREAM_IN:
        take_input(pass->scan, rank, event);
        break;
    case TRACE_READ_MEMORY:
        take_result(rank, event->memory.bytes, event->memory.hash);
        break;
    case TRACE_STREAM_OUT:
        take_result(rank, event->stream_out.bytes, event->stream_out.hash);
        break;
    case TRACE_WRONG:
        rank->wrong_elements += event->wrong.count;
        break;
    case TRACE_FINDING:
        take_finding(pass->scan, event);
        break;
    default:
        break;
    }
}

static void follow_rank(struct pass *pass, const struct trace_event *event)
{
    struct scan *const scan = pass->scan;
    struct rank_scan *const rank = &scan->ranks[event->rank];
    const uint64_t wanted = scan->input.run;

    if (event->kind == TRACE_PROGRAM) {
        if (event->program.run == rank->run) {
            return; /* a server may announce a program twice */
        }
        rank->run = event->program.run;
    }
    if (wanted == 0 || rank->run == wanted) {
        take_rank_event(pass, rank, event);
    }
    if (wanted == 0 || rank->run <= wanted) {
        trace_state_apply(scan->state, event);
    }
}

static uint64_t event_print(const struct trace_event *event)
{
    const size_t field_bytes = trace_schemas[event->kind].field_count * sizeof event->fields[0];
    const uint64_t fields = XXH3_64bits(event->fields, field_bytes);
    const uint64_t data = XXH3_64bits(event->data, event->data_bytes);

    return PRINT_OF(event->id, event->cause, event->time, event->rank, event->kind, fields, data);
}

static const char *status_of(const struct fates *fates, uint64_t run, bool is_served)
{
    static const enum trace_status worst_first[] = {TRACE_STATUS_HANG, TRACE_STATUS_ERROR,
                                                    TRACE_STATUS_WRONG};
    const struct fate *fate = run > 0 ? fates_of(fates, run) : NULL;

    for (size_t index = 0; run == 0 && !fate && index < ARRAY_LENGTH(worst_first); index++) {
        fate = fates_first(fates, worst_first[index]);
    }
    if (fate) {
        return trace_status_name(fate->status);
    }
    return is_served ? "no hang or error" : trace_status_name(TRACE_STATUS_OK);
}

static void read_events(struct scan *scan, struct trace_reader *reader, struct fates *fates)
{
    struct pass pass = {.scan = scan, .prints_per_rank = MOST_PRINTS / scan->state->rank_count};
    const uint64_t wanted = scan->input.run;
    const bool is_served = trace_is_served(trace_reader_header(reader));
    const struct trace_event *event = NULL;
    struct error note;

    while ((event = trace_reader_next(reader))) {
        if (wanted == 0 && !scan->is_second_pass) {
            scan->events_print += event_print(event);
        }
        scan->is_out_of_memory |= !fates_see(fates, event);
        if (event->rank != NO_RANK) {
            follow_rank(&pass, event);
        } else if (event->kind == TRACE_VERDICT &&
                   (wanted == 0 || is_served || wanted == trace_reader_extent(reader).run)) {
            scan->has_verdict = true;
        }
    }
    scan->status = status_of(fates, wanted, is_served);
    scan->run_count = trace_reader_extent(reader).run;
    scan->is_cut_short = trace_reader_ending(reader, &note) != TRACE_WHOLE &&
                         (wanted == 0 || (wanted == scan->run_count && !scan->has_verdict));
}

/* Forgets all that a pass adds up, but for the prints and picks. */
static bool begin_pass(struct scan *scan, const struct trace_header *header)
{
    if (scan->state) {
        trace_state_destroy(scan->state);
        *scan = (struct scan){.input = scan->input,
                              .settings = scan->settings,
                              .ranks = scan->ranks,
                              .events_print = scan->events_print,
                              .is_second_pass = true};
    } else {
        scan->settings = trace_harmless_text(header->settings, strlen(header->settings));
        scan->ranks = calloc(header->ranks, sizeof *scan->ranks);
    }
    scan->state = trace_state_create(header);
    for (uint32_t index = 0; scan->ranks && index < header->ranks; index++) {
        struct rank_scan *const rank = &scan->ranks[index];

        *rank = (struct rank_scan){.prints = rank->prints, .picks = rank->picks};
    }
    return scan->settings && scan->ranks && scan->state;
}

bool scan_pass(struct scan *scan, struct error *error)
{
    struct trace_reader *const reader = trace_reader_open(scan->input.path, error);

    if (!reader) {
        return false;
    }
    const struct trace_header *const header = trace_reader_header(reader);
    const bool has_changed = scan->state && scan->state->rank_count != header->ranks;
    struct fates *const fates = fates_create(header);
    const bool has_begun = fates && !has_changed && begin_pass(scan, header);

    if (has_begun) {
        read_events(scan, reader, fates);
    }
    fates_destroy(fates);
    trace_reader_close(reader);
    if (has_changed) {
        return FAIL(error, "%s was replaced while it was being read", scan->input.path);
    }
    if (!has_begun || scan->is_out_of_memory || scan->state->out_of_memory) {
        return FAIL(error, "out of memory");
    }
    return true;
}

void scan_free(struct scan *scan)
{
    for (uint32_t rank = 0; scan->ranks && scan->state && rank < scan->state->rank_count; rank++) {
        free(scan->ranks[rank].prints.items);
        free(scan->ranks[rank].picks.items);
    }
    free(scan->ranks);
    free(scan->settings);
    trace_state_destroy(scan->state);
}

uint64_t scan_settled_calls(const struct rank_scan *rank)
{
    uint64_t settled = rank->call_count;

    for (size_t controller = 0; controller < TRACE_CONTROLLERS; controller++) {
        if (rank->is_busy[controller]) {
            settled = min64(settled, rank->controllers[controller].call);
        }
    }
    return settled;
}
