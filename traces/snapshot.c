#include "traces/snapshot.h"

#include <assert.h>
#include <endian.h>
#include <string.h>

enum {
    LINE_WORDS = STATE_LINE_BYTES / 4,
    LIMIT_FIELDS = 4,
    CALL_FIELDS = 16,
};

static_assert(sizeof(struct trace_limits) == LIMIT_FIELDS * sizeof(uint64_t) &&
                  sizeof(struct trace_call) == CALL_FIELDS * sizeof(uint64_t),
              "the snapshots of version 1 hold this many fields");

static uint8_t *put_fields(uint8_t *to, const void *fields, size_t count)
{
    uint64_t numbers[TRACE_MAX_FIELDS];

    memcpy(numbers, fields, count * sizeof numbers[0]);
    for (size_t index = 0; index < count; index++) {
        to = put_varint(to, numbers[index]);
    }
    return to;
}

static void take_fields(struct cursor *from, void *fields, size_t count)
{
    uint64_t numbers[TRACE_MAX_FIELDS];

    for (size_t index = 0; index < count; index++) {
        numbers[index] = take_varint(from);
    }
    memcpy(fields, numbers, count * sizeof numbers[0]);
}

static uint8_t *put_controller(uint8_t *to, const struct controller_state *controller)
{
    to = put_varint(to, controller->count_register);
    to = put_varint(to, controller->call_id);
    if (controller->call_id != 0) {
        to = put_varint(to, controller->call_time);
        to = put_fields(to, &controller->call, CALL_FIELDS);
    }
    return to;
}

static void take_controller(struct cursor *from, struct controller_state *controller)
{
    *controller = (struct controller_state){.count_register = take_varint(from)};
    controller->call_id = take_varint(from);
    if (controller->call_id != 0) {
        controller->call_time = take_varint(from);
        take_fields(from, &controller->call, CALL_FIELDS);
    }
}

static uint8_t *put_line(uint8_t *to, const struct rank_state *rank, uint64_t line)
{
    to = put_varint(to, line + 1);
    for (uint64_t index = 0; index < LINE_WORDS; index++) {
        const uint32_t word = htole32(rank_state_word(rank, line * STATE_LINE_BYTES + 4 * index));

        to = mempcpy(to, &word, sizeof word);
    }
    return to;
}

static uint8_t *put_changed_lines(uint8_t *to, struct rank_state *rank)
{
    uint64_t *const changed = rank->exchange.changed_lines;

    for (uint64_t first = 0; changed && first * STATE_LINE_BYTES < rank->exchange.bytes;
         first += 64) {
        for (uint64_t *const bits = &changed[first / 64]; *bits != 0; *bits &= *bits - 1) {
            to = put_line(to, rank, first + (uint64_t)__builtin_ctzll(*bits));
        }
    }
    return put_varint(to, 0);
}

static void take_lines(struct cursor *from, struct trace_state *state, struct rank_state *rank)
{
    for (uint64_t number = take_varint(from); number != 0; number = take_varint(from)) {
        const uint8_t *const bytes = take_bytes(from, STATE_LINE_BYTES);

        for (uint64_t index = 0; bytes && index < LINE_WORDS; index++) {
            uint32_t word = 0;

            memcpy(&word, bytes + 4 * index, sizeof word);
            trace_state_write(state, rank, (number - 1) * STATE_LINE_BYTES + 4 * index,
                              le32toh(word));
        }
    }
}

uint8_t *snapshot_put_rank(uint8_t *to, struct trace_state *state, uint32_t rank)
{
    struct rank_state *const own = &state->ranks[rank];

    if (!own->has_changed) {
        return to;
    }
    to = put_varint(to, rank);
    to = put_varint(to, own->was_reprogrammed);
    to = put_varint(to, own->run);
    to = put_varint(to, own->has_limits);
    to = put_fields(to, &own->limits, LIMIT_FIELDS);
    for (uint32_t index = 0; index < TRACE_CONTROLLERS; index++) {
        to = put_controller(to, &own->controllers[index]);
    }
    to = put_varint(to, own->named_count);
    for (uint32_t index = 0; index < own->named_count; index++) {
        to = put_varint(to, own->named[index]);
    }
    own->has_changed = false;
    own->was_reprogrammed = false;
    return put_changed_lines(to, own);
}

static bool take_rank(struct cursor *from, struct trace_state *state, struct rank_state *rank)
{
    if (take_varint(from) != 0) {
        rank_state_reprogram(rank);
    }
    rank->run = take_varint(from);
    rank->has_limits = take_varint(from) != 0;
    take_fields(from, &rank->limits, LIMIT_FIELDS);
    for (uint32_t index = 0; index < TRACE_CONTROLLERS; index++) {
        take_controller(from, &rank->controllers[index]);
    }
    const uint64_t named_count = take_varint(from);

    if (named_count > TRACE_MAX_COMMUNICATORS) {
        return false;
    }
    rank->named_count = (uint32_t)named_count;
    for (uint32_t index = 0; index < rank->named_count; index++) {
        rank->named[index] = (uint32_t)take_varint(from);
    }
    take_lines(from, state, rank);
    return !from->failed;
}

bool snapshot_apply(struct cursor body, struct trace_state *state)
{
    struct rank_state unwanted = {0}; /* its memory has no size, so it takes no words */

    while (cursor_left(&body) > 0) {
        const uint32_t rank = clip(take_varint(&body), NO_RANK);

        if (rank >= state->rank_count ||
            !take_rank(&body, state,
                       trace_state_keeps(state, rank) ? &state->ranks[rank] : &unwanted)) {
            return false;
        }
    }
    return true;
}
