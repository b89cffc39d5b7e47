#include "net/capture/taps.h"

#include <stdlib.h>

#include "net/capture/numbers.h"

enum {
    MOST_TAPS = 16,
    MOST_RECENT = 4096,
    IDENTIFICATION_SHIFT = 32,
};

static enum series series_of(enum roce_action action)
{
    switch (action) {
    case ACTION_READ_RESPONSE:
        return SERIES_READ_RESPONSES;
    case ACTION_ACK:
        return SERIES_ACKS;
    case ACTION_NAK:
        return SERIES_NAKS;
    case ACTION_CNP:
        return SERIES_CNPS;
    default:
        return SERIES_REQUESTS;
    }
}

/* Any beyond the most share the last. Returns NULL when out of memory. */
static struct capture_tap *find_tap(struct capture_taps *taps, uint64_t hash)
{
    for (size_t index = 0; index < taps->each.count; index++) {
        if (taps->each.items[index].hash == hash || index + 1 == MOST_TAPS) {
            return &taps->each.items[index];
        }
    }
    return ARRAY_ADD(&taps->each, (struct capture_tap){.hash = hash})
               ? &taps->each.items[taps->each.count - 1]
               : NULL;
}

/* Returns NULL when out of memory. */
static uint64_t *recent_place(struct capture_taps *taps, uint32_t identification)
{
    if (taps->recent.count == 0) {
        taps->first_identification = identification;
    }
    const size_t place = (identification - taps->first_identification) % MOST_RECENT;

    while (taps->recent.count <= place) {
        if (!ARRAY_ADD(&taps->recent, 0)) {
            return NULL;
        }
    }
    return &taps->recent.items[place];
}

/*
 * Two ports of one switch, or the two ends of a link, show the very same bytes. But a sender that
 * counts in IPv4's identification gives each resend a new one. Those that do not count mostly send
 * 0 or 1. Gives false when out of memory.
 */
static bool look_up_identification(struct capture_taps *taps, const struct roce_packet *packet,
                                   bool *is_known)
{
    const uint64_t print = (uint64_t)packet->identification << IDENTIFICATION_SHIFT |
                           (uint64_t)packet->opcode << 24 | packet->psn;

    *is_known = false;
    if (packet->identification <= 1 || taps->repeats_identification) {
        return true;
    }
    uint64_t *const recent = recent_place(taps, packet->identification);

    if (!recent) {
        return false;
    }
    *is_known = *recent == print;
    taps->repeats_identification =
        !*is_known && packet->identification == taps->last_identification;
    taps->last_identification = packet->identification;
    *recent = print;
    return true;
}

/* Whether the number is the highest so far. */
static bool advance(struct series_progress *progress, uint32_t psn)
{
    if (progress->has_begun && psn_lead(psn, progress->highest) <= 0) {
        return false;
    }
    progress->has_begun = true;
    progress->highest = psn;
    return true;
}

/* Counts one more at a tap, and tells whether no tap has had as many. */
static bool takes_lead(uint64_t *own, uint64_t *most)
{
    const bool is_ahead = ++*own > *most;

    *most = max64(*own, *most);
    return is_ahead;
}

bool taps_see(struct capture_taps *taps, const struct captured_frame *frame,
              struct novelty *novelty)
{
    const struct roce_packet *const packet = &frame->roce;
    const enum series series = series_of(packet->meaning.action);
    struct capture_tap *const tap = find_tap(taps, frame->tap);
    bool is_known = false;

    if (!tap || !look_up_identification(taps, packet, &is_known)) {
        return false;
    }
    struct series_progress *const own = &tap->series[series];
    struct series_progress *const all = &taps->all.series[series];
    const bool is_new_here = advance(own, packet->psn);
    const bool is_new = advance(all, packet->psn);

    if (is_known && !is_new_here) {
        *novelty = (struct novelty){.is_copy = true};
        return true;
    }
    *novelty = (struct novelty){
        .is_copy = !is_new && (is_new_here || !takes_lead(&own->repeats, &all->repeats)),
        .has_new_mark = packet->is_marked && takes_lead(&tap->marks, &taps->all.marks),
        .has_new_damage =
            packet->icrc == ICRC_BAD && takes_lead(&tap->bad_icrcs, &taps->all.bad_icrcs),
    };
    return true;
}

void taps_free(struct capture_taps *taps)
{
    free(taps->each.items);
    free(taps->recent.items);
}
