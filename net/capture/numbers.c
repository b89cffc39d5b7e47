#include "net/capture/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_GAPS = 256,
    RESTART_DISTANCE = 1 << 18, /* a gigabyte of full packets: far more than any window */
};

int64_t numbers_position(const struct numbers *numbers, uint32_t psn)
{
    const int32_t distance = psn_lead(psn, psn_at(numbers->seen.end));

    if (!numbers->has_begun) {
        return psn;
    }
    /* A new connection comes after the old one, wherever its numbers start. */
    return numbers->seen.end + distance + (distance < -RESTART_DISTANCE ? PSN_MASK + 1 : 0);
}

/* The index of the gap that holds the position, or their count. */
static size_t find_gap(const struct numbers *numbers, int64_t position)
{
    size_t index = numbers->gaps.count;

    while (index > 0 && numbers->gaps.items[index - 1].end > position) {
        if (numbers->gaps.items[--index].first <= position) {
            return index;
        }
    }
    return numbers->gaps.count;
}

bool numbers_lack(const struct numbers *numbers, int64_t position)
{
    return find_gap(numbers, position) < numbers->gaps.count;
}

static void remove_gap(struct numbers *numbers, size_t index)
{
    struct number_range *const gap = &numbers->gaps.items[index];

    memmove(gap, gap + 1, (--numbers->gaps.count - index) * sizeof *gap);
}

/* Keeps them in order. An empty one is left out, and one too many pushes out the oldest. */
static bool insert_gap(struct numbers *numbers, size_t index, struct number_range gap)
{
    if (gap.first >= gap.end) {
        return true;
    }
    if (!ARRAY_ADD(&numbers->gaps, gap)) {
        return false;
    }
    struct number_range *const place = &numbers->gaps.items[index];

    memmove(place + 1, place, (numbers->gaps.count - 1 - index) * sizeof gap);
    *place = gap;
    numbers->missing += (uint64_t)(gap.end - gap.first);
    if (numbers->gaps.count > MOST_GAPS) {
        remove_gap(numbers, 0);
    }
    return true;
}

static bool fill_gap(struct numbers *numbers, size_t index, struct number_range used)
{
    const struct number_range gap = numbers->gaps.items[index];

    remove_gap(numbers, index);
    numbers->missing -= (uint64_t)(gap.end - gap.first);
    return insert_gap(numbers, index, (struct number_range){used.end, gap.end}) &&
           insert_gap(numbers, index, (struct number_range){gap.first, used.first});
}

bool numbers_add(struct numbers *numbers, struct number_range used, enum arrival *arrival)
{
    const struct number_range seen = numbers->seen;

    if (!numbers->has_begun || used.first - seen.end > RESTART_DISTANCE) {
        *arrival = numbers->has_begun ? ARRIVAL_RESTART : ARRIVAL_IN_ORDER;
        numbers->has_begun = true;
        numbers->seen = used;
        numbers->gaps.count = 0;
        return true;
    }
    if (used.first >= seen.end) {
        *arrival = used.first == seen.end ? ARRIVAL_IN_ORDER : ARRIVAL_AFTER_GAP;
        numbers->seen.end = used.end;
        return insert_gap(numbers, numbers->gaps.count,
                          (struct number_range){seen.end, used.first});
    }
    if (used.first < seen.first) {
        *arrival = ARRIVAL_FILLS_GAP;
        numbers->seen.first = used.first;
        return insert_gap(numbers, 0, (struct number_range){used.end, seen.first});
    }
    const size_t index = find_gap(numbers, used.first);

    *arrival = index < numbers->gaps.count ? ARRIVAL_FILLS_GAP : ARRIVAL_AGAIN;
    return *arrival == ARRIVAL_AGAIN || fill_gap(numbers, index, used);
}
