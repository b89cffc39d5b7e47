/*
 * Follows the sequence numbers of the eager messages in one flow. Each communicator counts by
 * itself, from 0, and no header says which one it belongs to. So several counts run side by side.
 */
#ifndef SIM_CAPTURE_SEQUENCES_H
#define SIM_CAPTURE_SEQUENCES_H

#include <stdint.h>

enum {
    MOST_SEQUENCE_COUNTS = 16,
    MOST_LISTED_HOLES = 8,
};

struct sequence_count {
    uint32_t source;
    uint32_t next;
};

struct sequence_hole {
    uint32_t first; /* that is missing */
    uint32_t last;
    uint64_t frame; /* of the message after it */
};

/* A zeroed one has seen nothing. */
struct sequences {
    uint64_t messages;
    uint32_t first;
    uint32_t last;
    uint64_t restarts; /* counts that began after the first: a reset, or another communicator */
    uint64_t hole_count;
    struct sequence_hole holes[MOST_LISTED_HOLES];

    uint32_t used;
    struct sequence_count counts[MOST_SEQUENCE_COUNTS]; /* the latest to move is first */
};

void sequences_see(struct sequences *sequences, uint32_t source, uint32_t number, uint64_t frame);

#endif
