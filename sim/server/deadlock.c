#include "sim/server/deadlock.h"

#include "sim/kernel/kernels.h"

/* Looks for a wait of one card that someone could still end. */
struct hope_finder {
    struct wait_visitor visitor;
    const struct cluster *cluster;
    const bool *gone;
    const bool *stuck;
    uint32_t rank;
    bool has_hope;
};

static bool can_act(const struct hope_finder *finder, uint32_t rank)
{
    return rank < finder->cluster->ranks && !finder->gone[rank] && !finder->stuck[rank];
}

static bool any_can_act(const struct hope_finder *finder)
{
    for (uint32_t rank = 0; rank < finder->cluster->ranks; rank++) {
        if (can_act(finder, rank)) {
            return true;
        }
    }
    return false;
}

/* An outside kernel may only be slow. Loopback or a plug-in sends nothing until some rank acts. */
static bool stream_may_fill(const struct hope_finder *finder)
{
    if (!finder->cluster->cards[finder->rank]->ports.kernel.loopback &&
        !kernels_has(finder->cluster->kernels, finder->rank)) {
        return !finder->gone[finder->rank];
    }
    return any_can_act(finder);
}

static void look_for_hope(struct wait_visitor *visitor, const struct wait *wait)
{
    struct hope_finder *const finder = CONTAINER_OF(visitor, struct hope_finder, visitor);
    const struct dataplane *const dataplane = finder->cluster->cards[finder->rank]->ports.dataplane;

    if (wait_is_for_arrival(wait) && dataplane->lacks_rx_buffer(dataplane)) {
        return;
    }
    finder->has_hope |= wait_is_for_peer(wait) && can_act(finder, wait->card);
    finder->has_hope |= wait->is_a_guess && !finder->has_hope && any_can_act(finder);
    finder->has_hope |= wait->kind == WAIT_KERNEL && stream_may_fill(finder);
}

uint32_t deadlock_keep_hopeless(const struct cluster *cluster, const bool *gone, bool *stuck)
{
    uint32_t kept = 0;

    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        kept = 0;
        for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
            const struct firmware *const firmware = cluster->cards[rank]->firmware;
            struct hope_finder finder = {{look_for_hope}, cluster, gone, stuck, rank, false};

            if (stuck[rank]) {
                firmware->visit_waits(firmware, &finder.visitor);
                stuck[rank] = !finder.has_hope;
                has_changed |= finder.has_hope;
                kept += stuck[rank];
            }
        }
    }
    return kept;
}
