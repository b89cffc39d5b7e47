/*
 * Keeps the list of a rank's connections, from what ZeroMQ's monitor tells.
 *
 * ZeroMQ ends a connection in silence if it cannot take a message, and ACCL's driver then waits for
 * ever. A copy of the descriptor shows whether the client was still there, so that the log can say.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/server/request.h"
#include "sim/server/state.h"

struct connection *connections_find(const struct station *station, int descriptor)
{
    for (uint32_t index = 0; index < station->connection_count; index++) {
        if (station->connections[index].descriptor == descriptor) {
            return &station->connections[index];
        }
    }
    return NULL;
}

void connections_add(struct station *station, int descriptor)
{
    struct connection *const connections =
        reallocarray(station->connections, station->connection_count + 1, sizeof *connections);

    if (!connections) {
        station->server->cluster->runtime.out_of_memory = true;
        return;
    }
    station->connections = connections;
    connections[station->connection_count++] = (struct connection){
        .descriptor = descriptor,
        .copy = descriptor >= 0 ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0) : -1,
    };
}

void connections_forget(struct station *station, struct connection *connection)
{
    if (connection->copy >= 0) {
        close(connection->copy);
    }
    *connection = station->connections[--station->connection_count];
}

void connections_forget_all(struct station *station)
{
    while (station->connection_count > 0) {
        connections_forget(station, station->connections);
    }
    free(station->connections);
    station->connections = NULL;
}

static void tell_if_cut_off(const struct station *station, int descriptor)
{
    const struct connection *const connection = connections_find(station, descriptor);

    if (connection && connection->is_copy_sure &&
        poll(&(struct pollfd){.fd = connection->copy, .events = POLLRDHUP}, 1, 0) == 0) {
        server_note(station->server, NOTE_WARNING, station->rank,
                    "rank %u ends a connection: its message is over %u GiB, or finds no memory, or "
                    "it does not speak ZeroMQ",
                    station->rank, (unsigned)(REQUEST_MAX_LENGTH / GIB));
    }
}

void connections_track(struct station *station)
{
    uint8_t frame[sizeof(uint16_t) + sizeof(int32_t)];

    while (station->monitor && zmq_recv(station->monitor, frame, sizeof frame, ZMQ_DONTWAIT) >= 0) {
        uint16_t event = 0;
        int32_t descriptor = 0;

        memcpy(&event, frame, sizeof event);
        memcpy(&descriptor, frame + sizeof event, sizeof descriptor);
        zmq_recv(station->monitor, frame, sizeof frame, 0); /* the address, which is known */
        if (event == ZMQ_EVENT_ACCEPTED) {
            connections_add(station, descriptor);
        } else if (event == ZMQ_EVENT_DISCONNECTED) {
            tell_if_cut_off(station, descriptor);
            programs_note_disconnection(station, descriptor);
        }
    }
    /* ZeroMQ tells of an end before it closes, so those that are left were copied while open. */
    for (uint32_t index = 0; index < station->connection_count; index++) {
        station->connections[index].is_copy_sure = station->connections[index].copy >= 0;
    }
}
