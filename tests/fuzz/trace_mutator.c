/* Changes a trace so that its checksums and its compression mostly stay right. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/mutator.h"
#include "traces/codec.h"
#include "traces/reader.h"
#include "traces/snapshot.h"

enum {
    MOST_EVENTS = 2048,
    MOST_DATA_BYTES = 256,
    MOST_SETTINGS_BYTES = 8 * KIB,
    MOST_BLOCK_BYTES = MOST_EVENTS * (EVENT_MAX_BYTES_BUT_DATA + MOST_DATA_BYTES),
    MOST_SNAPSHOT_RANKS = 8,
};

struct held_event {
    struct trace_event event;
    uint8_t data[MOST_DATA_BYTES];
};

/* A trace taken apart, and the file that is made of it. */
struct draft {
    struct random random;
    struct trace_header header;
    char settings[MOST_SETTINGS_BYTES];
    struct held_event events[MOST_EVENTS];
    uint32_t count;

    uint64_t chain;
    uint8_t *end;
    uint8_t plain[MOST_BLOCK_BYTES];
    uint8_t file[4 * MOST_BLOCK_BYTES];
};

static bool happens(struct draft *draft, uint32_t one_in)
{
    return random_below(&draft->random, one_in) == 0;
}

static bool take_apart(struct draft *draft, const uint8_t *bytes, size_t length)
{
    struct error ignored;
    struct trace_reader *const reader = trace_reader_open(fuzz_file(bytes, length), &ignored);
    const struct trace_event *event = NULL;

    if (!reader) {
        return false;
    }
    draft->header = *trace_reader_header(reader);
    snprintf(draft->settings, sizeof draft->settings, "%s", draft->header.settings);
    draft->header.settings = draft->settings;
    for (draft->count = 0; draft->count + 1 < MOST_EVENTS && (event = trace_reader_next(reader));) {
        struct held_event *const held = &draft->events[draft->count++];

        held->event = *event;
        held->event.data_bytes = min32(event->data_bytes, MOST_DATA_BYTES);
        memcpy(held->data, event->data, held->event.data_bytes);
    }
    trace_reader_close(reader);
    return draft->count > 0;
}

static void change_setting(struct draft *draft)
{
    char *const text = draft->settings;
    const size_t length = strlen(text);
    char *const equals = strchr(text + random_below(&draft->random, (uint32_t)length), '=');
    char rest[MOST_SETTINGS_BYTES];

    if (!equals || happens(draft, 3)) {
        text[LLVMFuzzerMutate((uint8_t *)text, length, MOST_SETTINGS_BYTES - 1)] = '\0';
        return;
    }
    snprintf(rest, sizeof rest, "%s", strchrnul(equals, '\n'));
    snprintf(equals, MOST_SETTINGS_BYTES - (size_t)(equals - text), "=%" PRIu64 "%s",
             other_number(&draft->random, strtoull(equals + 1, NULL, 10)), rest);
}

static void change_cluster(struct draft *draft)
{
    struct trace_header *const header = &draft->header;

    if (happens(draft, 2)) {
        header->ranks = (uint32_t)other_number(&draft->random, header->ranks);
    } else if (happens(draft, 2)) {
        header->exchange_bytes = (uint32_t)other_number(&draft->random, header->exchange_bytes);
    } else {
        header->clock_period = other_number(&draft->random, header->clock_period);
    }
}

/* Keeps causes on their events, once those from `place` on have moved by `step`. */
static void shift_causes(struct draft *draft, uint32_t place, int step)
{
    for (uint32_t index = place; index < draft->count; index++) {
        event_id *const cause = &draft->events[index].event.cause;

        *cause += *cause > place ? (uint64_t)step : 0;
    }
}

static void remove_event(struct draft *draft, uint32_t place)
{
    struct held_event *const held = &draft->events[place];

    memmove(held, held + 1, (--draft->count - place) * sizeof *held);
    shift_causes(draft, place, -1);
}

/* A copy of another, which may be given another kind. */
static void insert_event(struct draft *draft, uint32_t place)
{
    struct held_event *const held = &draft->events[place];
    struct held_event copy = draft->events[random_below(&draft->random, draft->count)];

    copy.event.time = held->event.time;
    copy.event.cause = min64(copy.event.cause, place);
    if (happens(draft, 3)) {
        copy.event.kind = random_below(&draft->random, TRACE_KIND_COUNT);
    }
    memmove(held + 1, held, (draft->count++ - place) * sizeof *held);
    shift_causes(draft, place, 1);
    *held = copy;
}

static void delay_from(struct draft *draft, uint32_t place)
{
    const picoseconds delay = other_number(&draft->random, draft->header.clock_period);

    for (uint32_t index = place; index < draft->count; index++) {
        draft->events[index].event.time += delay;
    }
}

static void change_event(struct draft *draft, uint32_t place)
{
    struct held_event *const held = &draft->events[place];
    struct trace_event *const event = &held->event;
    const struct trace_schema *const schema = &trace_schemas[event->kind];

    if (happens(draft, 10)) {
        event->cause = random_below(&draft->random, place + 1);
    } else if (happens(draft, 10) && event->rank != NO_RANK) {
        event->rank = random_below(&draft->random, draft->header.ranks);
    } else if (schema->data != TRACE_NO_DATA && happens(draft, 2)) {
        event->data_bytes =
            (uint32_t)LLVMFuzzerMutate(held->data, event->data_bytes, MOST_DATA_BYTES);
    } else {
        uint64_t *const field = &event->fields[random_below(&draft->random, schema->field_count)];

        *field = other_number(&draft->random, *field);
    }
}

/* Each kind gets its share, or the many writes of words would have most changes. */
static uint32_t choose_event(struct draft *draft)
{
    const enum trace_kind kind = random_below(&draft->random, TRACE_KIND_COUNT);
    const uint32_t start = random_below(&draft->random, draft->count);

    for (uint32_t step = 0; step < draft->count; step++) {
        if (draft->events[(start + step) % draft->count].event.kind == kind) {
            return (start + step) % draft->count;
        }
    }
    return start;
}

static void change(struct draft *draft)
{
    const uint32_t place = choose_event(draft);

    if (happens(draft, 10)) {
        change_setting(draft);
    } else if (happens(draft, 40)) {
        change_cluster(draft);
    } else if (happens(draft, 30)) {
        delay_from(draft, place);
    } else if (happens(draft, 8) && draft->count > 1) {
        remove_event(draft, place);
    } else if (happens(draft, 7) && draft->count < MOST_EVENTS) {
        insert_event(draft, place);
    } else {
        change_event(draft, place);
    }
}

/* Now and then it spoils the body, before or after compressing it, or the head. */
static void put_block(struct draft *draft, enum block_type type, struct trace_extent extent,
                      const uint8_t *plain_end)
{
    uint8_t *const body = draft->end + BLOCK_HEAD_BYTES;
    size_t bytes = (size_t)(plain_end - draft->plain);

    if (happens(draft, type == BLOCK_SNAPSHOT_END ? 2 : 40)) {
        bytes = LLVMFuzzerMutate(draft->plain, bytes, bytes + MOST_DATA_BYTES);
    }
    bytes = ZSTD_compress(body, MOST_BLOCK_BYTES, draft->plain, bytes, 1);
    if (happens(draft, 100)) {
        bytes = LLVMFuzzerMutate(body, bytes, bytes);
    }
    struct block_head head = {type, (uint32_t)bytes, extent, block_body_checksum(body, bytes)};

    if (happens(draft, 60)) {
        LLVMFuzzerMutate((uint8_t *)&head, sizeof head, sizeof head);
    }
    block_head_put(draft->end, &head, &draft->chain);
    draft->end = body + bytes;
}

static void put_events(struct draft *draft, struct codec *codec, uint32_t until)
{
    uint8_t *end = draft->plain;

    codec_begin_block(codec, codec->extent);
    while (codec->extent.events < until) {
        struct held_event *const held = &draft->events[codec->extent.events];

        held->event.data = held->data;
        end = codec_put(codec, end, &held->event);
    }
    put_block(draft, BLOCK_EVENTS, codec->extent, end);
}

static void put_snapshot(struct draft *draft, struct trace_extent extent)
{
    struct trace_state *const state = trace_state_create(&draft->header);
    uint8_t *end = draft->plain;

    for (uint32_t index = 0; index < extent.events; index++) {
        if (draft->events[index].event.rank < state->rank_count) {
            trace_state_apply(state, &draft->events[index].event);
        }
    }
    for (uint32_t rank = 0; rank < state->rank_count; rank++) {
        end = snapshot_put_rank(end, state, rank);
    }
    trace_state_destroy(state);
    put_block(draft, BLOCK_SNAPSHOT_END, extent, end);
}

static size_t put_together(struct draft *draft)
{
    const struct trace_header *const header = &draft->header;
    struct codec codec = {0};

    preamble_put(draft->file, happens(draft, 50) ? random_below(&draft->random, 4) : TRACE_VERSION,
                 &draft->chain);
    draft->end = draft->file + TRACE_PREAMBLE_BYTES;
    put_block(draft, BLOCK_HEADER, codec.extent, trace_header_put(draft->plain, header));
    if (happens(draft, 8) && trace_header_is_valid(header) &&
        header->ranks <= MOST_SNAPSHOT_RANKS) {
        put_events(draft, &codec, random_below(&draft->random, draft->count));
        put_snapshot(draft, codec.extent);
    }
    put_events(draft, &codec, draft->count);
    if (!happens(draft, 20)) {
        put_block(draft, BLOCK_END, codec.extent, draft->plain);
    }
    return (size_t)(draft->end - draft->file);
}

size_t trace_mutate(uint8_t *bytes, size_t length, size_t room, uint64_t seed)
{
    static struct draft draft;

    draft.random = random_from(seed);
    if (happens(&draft, 30) || !take_apart(&draft, bytes, length)) {
        return LLVMFuzzerMutate(bytes, length, room);
    }
    do {
        change(&draft);
    } while (!happens(&draft, 3));
    const size_t kept = min64(put_together(&draft), room);

    memcpy(bytes, draft.file, kept);
    return kept;
}
