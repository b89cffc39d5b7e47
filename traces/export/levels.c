#include "traces/export/levels.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/random.h"
#include "core/registers.h"
#include "core/util.h"

enum {
    SLOT_COUNT = 2 * MOST_SEQUENCE_LEVELS
};

struct sequence_level {
    struct level level;
    struct sequence_level *next; /* of the same rank */
};

struct rank_levels {
    bool is_wanted;
    bool is_configured;
    bool holds_message[MAX_RX_BUFFERS];
    struct level occupancy;
    struct sequence_level *sequences;
};

struct levels {
    struct level_watcher *watcher;
    bool has_shown;
    bool is_partial;
    uint32_t sequence_count;
    struct sequence_level sequences[MOST_SEQUENCE_LEVELS];
    struct level *slots[SLOT_COUNT]; /* a hash table, by rank and offset */
    uint32_t rank_count;
    struct rank_levels ranks[];
};

struct levels *levels_create(uint32_t ranks, const bool *is_wanted, struct level_watcher *watcher)
{
    struct levels *const levels = calloc(1, sizeof *levels + ranks * sizeof levels->ranks[0]);

    if (!levels) {
        return NULL;
    }
    levels->watcher = watcher;
    levels->rank_count = ranks;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        levels->ranks[rank].is_wanted = is_wanted[rank];
        levels->ranks[rank].occupancy.rank = rank;
    }
    return levels;
}

void levels_destroy(struct levels *levels)
{
    free(levels);
}

bool levels_are_partial(const struct levels *levels)
{
    return levels->is_partial;
}

struct level_name level_name(const struct level *level)
{
    struct level_name name = {"rx buffers"};

    if (level->kind != LEVEL_OCCUPANCY) {
        const int length =
            snprintf(name.text, sizeof name.text, "%s rank %u",
                     level->kind == LEVEL_INBOUND ? "inbound from" : "outbound to", level->peer);

        if (level->is_namesake) {
            snprintf(name.text + length, sizeof name.text - (size_t)length, " at 0x%x",
                     level->offset);
        }
    }
    return name;
}

/* Where a change happens. */
struct moment {
    struct levels *levels;
    struct rank_levels *rank;
    picoseconds time;
    bool is_shown;
};

static void set(const struct moment *now, struct level *level, uint64_t value)
{
    struct level_watcher *const watcher = now->levels->watcher;
    const uint32_t before = level->value;

    level->value = (uint32_t)value;
    if (now->is_shown && level->value != before) {
        watcher->changed(watcher, level, now->time, before);
    }
}

static void set_rx_status(const struct moment *now, uint64_t buffer, bool holds_message)
{
    struct rank_levels *const rank = now->rank;

    if (buffer < MAX_RX_BUFFERS) {
        set(now, &rank->occupancy,
            rank->occupancy.value - rank->holds_message[buffer] + holds_message);
        rank->holds_message[buffer] = holds_message;
    }
}

static bool is_held(uint64_t status)
{
    return status == RX_RESERVED || status == RX_ERROR;
}

static struct level **slot_of(struct levels *levels, uint32_t rank, uint32_t offset)
{
    size_t index = random_at(rank, offset) % SLOT_COUNT;

    while (levels->slots[index] &&
           (levels->slots[index]->rank != rank || levels->slots[index]->offset != offset)) {
        index = (index + 1) % SLOT_COUNT;
    }
    return &levels->slots[index];
}

static struct level *add_level(const struct moment *now, struct level level)
{
    struct sequence_level *const added = &now->levels->sequences[now->levels->sequence_count++];

    for (const struct sequence_level *each = now->rank->sequences; each; each = each->next) {
        level.is_namesake |= each->level.kind == level.kind && each->level.peer == level.peer;
    }
    *added = (struct sequence_level){level, now->rank->sequences};
    now->rank->sequences = added;
    return &added->level;
}

static void take_sequence(const struct moment *now, const struct trace_event *event)
{
    const struct level level = {
        .kind = event->sequence.is_outbound ? LEVEL_OUTBOUND : LEVEL_INBOUND,
        .rank = event->rank,
        .peer = (uint32_t)event->sequence.peer,
        .offset = (uint32_t)event->sequence.offset,
    };
    struct level **const slot = slot_of(now->levels, level.rank, level.offset);

    if (!*slot || (*slot)->kind != level.kind || (*slot)->peer != level.peer) {
        if (now->levels->sequence_count == MOST_SEQUENCE_LEVELS) {
            now->levels->is_partial = true;
            return;
        }
        *slot = add_level(now, level);
    }
    set(now, *slot, event->sequence.value);
}

static void take_word(const struct moment *now, const struct trace_event *event)
{
    const uint32_t offset = clip(event->word.offset, UINT32_MAX);
    struct level *const level = *slot_of(now->levels, event->rank, offset);

    if (offset == REG_CONFIGURED) {
        now->rank->is_configured = event->word.value != 0;
    }
    /* A driver that sets up a card zeroes the numbers, or gives their words another use. */
    if (level) {
        set(now, level, now->rank->is_configured ? event->word.value : 0);
    }
    if (offset >= REG_RX_BUFFERS && (offset - REG_RX_BUFFERS) % RX_ENTRY_BYTES == RX_STATUS &&
        !is_held(event->word.value)) {
        set_rx_status(now, (offset - REG_RX_BUFFERS) / RX_ENTRY_BYTES, false);
    }
}

static void reprogram(const struct moment *now)
{
    now->rank->is_configured = false;
    for (struct sequence_level *each = now->rank->sequences; each; each = each->next) {
        set(now, &each->level, 0);
    }
    for (uint32_t buffer = 0; buffer < MAX_RX_BUFFERS; buffer++) {
        set_rx_status(now, buffer, false);
    }
}

static void show_all(const struct levels *levels, picoseconds time)
{
    struct level_watcher *const watcher = levels->watcher;

    for (uint32_t rank = 0; rank < levels->rank_count; rank++) {
        const struct level *const level = &levels->ranks[rank].occupancy;

        if (levels->ranks[rank].is_wanted) {
            watcher->changed(watcher, level, time, level->value);
        }
    }
    for (uint32_t index = 0; index < levels->sequence_count; index++) {
        const struct level *const level = &levels->sequences[index].level;

        watcher->changed(watcher, level, time, level->value);
    }
}

void levels_take(struct levels *levels, const struct trace_event *event, bool is_shown)
{
    if (is_shown && !levels->has_shown) {
        levels->has_shown = true;
        show_all(levels, event->time);
    }
    if (event->rank == NO_RANK || !levels->ranks[event->rank].is_wanted) {
        return;
    }
    const struct moment now = {levels, &levels->ranks[event->rank], event->time, is_shown};

    switch (event->kind) {
    case TRACE_SEQUENCE:
        take_sequence(&now, event);
        break;
    case TRACE_WRITE_WORD:
        take_word(&now, event);
        break;
    case TRACE_RX_FILL:
        set_rx_status(&now, event->rx_fill.buffer, is_held(event->rx_fill.status));
        break;
    case TRACE_RX_STATUS:
        set_rx_status(&now, event->rx_status.buffer, is_held(event->rx_status.status));
        break;
    case TRACE_RESET:
        now.rank->is_configured = false;
        break;
    case TRACE_REPROGRAM:
        reprogram(&now);
        break;
    default:
        break;
    }
}
