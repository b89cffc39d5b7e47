#include "sim/counters/ranking.h"

#include <stdbool.h>

static bool is_among(size_t entrant, const size_t *picked, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (picked[index] == entrant) {
            return true;
        }
    }
    return false;
}

static bool pick_next(const struct contest *contest, uint32_t measure, size_t *picked, size_t count)
{
    uint64_t highest = 0;

    for (size_t entrant = 0; entrant < contest->entrants; entrant++) {
        const uint64_t score = contest->score(contest->subject, entrant, measure);

        if (score > highest && !is_among(entrant, picked, count)) {
            highest = score;
            picked[count] = entrant;
        }
    }
    return highest > 0;
}

size_t ranking_pick(const struct contest *contest, size_t *picked, size_t most)
{
    size_t count = 0;

    for (uint32_t turn = 0, passes = 0; count < most && passes < contest->measures; turn++) {
        const bool has_picked = pick_next(contest, turn % contest->measures, picked, count);

        count += has_picked;
        passes = has_picked ? 0 : passes + 1;
    }
    return count;
}
