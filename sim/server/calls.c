/* Starts clients' calls on the card's controllers, and answers their polls. */
#include "sim/server/state.h"

/* Polls in a tight loop waste both sides' CPU, but a client may need its lock for other work. */
#define POLL_HOLD_NS NS_PER_MS

static bool is_soft_reset(const struct call_words *words)
{
    return words->operation == OP_CONFIG && words->function == CONFIG_SOFT_RESET;
}

static void end_disowned_calls(struct station *station)
{
    for (uint32_t controller = 0; controller < CONTROLLER_COUNT; controller++) {
        const struct call_queue *const queue = &station->calls[controller];

        if (queue->is_disowned) {
            server_note(station->server, NOTE_INFO, station->rank,
                        "rank %u: a reset drops the %s that an earlier program left unfinished",
                        station->rank, operation_name(queue->running.operation));
            station_fail_calls(station);
            return;
        }
    }
}

/*
 * A program starts with a soft reset. On a real card that would queue for ever behind a call that
 * a killed program left stuck. Here it first clears such calls away, on all cards, so that none of
 * them sends to the new program either.
 */
static void clear_earlier_program(struct station *resetting, uint32_t controller,
                                  struct client client)
{
    struct server *const server = resetting->server;

    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        struct station *const station = &server->stations[rank];

        for (uint32_t each = 0; each < CONTROLLER_COUNT; each++) {
            struct call_queue *const queue = &station->calls[each];
            const bool is_taken_over =
                station == resetting && each == controller && queue->owner.id != client.id;

            if (is_taken_over || queue->owner_has_left) {
                call_queue_disown(queue);
            }
        }
        end_disowned_calls(station);
    }
}

bool calls_start(struct station *station, uint32_t controller, const struct call_words *words,
                 struct client client)
{
    struct call_queue *const queue = &station->calls[controller];

    /* News of connections has its own socket, so it may be ahead of this request or behind it. */
    station_track_connections(station);
    if (is_soft_reset(words)) {
        clear_earlier_program(station, controller, client);
    }
    if (!call_queue_add(queue, words, client)) {
        return false;
    }
    queue->owner_has_left = !station_is_connected(station, client.connection);
    calls_advance(station);
    return true;
}

static void answer_poll(struct call_queue *queue, struct envelope *envelope)
{
    const bool has_ended = queue->unpolled > 0;

    queue->unpolled -= has_ended;
    envelope_reply_json(envelope, "{\"status\":%d}", has_ended ? 0 : 1);
}

void calls_poll(struct station *station, uint32_t controller, struct envelope *envelope)
{
    for (uint32_t index = 0; station->calls[controller].unpolled == 0 && index < HELD_POLLS;
         index++) {
        struct held_poll *const held = &station->polls[index];

        if (!held->is_held) {
            held->is_held = true;
            held->controller = controller;
            held->deadline = station->server->now + POLL_HOLD_NS;
            envelope_move(&held->envelope, envelope);
            return;
        }
    }
    answer_poll(&station->calls[controller], envelope);
}

void calls_advance(struct station *station)
{
    for (uint32_t controller = 0; controller < CONTROLLER_COUNT; controller++) {
        struct call_queue *const queue = &station->calls[controller];

        if (call_queue_advance(queue)) {
            controller_start(&station->card->controllers, controller, &queue->running);
        }
    }
    for (uint32_t index = 0; index < HELD_POLLS; index++) {
        struct held_poll *const held = &station->polls[index];
        struct call_queue *const queue = &station->calls[held->controller];

        if (held->is_held &&
            (queue->unpolled > 0 || held->deadline <= station->server->now || !station->is_open)) {
            held->is_held = false;
            answer_poll(queue, &held->envelope);
        }
    }
}

wall_ns calls_next_deadline(const struct station *station)
{
    wall_ns deadline = NEVER;

    for (uint32_t index = 0; index < HELD_POLLS; index++) {
        if (station->polls[index].is_held) {
            deadline = min64(deadline, station->polls[index].deadline);
        }
    }
    return deadline;
}
