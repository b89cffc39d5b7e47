#include "traces/state.h"

#include <stdlib.h>
#include <string.h>

#include "core/util.h"

struct trace_state *trace_state_create(const struct trace_header *header)
{
    struct trace_state *const state =
        calloc(1, sizeof *state + header->ranks * sizeof state->ranks[0]);

    if (!state) {
        return NULL;
    }
    state->rank_count = header->ranks;
    state->only_rank = NO_RANK;
    for (uint32_t rank = 0; rank < header->ranks; rank++) {
        state->ranks[rank].exchange.bytes = header->exchange_bytes;
    }
    return state;
}

static void clear_memory(struct traced_memory *memory)
{
    free(memory->changed_lines);
    *memory = (struct traced_memory){.bytes = memory->bytes};
}

void trace_state_destroy(struct trace_state *state)
{
    for (uint32_t rank = 0; state && rank < state->rank_count; rank++) {
        clear_memory(&state->ranks[rank].exchange);
    }
    free(state);
}

/* One allocation holds both, with the bits next to the words that change most. */
__attribute__((cold, noinline)) static bool allocate_memory(struct traced_memory *memory)
{
    const size_t bit_words = divide_up(memory->bytes, 64 * STATE_LINE_BYTES);

    memory->changed_lines = calloc(1, bit_words * sizeof(uint64_t) + memory->bytes);
    if (!memory->changed_lines) {
        return false;
    }
    memory->words = (uint32_t *)(memory->changed_lines + bit_words);
    return true;
}

void trace_state_write(struct trace_state *state, struct rank_state *rank, uint64_t offset,
                       uint64_t value)
{
    struct traced_memory *const memory = &rank->exchange;
    const uint64_t line = offset / STATE_LINE_BYTES;

    if (offset >= memory->bytes || offset % 4 != 0) {
        return;
    }
    if (!memory->words && !allocate_memory(memory)) {
        state->out_of_memory = true;
        return;
    }
    memory->words[offset / 4] = (uint32_t)value;
    memory->changed_lines[line / 64] |= UINT64_C(1) << line % 64;
}

uint32_t rank_state_word(const struct rank_state *rank, uint64_t offset)
{
    const struct traced_memory *const memory = &rank->exchange;

    return memory->words && offset < memory->bytes ? memory->words[offset / 4] : 0;
}

void rank_state_reprogram(struct rank_state *rank)
{
    clear_memory(&rank->exchange);
    *rank =
        (struct rank_state){.exchange = rank->exchange, .was_reprogrammed = true, .run = rank->run};
}

static void name_communicator(struct rank_state *rank, uint32_t offset)
{
    uint32_t place = 0;

    while (place < rank->named_count && rank->named[place] < offset) {
        place++;
    }
    const bool is_known = place < rank->named_count && rank->named[place] == offset;

    if (!is_known && rank->named_count < TRACE_MAX_COMMUNICATORS) {
        memmove(rank->named + place + 1, rank->named + place,
                (rank->named_count - place) * sizeof rank->named[0]);
        rank->named[place] = offset;
        rank->named_count++;
    }
}

static void start_call(struct rank_state *rank, const struct trace_event *event)
{
    const struct trace_call *const call = &event->call;

    if (call->controller < TRACE_CONTROLLERS) {
        rank->controllers[call->controller] = (struct controller_state){
            .count_register = call->count_register,
            .call_id = event->id,
            .call_time = event->time,
            .call = *call,
        };
    }
    if (has_communicator(call->operation) && call->comm < rank->exchange.bytes &&
        call->comm % 4 == 0) {
        name_communicator(rank, (uint32_t)call->comm);
    }
}

static void end_call(struct trace_state *state, struct rank_state *rank,
                     const struct trace_call_end *end)
{
    if (end->controller < TRACE_CONTROLLERS) {
        struct controller_state *const controller = &rank->controllers[end->controller];

        *controller = (struct controller_state){.count_register = controller->count_register};
    }
    trace_state_write(state, rank, REG_RETURN_CODE, end->return_code);
    trace_state_write(state, rank, REG_CYCLES, end->cycles);
}

/* A buffer that no card has lies outside memory. */
static uint64_t entry_of(uint64_t buffer)
{
    return rx_entry(clip(buffer, UINT32_MAX));
}

static void fill_rx_buffer(struct trace_state *state, struct rank_state *rank,
                           const struct trace_rx_fill *fill)
{
    const uint64_t entry = entry_of(fill->buffer);

    trace_state_write(state, rank, entry + RX_STATUS, fill->status);
    trace_state_write(state, rank, entry + RX_TAG, fill->tag);
    trace_state_write(state, rank, entry + RX_LENGTH, fill->length);
    trace_state_write(state, rank, entry + RX_SOURCE, fill->source);
    trace_state_write(state, rank, entry + RX_SEQUENCE, fill->sequence);
}

static void set_limits(struct rank_state *rank, const struct trace_limits *limits)
{
    rank->has_limits = true;
    rank->limits = *limits;
}

void trace_state_apply(struct trace_state *state, const struct trace_event *event)
{
    if (!trace_state_keeps(state, event->rank)) {
        return;
    }
    struct rank_state *const rank = &state->ranks[event->rank];

    switch (event->kind) {
    case TRACE_PROGRAM:
        rank->run = event->program.run;
        rank->named_count = 0;
        break;
    case TRACE_WRITE_WORD:
        trace_state_write(state, rank, event->word.offset, event->word.value);
        break;
    case TRACE_CALL:
        start_call(rank, event);
        break;
    case TRACE_REPROGRAM:
        rank_state_reprogram(rank);
        break;
    case TRACE_CALL_END:
        end_call(state, rank, &event->call_end);
        break;
    case TRACE_RESET:
        trace_state_write(state, rank, REG_CONFIGURED, 0);
        set_limits(rank, &event->limits);
        break;
    case TRACE_LIMITS:
        set_limits(rank, &event->limits);
        break;
    case TRACE_SEQUENCE:
        trace_state_write(state, rank, event->sequence.offset, event->sequence.value);
        break;
    case TRACE_RX_FILL:
        fill_rx_buffer(state, rank, &event->rx_fill);
        break;
    case TRACE_RX_STATUS:
        trace_state_write(state, rank, entry_of(event->rx_status.buffer) + RX_STATUS,
                          event->rx_status.status);
        break;
    default:
        return;
    }
    rank->has_changed = true;
}

uint32_t rank_state_rx_buffer_count(const struct rank_state *rank)
{
    const uint32_t fit = (rank->exchange.bytes - REG_RX_BUFFERS) / RX_ENTRY_BYTES;

    return min32(rank_state_word(rank, REG_RX_BUFFER_COUNT), min32(fit, MAX_RX_BUFFERS));
}

struct rx_buffer_state rank_state_rx_buffer(const struct rank_state *rank, uint32_t buffer)
{
    const uint64_t entry = rx_entry(buffer);

    return (struct rx_buffer_state){
        .status = rank_state_word(rank, entry + RX_STATUS),
        .address = rank_state_word(rank, entry + RX_ADDRESS) |
                   (uint64_t)rank_state_word(rank, entry + RX_ADDRESS + 4) << 32,
        .tag = rank_state_word(rank, entry + RX_TAG),
        .length = rank_state_word(rank, entry + RX_LENGTH),
        .source = rank_state_word(rank, entry + RX_SOURCE),
        .sequence = rank_state_word(rank, entry + RX_SEQUENCE),
    };
}

/* Drivers put the world after the rx buffers, or above the fixed words if it needs the room. */
static uint32_t world_offset(const struct rank_state *rank, uint32_t ranks)
{
    const uint32_t offset = (uint32_t)rx_entry(rank_state_rx_buffer_count(rank));
    const bool lies_above =
        rank_entry(offset, ranks) > REG_FIXED_WORDS && rank->exchange.bytes > REAL_EXCHANGE_BYTES;

    return lies_above ? REAL_EXCHANGE_BYTES : offset;
}

static void list_communicator(struct communicator_list *list, const struct rank_state *rank,
                              uint32_t offset)
{
    const uint32_t size = rank_state_word(rank, (uint64_t)offset + COMM_SIZE);
    const uint64_t room = rank->exchange.bytes - min64(rank_entry(offset, 0), rank->exchange.bytes);

    if (size != 0) {
        list->each[list->count++] = (struct communicator_state){
            .offset = offset,
            .size = size,
            .local_rank = rank_state_word(rank, (uint64_t)offset + COMM_LOCAL_RANK),
            .members = clip(room / RANK_ENTRY_BYTES, size),
        };
    }
}

void trace_state_communicators(const struct trace_state *state, uint32_t rank,
                               struct communicator_list *list)
{
    const struct rank_state *const own = &state->ranks[rank];
    const bool has_world = rank_state_rx_buffer_count(own) > 0;
    const uint32_t world = world_offset(own, state->rank_count);

    list->count = 0;
    if (has_world) {
        list_communicator(list, own, world);
    }
    for (uint32_t index = 0; index < own->named_count; index++) {
        if (!has_world || own->named[index] != world) {
            list_communicator(list, own, own->named[index]);
        }
    }
}

struct member_state rank_state_member(const struct rank_state *rank, uint32_t offset,
                                      uint32_t member)
{
    const uint64_t entry = rank_entry(offset, member);

    return (struct member_state){
        .ip = rank_state_word(rank, entry + RANK_IP),
        .port = rank_state_word(rank, entry + RANK_PORT),
        .inbound = rank_state_word(rank, entry + RANK_INBOUND),
        .outbound = rank_state_word(rank, entry + RANK_OUTBOUND),
        .session = rank_state_word(rank, entry + RANK_SESSION),
        .segment_bytes = rank_state_word(rank, entry + RANK_SEGMENT_BYTES),
    };
}
