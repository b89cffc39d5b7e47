#include "net/capture/taps.h"

#include "net/capture/numbers.h"

enum {
    MOST_TAPS = 16,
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

/*
 * Two ports of one switch show the very same bytes. But a sender that counts in IPv4's
 * identification gives each resend a new one. Those that do not count mostly send 0 or 1.
 */
static bool has_recent_identification(struct capture_taps *taps, const struct captured_frame *frame)
{
    const struct roce_packet *const packet = &frame->roce;
    const uint64_t print = (uint64_t)packet->identification << IDENTIFICATION_SHIFT |
                           (uint64_t)packet->opcode << 24 | packet->psn;

    if (packet->identification <= 1 || taps->repeats_identifications) {
        return false;
    }
    for (size_t index = 0; index < RECENT_PACKETS; index++) {
        if (taps->recent[index] == print) {
            return true;
        }
        if (taps->recent[index] >> IDENTIFICATION_SHIFT == packet->identification) {
            taps->repeats_identifications = true;
        }
    }
    taps->recent[taps->recent_count++ % RECENT_PACKETS] = print;
    return false;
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

    if (!tap) {
        return false;
    }
    struct series_progress *const own = &tap->series[series];
    struct series_progress *const all = &taps->all.series[series];
    const bool is_known = has_recent_identification(taps, frame);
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
