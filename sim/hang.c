#include "sim/hang.h"

#include "core/text.h"
#include "sim/kernel/kernels.h"

enum {
    MOST_RANKS_SHOWN = 32,
    MOST_LINES_SHOWN = 8,
};

static bool is_busy(const struct card *card)
{
    return controllers_are_busy(&card->controllers);
}

static bool lacks_rx_buffer(const struct card *card)
{
    return card->ports.dataplane->lacks_rx_buffer(card->ports.dataplane);
}

/* How many packets from `source` have reached the card's NIC and cannot get in. */
static uint32_t packets_held_up(const struct card *card, uint32_t source)
{
    uint32_t count = 0;

    for (const struct packet *packet = nic_front(card->ports.network.nic); packet;
         packet = packet->next) {
        count += packet->source == source;
    }
    return count;
}

/* What is learned of one card's waits while they are written. */
struct explainer {
    struct wait_visitor visitor;
    const struct card *card;
    FILE *out;
    uint32_t ranks;
    bool *is_awaited;
    uint32_t wait_count;
    struct wait first;
    struct wait held_up; /* a wait whose peer's packets cannot get in */
    bool is_held_up;
};

static void write_rank_and_tag(FILE *out, uint32_t card, uint32_t rank, uint32_t tag)
{
    fprintf(out, "rank %u", card);
    if (rank != card) {
        fprintf(out, " (%u in its communicator)", rank);
    }
    if (tag == TAG_ANY) {
        fprintf(out, ", wildcard tag");
    } else {
        fprintf(out, ", tag %u", tag);
    }
}

static void write_wait(FILE *out, uint32_t rank, const struct wait *wait)
{
    fprintf(out, "  rank %u waits in %s for ", rank, operation_name(wait->operation));
    if (wait_is_for_arrival(wait)) {
        write_rank_and_tag(out, wait->card, wait->rank, wait->tag);
    }
    switch (wait->kind) {
    case WAIT_MESSAGE:
        fprintf(out, ", sequence number %u\n", wait->sequence);
        break;
    case WAIT_ADDRESS:
        fprintf(out, ", to send its address message\n");
        break;
    case WAIT_DONE:
        fprintf(out, ", to write its data by rendezvous\n");
        break;
    case WAIT_ROOM:
        fprintf(out, "rank %u to take what has been sent to it\n", wait->card);
        break;
    case WAIT_TURN:
        fprintf(out, "its other call to let it run\n");
        break;
    case WAIT_KERNEL:
        fprintf(out, "data on its kernel stream\n");
        break;
    case WAIT_FOREVER:
        fprintf(out, "a move that cannot end: %s\n", wait->why);
        break;
    case WAIT_BLOCKED:
        fprintf(out, "its firmware, which is blocked until it is reprogrammed:\n    %s\n",
                wait->why);
        break;
    case WAIT_STEP:
        fprintf(out, "%s\n", wait->why);
        break;
    case WAIT_FIRMWARE:
        fprintf(out, "its firmware, which %s\n", wait->activity);
        break;
    }
    if (wait->activity && wait->kind != WAIT_FIRMWARE) {
        fprintf(out, "    its firmware %s\n", wait->activity);
    }
    if (wait->place) {
        fprintf(out, "    in %s\n", wait->place);
    }
}

static void note_wait(struct wait_visitor *visitor, const struct wait *wait)
{
    struct explainer *const explainer = CONTAINER_OF(visitor, struct explainer, visitor);

    if (explainer->wait_count++ == 0) {
        explainer->first = *wait;
    }
    if (explainer->is_awaited && wait_is_for_peer(wait) && wait->card < explainer->ranks) {
        explainer->is_awaited[wait->card] = true;
    }
    if (wait_is_for_arrival(wait) && packets_held_up(explainer->card, wait->card) > 0) {
        explainer->held_up = *wait;
        explainer->is_held_up = true;
    }
    if (explainer->out && explainer->wait_count <= MOST_LINES_SHOWN) {
        write_wait(explainer->out, explainer->card->ports.card, wait);
    }
}

/* Says why something that the awaited rank did send is of no use. */
static void write_mismatch(FILE *out, const struct held *held, const struct wait *wait)
{
    /* A barrier has no eager form that the peer could have chosen. */
    if (!wait_is_for_arrival(wait) || held->card != wait->card ||
        (wait->operation == OP_BARRIER && held->kind == WAIT_MESSAGE)) {
        return;
    }
    if ((held->kind == WAIT_MESSAGE) != (wait->kind == WAIT_MESSAGE)) {
        fprintf(out, ": one call is eager and the other uses rendezvous");
    } else if (held->kind != wait->kind) {
        fprintf(out, ": the calls do not match");
    } else if (held->rank != wait->rank) {
        fprintf(out, ": the communicators differ");
    } else if (held->kind == WAIT_MESSAGE && held->sequence < wait->sequence) {
        fprintf(out, ": that number has been used already");
    } else if (held->kind == WAIT_MESSAGE && held->sequence > wait->sequence) {
        fprintf(out, ": number %u must be received first", wait->sequence);
    } else if (held->tag != wait->tag) {
        fprintf(out, ": the tags differ");
    }
}

static void write_held(FILE *out, const struct held *held, const struct wait *wait)
{
    if (held->kind == WAIT_MESSAGE) {
        fprintf(out, "    rx buffer %u holds %s", held->buffer,
                held->is_partial ? "the start of a message from " : "");
    } else {
        fprintf(out, "    it holds %s message from ",
                held->kind == WAIT_ADDRESS ? "an address" : "a done");
    }
    write_rank_and_tag(out, held->card, held->rank, held->tag);
    if (held->kind == WAIT_MESSAGE) {
        fprintf(out, ", sequence number %u", held->sequence);
    } else {
        fprintf(out, ", count %u", held->count);
    }
    if (wait) {
        write_mismatch(out, held, wait);
    }
    fprintf(out, "\n");
}

static void write_rest(FILE *out, uint32_t count, const char *what)
{
    if (count > MOST_LINES_SHOWN) {
        fprintf(out, "    and %u more %s\n", count - MOST_LINES_SHOWN, what);
    }
}

/* `wait` is NULL for a card with no call. */
static void write_holdings(FILE *out, const struct card *card, const struct wait *wait)
{
    const struct dataplane *const dataplane = card->ports.dataplane;
    struct held held;
    uint32_t count = 0;

    for (; dataplane->find_held(dataplane, count, &held); count++) {
        if (count < MOST_LINES_SHOWN) {
            write_held(out, &held, wait);
        }
    }
    write_rest(out, count, "rx buffers");
    if (count == 0 && wait && wait->kind == WAIT_MESSAGE) {
        fprintf(out, "    its rx buffers hold no other message\n");
    }
    for (count = 0; card->firmware->find_held(card->firmware, count, &held); count++) {
        if (count < MOST_LINES_SHOWN) {
            write_held(out, &held, wait);
        }
    }
    write_rest(out, count, "address or done messages");
    if (!dataplane->is_started(dataplane)) {
        fprintf(out,
                "    it receives nothing: its rx buffers have not been set up since a reset\n");
    } else if (lacks_rx_buffer(card)) {
        fprintf(out,
                "    no rx buffer is free for a message from rank %u, which stalls all behind\n",
                nic_front(card->ports.network.nic)->source);
    }
}

/* Other ranks' messages are in the way, and the awaited one is not just there with a wrong tag. */
static bool is_blocked_by_others(const struct card *card, const struct wait *wait)
{
    const struct dataplane *const dataplane = card->ports.dataplane;
    bool has_other = nic_front(card->ports.network.nic)->source != wait->card;
    struct held held;

    if (!lacks_rx_buffer(card)) {
        return false;
    }
    for (uint32_t position = 0; dataplane->find_held(dataplane, position, &held); position++) {
        if (held.card != wait->card) {
            has_other = true;
        } else if (wait->kind == WAIT_MESSAGE && held.sequence == wait->sequence &&
                   !held.is_partial) {
            return false;
        }
    }
    return has_other;
}

static void write_held_up(FILE *out, const struct card *card, const struct wait *wait)
{
    const uint32_t awaited = wait->card;
    const uint32_t packets = packets_held_up(card, awaited);

    fprintf(out, "    that holds up %u packet%s from rank %u\n", packets, plural(packets), awaited);
    if (is_blocked_by_others(card, wait)) {
        fprintf(out,
                "    cause: early-messages-fill-rx-buffers. Other ranks have gone on to a later "
                "call.\n    way round: a host barrier between the calls, or more rx buffers\n");
    }
}

bool hang_is_behind_early_messages(const struct cluster *cluster, uint32_t rank)
{
    const struct card *const card = cluster->cards[rank];
    struct explainer explainer = {.visitor = {note_wait}, .card = card};

    card->firmware->visit_waits(card->firmware, &explainer.visitor);
    return explainer.is_held_up && is_blocked_by_others(card, &explainer.held_up);
}

/* With no `out`, it only notes whom the card awaits. */
static void explain_waiting(const struct cluster *cluster, uint32_t rank, bool *is_awaited,
                            FILE *out)
{
    const struct card *const card = cluster->cards[rank];
    struct explainer explainer = {
        .visitor = {note_wait},
        .card = card,
        .out = out,
        .ranks = cluster->ranks,
    };

    explainer.is_awaited = is_awaited;
    card->firmware->visit_waits(card->firmware, &explainer.visitor);
    if (!out) {
        return;
    }
    write_rest(out, explainer.wait_count, "ranks that it waits for");
    write_holdings(out, card, explainer.wait_count > 0 ? &explainer.first : NULL);
    if (explainer.is_held_up) {
        write_held_up(out, card, &explainer.held_up);
    }
}

static void explain_idle(const struct card *card, bool is_gone, FILE *out)
{
    const struct packet *const unsent = card->ports.network.nic->unsent.first;

    fprintf(out, "  rank %u %s\n", card->ports.card, is_gone ? "has gone" : "has no call pending");
    write_holdings(out, card, NULL);
    if (unsent) {
        fprintf(out, "    what it has sent is queued behind data that rank %u does not take\n",
                unsent->destination);
    }
}

void hang_explain(const struct cluster *cluster, const bool *gone, FILE *out)
{
    bool is_awaited[MAX_RANKS] = {false};
    uint32_t waiting = 0;
    uint32_t idle = 0;
    uint32_t hidden = 0;

    fabric_explain_troubles(cluster->fabric, out);
    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        if (is_busy(cluster->cards[rank])) {
            const bool is_shown =
                waiting++ < MOST_RANKS_SHOWN || lacks_rx_buffer(cluster->cards[rank]);

            hidden += !is_shown;
            explain_waiting(cluster, rank, is_awaited, is_shown ? out : NULL);
        }
    }
    for (uint32_t rank = 0; rank < cluster->ranks; rank++) {
        if (!is_awaited[rank] || is_busy(cluster->cards[rank])) {
            continue;
        }
        if (idle++ < MOST_RANKS_SHOWN) {
            explain_idle(cluster->cards[rank], gone && gone[rank], out);
        } else {
            hidden++;
        }
    }
    if (hidden > 0) {
        fprintf(out, "  %u more rank%s not shown\n", hidden, plural(hidden));
    }
    kernels_explain(cluster->kernels, is_awaited, out);
}
