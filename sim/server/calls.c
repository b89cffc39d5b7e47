/* Starts clients' calls on the card's controllers, and answers their polls. */
#include "sim/local/driver.h"
#include "sim/server/state.h"

/* Polls in a tight loop waste both sides' CPU, but a client may need its lock for other work. */
#define POLL_HOLD_NS NS_PER_MS

bool calls_start(struct station *station, uint32_t controller, const struct call_words *words,
                 struct client client)
{
    struct call_queue *const queue = &station->calls[controller];
    const bool is_connected = programs_note_call(station, controller, words, client);

    if (!call_queue_add(queue, words, client)) {
        station->server->cluster->runtime.out_of_memory |= queue->length < CALL_QUEUE_LIMIT;
        return false;
    }
    queue->owner_has_left = !is_connected;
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

static void advance_controller(struct station *station, uint32_t controller)
{
    struct cluster *const cluster = station->server->cluster;
    struct call_queue *const queue = &station->calls[controller];
    struct ending *const ending = &station->endings[controller];

    if (ending->number > 0) {
        access_add_timing(cluster, station->rank, ending->number, ending->time);
        ending->number = 0;
    }
    if (server_is_halted(station->server)) {
        halt_fail_calls(station, queue);
    } else if (call_queue_advance(queue)) {
        const bool skips_count =
            station->skips_count[controller] ||
            driver_skips_count(station->server->config.enacted, &queue->running);

        station->skips_count[controller] = false;
        access_start_call(cluster, station->rank, controller, &queue->running, skips_count);
    }
}

void calls_advance(struct station *station)
{
    for (uint32_t controller = 0; controller < CONTROLLER_COUNT; controller++) {
        advance_controller(station, controller);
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
