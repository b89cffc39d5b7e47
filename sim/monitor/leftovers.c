/* Looks at what a card is left with: messages that nobody took, and numbers that disagree. */
#include "core/text.h"
#include "sim/monitor/state.h"

static void check_messages(const struct ports *ports, event_id cause)
{
    const struct dataplane *const dataplane = ports->dataplane;
    const struct packet *const waiting = nic_front(ports->network.nic);
    struct held held;

    for (uint32_t position = 0; dataplane->find_held(dataplane, position, &held); position++) {
        ports_alert(ports, MONITOR_LEFT_OVER, cause,
                    "a soft reset drops the message in rx buffer %u: %s bytes from rank %u, with "
                    "sequence number %u",
                    held.buffer, grouped(held.count).text, held.card, held.sequence);
    }
    /* What waits for a card that is not receiving is the coming program's, and is kept. */
    if (waiting && dataplane->is_started(dataplane) && !ports->network.is_held) {
        ports_alert(ports, MONITOR_LEFT_OVER, cause,
                    "a soft reset drops packets that have yet to get in, the first from rank %u",
                    waiting->source);
    }
}

void leftovers_check(struct monitors *monitors, uint32_t card, event_id cause)
{
    const struct firmware *const firmware = monitors->cluster->cards[card]->firmware;
    struct held held;

    check_messages(ports_of(monitors, card), cause);
    for (uint32_t position = 0; firmware->find_held(firmware, position, &held); position++) {
        monitors->cards[card].has_lost_notification |= held.is_pending;
        ports_alert(ports_of(monitors, card), MONITOR_LEFT_OVER, cause,
                    "a soft reset drops %s message from rank %u%s",
                    held.kind == WAIT_ADDRESS ? "an address" : "a done", held.card,
                    held.is_pending ? ", which was pending" : "");
    }
}

/* Whether the peer's table is in use by the same program as ours, though it is in another circle.
 */
static bool works_beside(const struct monitors *monitors, uint32_t card, uint32_t peer)
{
    const struct watched_card *const ours = &monitors->cards[card];
    const struct watched_card *const theirs = &monitors->cards[peer];

    return !theirs->has_left &&
           (ours->run == theirs->run ||
            controllers_are_busy(&monitors->cluster->cards[peer]->controllers));
}

/* The card's only table of these members, or NULL: two such tables could not be told apart. */
static const struct used_comm *only_table(const struct watched_card *watched, uint64_t members)
{
    const struct used_comm *found = NULL;

    for (size_t index = 0; index < watched->comms.count; index++) {
        if (watched->comms.items[index].circle->members == members) {
            if (found) {
                return NULL;
            }
            found = &watched->comms.items[index];
        }
    }
    return found;
}

/* Whether the difference is only what has been sent, and is held or stuck on its way. */
static bool is_untaken(const struct monitors *monitors, uint32_t card, uint32_t peer,
                       uint32_t difference)
{
    const struct ports *const ports = ports_of(monitors, card);
    uint32_t held_count = 0;
    struct held held;

    for (uint32_t position = 0; ports->dataplane->find_held(ports->dataplane, position, &held);
         position++) {
        held_count += held.card == peer;
    }
    return difference <= held_count || nic_front(ports->network.nic) ||
           ports_of(monitors, peer)->network.nic->unsent.first;
}

static void compare_with(const struct monitors *monitors, uint32_t card,
                         const struct used_comm *comm, uint32_t rank, bool is_stalled,
                         event_id cause)
{
    const struct ports *const ports = ports_of(monitors, card);
    const uint32_t peer = comm_card(monitors, card, comm->offset, rank);
    const uint32_t inbound = word_of(monitors, card, rank_entry(comm->offset, rank) + RANK_INBOUND);

    /* Most pairs of a large cluster never talk, and their tables are slow to reach. */
    if (peer >= monitors->cluster->ranks || peer == card ||
        (inbound == 0 && !nic_has_heard_from(ports->network.nic, peer))) {
        return;
    }
    const struct used_comm *const twin = only_table(&monitors->cards[peer], comm->circle->members);

    if (!twin ||
        (twin->circle != comm->circle && !(is_stalled && works_beside(monitors, card, peer)))) {
        return;
    }
    const uint32_t outbound =
        word_of(monitors, peer, rank_entry(twin->offset, comm->self) + RANK_OUTBOUND);

    if (outbound != inbound && !is_untaken(monitors, card, peer, outbound - inbound)) {
        ports_alert(ports, MONITOR_SEQUENCE_DISAGREEMENT, cause,
                    "its inbound sequence number for rank %u is %u, and that rank's outbound one "
                    "is %u",
                    peer, inbound, outbound);
    }
}

/* What a card has sent may still be taken, so only its inbound numbers are final. */
void leftovers_compare_sequences(const struct monitors *monitors, uint32_t card, bool is_stalled,
                                 event_id cause)
{
    const struct watched_card *const watched = &monitors->cards[card];

    for (size_t index = 0; !watched->has_left && index < watched->comms.count; index++) {
        const struct used_comm *const comm = &watched->comms.items[index];
        const uint32_t size = only_table(watched, comm->circle->members) ? comm->circle->size : 0;

        for (uint32_t rank = 0; rank < size; rank++) {
            compare_with(monitors, card, comm, rank, is_stalled, cause);
        }
    }
}
