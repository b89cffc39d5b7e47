/* Follows the numbers that are drawn over time: sequence numbers, and rx buffers in use. */
#ifndef TRACES_EXPORT_LEVELS_H
#define TRACES_EXPORT_LEVELS_H

#include "traces/event.h"

enum {
    MOST_SEQUENCE_LEVELS = 1 << 17
};

enum level_kind {
    LEVEL_OCCUPANCY,
    LEVEL_INBOUND,
    LEVEL_OUTBOUND,
};

struct level {
    enum level_kind kind;
    uint32_t rank;
    uint32_t peer;
    uint32_t offset;  /* of a sequence number, which tells communicators apart */
    bool is_namesake; /* an earlier level has the same rank, kind and peer */
    uint32_t value;
};

struct level_watcher {
    /* A level keeps its address. `before` is its value until then. */
    void (*changed)(struct level_watcher *watcher, const struct level *level, picoseconds time,
                    uint32_t before);
};

struct levels;

/* Follows the ranks that are wanted. Returns NULL when out of memory. */
struct levels *levels_create(uint32_t ranks, const bool *is_wanted, struct level_watcher *watcher);
void levels_destroy(struct levels *levels);

/* Takes every event. The watcher hears of all levels at the first shown one, and then of changes.
 */
void levels_take(struct levels *levels, const struct trace_event *event, bool is_shown);

/* Whether there were more sequence numbers than it follows. */
bool levels_are_partial(const struct levels *levels);

struct level_name {
    char text[64];
};

struct level_name level_name(const struct level *level);

#endif
