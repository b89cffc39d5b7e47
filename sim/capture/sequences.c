#include "sim/capture/sequences.h"

#include <string.h>

#include "core/util.h"

/* The count that expects the number, or else the latest that it lies ahead of, or else `used`. */
static uint32_t find_count(const struct sequences *sequences, uint32_t source, uint32_t number)
{
    uint32_t found = sequences->used;

    for (uint32_t index = 0; index < sequences->used; index++) {
        const struct sequence_count *const count = &sequences->counts[index];

        if (count->source == source && count->next == number) {
            return index;
        }
        if (count->source == source && count->next < number && found == sequences->used) {
            found = index;
        }
    }
    return found;
}

static void add_hole(struct sequences *sequences, struct sequence_hole hole)
{
    if (sequences->hole_count < MOST_LISTED_HOLES) {
        sequences->holes[sequences->hole_count] = hole;
    }
    sequences->hole_count++;
}

void sequences_see(struct sequences *sequences, uint32_t source, uint32_t number, uint64_t frame)
{
    struct sequence_count *const counts = sequences->counts;
    uint32_t index = find_count(sequences, source, number);

    if (index == sequences->used) {
        sequences->restarts += sequences->messages > 0;
        sequences->used = min32(sequences->used + 1, MOST_SEQUENCE_COUNTS);
        index = sequences->used - 1;
    } else if (counts[index].next != number) {
        add_hole(sequences, (struct sequence_hole){counts[index].next, number - 1, frame});
    }
    memmove(counts + 1, counts, index * sizeof *counts);
    counts[0] = (struct sequence_count){source, number + 1};
    if (sequences->messages++ == 0) {
        sequences->first = number;
    }
    sequences->last = number;
}
