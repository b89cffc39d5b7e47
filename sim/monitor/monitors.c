#include <stdlib.h>

#include "sim/hang.h"
#include "sim/monitor/state.h"

static void watch_reset(struct card_watcher *watcher, uint32_t card, event_id call)
{
    struct monitors *const monitors = CONTAINER_OF(watcher, struct monitors, watcher);
    struct watched_card *const watched = &monitors->cards[card];

    leftovers_check(monitors, card, call);
    leftovers_compare_sequences(monitors, card, false, call);
    circles_leave(monitors, card);
    watched->has_lost_notification |= watched->will_lose_notification;
    watched->spare_bytes = 0;
    watched->previous_end = 0;
}

struct monitors *monitors_create(struct cluster *cluster)
{
    struct monitors *const monitors =
        calloc(1, sizeof *monitors + cluster->ranks * sizeof(struct watched_card));

    if (!monitors) {
        return NULL;
    }
    monitors->watcher = (struct card_watcher){calls_watch_start, calls_watch_end, watch_reset};
    monitors->cluster = cluster;
    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        monitors->cards[rank].eager_limit = POWER_ON_LIMIT_BYTES;
    }
    return monitors;
}

void monitors_destroy(struct monitors *monitors)
{
    for (uint32_t rank = 0; monitors && rank < monitors->cluster->ranks; rank++) {
        circles_forget(monitors, rank);
        free(monitors->cards[rank].comms.items);
    }
    free(monitors);
}

struct card_watcher *monitors_watcher(struct monitors *monitors)
{
    return &monitors->watcher;
}

void monitors_begin_program(struct monitors *monitors, uint32_t rank, uint64_t run)
{
    monitors->cards[rank].run = run;
}

void monitors_note_write(struct monitors *monitors, uint32_t rank)
{
    if (monitors->cards[rank].has_left) {
        circles_forget(monitors, rank);
    }
}

void monitors_note_reprogram(struct monitors *monitors, uint32_t rank)
{
    struct watched_card *const watched = &monitors->cards[rank];

    circles_leave(monitors, rank);
    circles_forget(monitors, rank);
    *watched = (struct watched_card){
        .comms = watched->comms,
        .reset_at = watched->reset_at,
        .run = watched->run,
        .eager_limit = POWER_ON_LIMIT_BYTES,
    };
}

void monitors_note_stall(struct monitors *monitors, event_id stall)
{
    matching_note_stall(monitors, stall);
    for (uint32_t rank = 0; rank < monitors->cluster->ranks; rank++) {
        leftovers_compare_sequences(monitors, rank, true, stall);
        if (hang_is_behind_early_messages(monitors->cluster, rank)) {
            monitors_predict(monitors, rank, erratum_bit(EARLY_MESSAGES_FILL_RX_BUFFERS), stall);
        }
    }
}

void monitors_end_run(struct monitors *monitors)
{
    monitors->predicted = 0;
}
