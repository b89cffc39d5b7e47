#include "net/trouble.h"

#include <stdlib.h>

#include "core/text.h"
#include "net/state.h"
#include "traces/packet_words.h"

enum {
    MOST_LINES_SHOWN = 8
};

const char *const trouble_names[] = {
    [TROUBLE_NONE] = "none",
    [TROUBLE_PAUSE_DEADLOCK] = "pause-deadlock",
    [TROUBLE_ACK_NEVER_CAME] = "ack-never-came",
    [TROUBLE_PACKET_NEVER_CAME] = "packet-never-came",
    [TROUBLE_NEVER_READY] = "receiver-never-ready",
    NULL,
};

static struct error describe_loss(const struct queue_pair *pair)
{
    const struct loss *const loss = &pair->loss;
    const struct link_name link = fabric_link_name(&pair->sender->fabric->ports[loss->port]);
    struct error text;

    error_set(&text, "%s %u %s %s:%s", packet_verb_name(loss->verb), loss->psn,
              mishap_words(loss->mishap), link.sender.text, link.receiver.text);
    return text;
}

/* The last one on the route, or NULL. */
static const struct port *paused_port_on(const struct fabric *fabric, const struct route *route)
{
    for (uint32_t hop = route->length; hop-- > 0;) {
        if (port_is_paused(&fabric->ports[route->ports[hop]])) {
            return &fabric->ports[route->ports[hop]];
        }
    }
    return NULL;
}

/* `route` is the one on which something failed to come. */
static struct error describe_silence(const struct queue_pair *pair, const struct route *route)
{
    const struct port *const paused = paused_port_on(pair->sender->fabric, route);
    struct error text = {"it was not lost, so the timeout is too short for this network"};

    if (pair->loss.is_open) {
        error_set(&text, "last, %.140s", describe_loss(pair).text);
    } else if (paused) {
        const struct link_name link = fabric_link_name(paused);

        error_set(&text, "it was not lost, but %s:%s is paused", link.sender.text,
                  link.receiver.text);
    }
    return text;
}

static struct error describe_cause(const struct queue_pair *pair, enum trouble_kind kind)
{
    const struct packet *const oldest = pair->requester.unacknowledged.first;
    const bool is_ignored =
        oldest->fragment.verb == VERB_SEND && !pair->sender->fabric->rules.answers_duplicate_sends;
    struct error cause;

    if (kind == TROUBLE_NEVER_READY) {
        error_set(&cause, "rank %u was never ready for it", pair->receiver->node);
    } else if (kind == TROUBLE_PACKET_NEVER_CAME) {
        error_set(&cause, "it never arrived (%.150s)", describe_silence(pair, &pair->forward).text);
    } else {
        error_set(&cause, "it had arrived, but no acknowledgement came back (%.150s)%s",
                  describe_silence(pair, &pair->back).text,
                  is_ignored ? ", and this stack leaves a duplicate SEND unanswered" : "");
    }
    return cause;
}

static struct surrender *surrender_of(const struct queue_pair *pair)
{
    const struct fabric *const fabric = pair->sender->fabric;

    for (size_t index = 0; index < fabric->surrenders.count; index++) {
        if (fabric->surrenders.items[index].pair == pair) {
            return &fabric->surrenders.items[index];
        }
    }
    return NULL;
}

void trouble_note_giving_up(struct queue_pair *pair, bool was_refused)
{
    struct fabric *const fabric = pair->sender->fabric;
    struct nic_listener *const listener = pair->sender->listener;
    const struct packet *const oldest = pair->requester.unacknowledged.first;
    const uint32_t retries = was_refused ? pair->requester.rnr_retries : pair->requester.retries;
    struct surrender *const earlier = surrender_of(pair);
    struct surrender surrender = {.pair = pair, .kind = TROUBLE_PACKET_NEVER_CAME};

    if (was_refused) {
        surrender.kind = TROUBLE_NEVER_READY;
    } else if (oldest->psn != pair->responder.expected_psn) {
        surrender.kind = TROUBLE_ACK_NEVER_CAME;
    }
    error_set(&surrender.why,
              "the queue pair from rank %u to rank %u gave up on %s %u after %u %s: %.280s",
              pair->sender->node, pair->receiver->node, packet_verb_name(oldest->fragment.verb),
              oldest->psn, retries, retries == 1 ? "retry" : "retries",
              describe_cause(pair, surrender.kind).text);
    if (earlier) {
        *earlier = surrender;
    } else if (!ARRAY_ADD(&fabric->surrenders, surrender)) {
        fabric->runtime->out_of_memory = true;
    }
    if (listener->gave_up) {
        listener->gave_up(listener, oldest->event, surrender.why.text);
    }
}

void trouble_note_use(const struct queue_pair *pair)
{
    struct surrender *const surrender = surrender_of(pair);

    if (surrender) {
        surrender->is_forgotten = false;
    }
}

void fabric_forget_troubles(struct fabric *fabric)
{
    for (size_t index = 0; index < fabric->surrenders.count; index++) {
        fabric->surrenders.items[index].is_forgotten = true;
    }
}

/* A paused port at the far switch, in whose queue lies a packet that came by this one; or NULL. */
static const struct port *port_in_the_way(const struct fabric *fabric, const struct port *port)
{
    const struct port *const end = fabric->ports + 2 * (size_t)fabric->topology.link_count;

    for (const struct port *out = fabric->ports; out < end; out++) {
        if (out->from_switch != port->to_switch || !port_is_paused(out)) {
            continue;
        }
        for (const struct packet *packet = out->waiting.first; packet; packet = packet->next) {
            if (packet->ports[packet->hop - 1] == port->index) {
                return out;
            }
        }
    }
    return NULL;
}

/* At rest, each paused port waits for another. So from any of them, the way leads into a cycle. */
static const struct port *port_on_cycle(const struct fabric *fabric)
{
    const struct port *const end = fabric->ports + 2 * (size_t)fabric->topology.link_count;
    const struct port *slow = fabric->ports;

    while (slow < end && !port_is_paused(slow)) {
        slow++;
    }
    if (slow == end || !scheduler_is_idle(&fabric->runtime->scheduler)) {
        return NULL;
    }
    const struct port *fast = slow;

    do {
        slow = port_in_the_way(fabric, slow);
        fast = port_in_the_way(fabric, fast);
        fast = fast ? port_in_the_way(fabric, fast) : NULL;
    } while (fast && fast != slow);
    return fast;
}

static void write_cycle(const struct fabric *fabric, const struct port *first, FILE *out)
{
    const struct port *port = first;

    fprintf(out, "PFC deadlock: each of these links is paused until the next one drains:");
    do {
        const struct link_name link = fabric_link_name(port);

        fprintf(out, "%s %s:%s", port == first ? "" : ",", link.sender.text, link.receiver.text);
        port = port_in_the_way(fabric, port);
    } while (port != first);
}

enum trouble_kind fabric_trouble(const struct fabric *fabric, struct error *description)
{
    const struct port *const paused = port_on_cycle(fabric);

    if (paused) {
        *description = (struct error){"PFC deadlock"};
        FILE *const out = fmemopen(description->text, sizeof description->text - 1, "w");

        if (out) {
            write_cycle(fabric, paused, out);
            fclose(out);
        }
        return TROUBLE_PAUSE_DEADLOCK;
    }
    for (size_t index = 0; index < fabric->surrenders.count; index++) {
        const struct surrender *const surrender = &fabric->surrenders.items[index];

        if (!surrender->is_forgotten) {
            *description = surrender->why;
            return surrender->kind;
        }
    }
    return TROUBLE_NONE;
}

/* With no timer, a loss that no later packet reveals is never made up for. */
static void explain_open_losses(const struct fabric *fabric, FILE *out)
{
    size_t count = 0;

    for (size_t index = 0; index < fabric->pairs.count && count < MOST_LINES_SHOWN; index++) {
        const struct queue_pair *const pair = fabric->pairs.items[index];

        if (pair->loss.is_open) {
            fprintf(out, "  the queue pair from rank %u to rank %u has no timer, and %s\n",
                    pair->sender->node, pair->receiver->node, describe_loss(pair).text);
            count++;
        }
    }
}

void fabric_explain_troubles(const struct fabric *fabric, FILE *out)
{
    const struct port *const paused = port_on_cycle(fabric);
    size_t count = 0;

    if (paused) {
        fprintf(out, "  ");
        write_cycle(fabric, paused, out);
        fprintf(out, "\n");
    }
    for (size_t index = 0; index < fabric->surrenders.count; index++) {
        const struct surrender *const surrender = &fabric->surrenders.items[index];

        if (!surrender->is_forgotten && ++count <= MOST_LINES_SHOWN) {
            fprintf(out, "  %s\n", surrender->why.text);
        }
    }
    if (count > MOST_LINES_SHOWN) {
        fprintf(out, "  and %zu more queue pair%s gave up\n", count - MOST_LINES_SHOWN,
                plural(count - MOST_LINES_SHOWN));
    }
    if (!fabric->config.nic.has_timers) {
        explain_open_losses(fabric, out);
    }
}
