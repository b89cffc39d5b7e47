/*
 * Tells one client program from the next, and keeps what one leaves behind from harming the next.
 *
 * The protocol does not name programs. A rank is present while a connection that has started a call
 * is open, so a check for an open port counts for nothing. A rank that arrives for the second time
 * begins a new program, for which the absent ranks are late and not gone.
 */
#include "sim/server/state.h"

bool programs_is_present(const struct station *station)
{
    for (uint32_t index = 0; index < station->connection_count; index++) {
        if (station->connections[index].has_called) {
            return true;
        }
    }
    return false;
}

bool programs_has_gone(const struct station *station)
{
    if (!station->is_open) {
        return station->was_opened;
    }
    return !programs_is_present(station) && station->visit.program == station->server->program;
}

void programs_note_disconnection(struct station *station, int descriptor)
{
    struct connection *const connection = connections_find(station, descriptor);

    if (!connection) {
        return;
    }
    if (connection->has_called) {
        station->visit.left = ++station->server->moments;
        if (controllers_are_busy(&station->card->controllers)) {
            access_note_kill(station->server->cluster, station->rank);
        }
    }
    connections_forget(station, connection);
    for (uint32_t controller = 0; controller < CONTROLLER_COUNT; controller++) {
        struct call_queue *const queue = &station->calls[controller];

        queue->owner_has_left |= queue->owner.connection == descriptor;
    }
}

/* On a real card, a reset would queue for ever behind a call that a killed program left stuck. */
static void drop_abandoned_calls(struct station *station)
{
    bool has_dropped = false;

    for (uint32_t controller = 0; controller < CONTROLLER_COUNT; controller++) {
        struct call_queue *const queue = &station->calls[controller];

        if (queue->owner_has_left) {
            call_queue_disown(queue);
        }
        if (queue->is_disowned) {
            has_dropped = true;
            server_note(station->server, NOTE_INFO, station->rank,
                        "rank %u: a reset drops the %s that an earlier program left unfinished",
                        station->rank, operation_name(queue->running.operation));
        }
    }
    if (has_dropped) {
        station_fail_calls(station);
    }
}

/*
 * Ranks that have come since `returning` left were the new program's first. Returns when the
 * earliest of them came: what was sent before that is the old program's.
 */
static picoseconds begin_program(const struct station *returning)
{
    struct server *const server = returning->server;
    picoseconds start = server->cluster->runtime.scheduler.now;

    server->program++;
    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        struct station *const station = &server->stations[rank];

        if (programs_is_present(station) && station->visit.arrived > returning->visit.left) {
            station->visit.program = server->program;
            access_begin_program(server->cluster, rank, server->program);
            start = min64(start, station->visit.arrival_time);
        }
    }
    return start;
}

/* A card that is still to be reset must neither send old messages, nor take and lose new ones. */
static void clear_absent_ranks(struct server *server, picoseconds program_start)
{
    for (uint32_t rank = 0; rank < server->config.ranks; rank++) {
        struct station *const station = &server->stations[rank];

        if (!programs_is_present(station)) {
            drop_abandoned_calls(station);
            access_hold_packets(server->cluster, rank, program_start);
        }
    }
}

static void note_arrival(struct station *station, bool resets)
{
    struct server *const server = station->server;

    if (station->visit.program == server->program) {
        const picoseconds start = begin_program(station);

        if (resets) {
            clear_absent_ranks(server, start);
        }
    }
    access_begin_program(server->cluster, station->rank, server->program);
    if (!resets) {
        access_release_packets(server->cluster, station->rank);
    }
    station->visit = (struct visit){
        .program = server->program,
        .arrived = ++server->moments,
        .left = server->moments,
        .arrival_time = server->cluster->runtime.scheduler.now,
    };
}

bool programs_note_call(struct station *station, uint32_t controller,
                        const struct call_words *words, struct client client)
{
    const bool resets = is_soft_reset(words);

    /* News of connections has its own socket, so it may be ahead of this request or behind it. */
    connections_track(station);
    if (!programs_is_present(station)) {
        note_arrival(station, resets);
    }
    if (resets) {
        if (station->calls[controller].owner.id != client.id) {
            call_queue_disown(&station->calls[controller]);
        }
        drop_abandoned_calls(station);
    }
    struct connection *const connection = connections_find(station, client.connection);

    if (connection) {
        connection->has_called = true;
    }
    return connection != NULL;
}
