/* Opens and closes one rank's sockets. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "sim/server/request.h"
#include "sim/server/state.h"

/* The groups of ports, each with one port a rank. ACCL's emulator uses group 1 as its network. */
enum port_group {
    COMMAND_PORTS = 0,
    STREAM_OUT_PORTS = 2,
    STREAM_IN_PORTS = 3,
};

struct address {
    char text[48];
};

static uint32_t port_of(const struct station *station, enum port_group group)
{
    const struct server_config *const config = &station->server->config;

    return config->port + group * config->ranks + station->rank;
}

static struct address address_of(const struct station *station, enum port_group group)
{
    struct address address;

    snprintf(address.text, sizeof address.text, "tcp://127.0.0.1:%u", port_of(station, group));
    return address;
}

static void set_option(void *socket, int option, int value)
{
    zmq_setsockopt(socket, option, &value, sizeof value);
}

static bool create_socket(const struct station *station, int type, void **socket,
                          struct error *error)
{
    /* ZeroMQ ends the connection as soon as it has read a greater length. */
    const int64_t longest_message = REQUEST_MAX_LENGTH;

    *socket = zmq_socket(station->server->zmq, type);
    if (!*socket) {
        return FAIL(error, "cannot create a socket for rank %u: %s", station->rank,
                    zmq_strerror(errno));
    }
    set_option(*socket, ZMQ_LINGER, 0);
    zmq_setsockopt(*socket, ZMQ_MAXMSGSIZE, &longest_message, sizeof longest_message);
    return true;
}

static bool bind_socket(const struct station *station, void *socket, enum port_group group,
                        struct error *error)
{
    if (zmq_bind(socket, address_of(station, group).text) == 0) {
        return true;
    }
    return FAIL(error, "cannot listen on port %u for the %s of rank %u: %s. Choose another --port",
                port_of(station, group), group == COMMAND_PORTS ? "commands" : "kernel stream",
                station->rank, errno == EADDRINUSE ? "the port is in use" : zmq_strerror(errno));
}

static bool open_commands(struct station *station, struct error *error)
{
    struct address events;

    snprintf(events.text, sizeof events.text, "inproc://events-%" PRIu64,
             station->server->openings++);
    if (!create_socket(station, ZMQ_ROUTER, &station->commands, error) ||
        !create_socket(station, ZMQ_PAIR, &station->monitor, error)) {
        return false;
    }
    set_option(station->monitor, ZMQ_RCVHWM, 0);
    if (zmq_socket_monitor(station->commands, events.text,
                           ZMQ_EVENT_ACCEPTED | ZMQ_EVENT_DISCONNECTED) != 0 ||
        zmq_connect(station->monitor, events.text) != 0) {
        return FAIL(error, "cannot watch the socket of rank %u: %s", station->rank,
                    zmq_strerror(errno));
    }
    return bind_socket(station, station->commands, COMMAND_PORTS, error);
}

static bool open_stream_out(struct station *station, struct error *error)
{
    if (!create_socket(station, ZMQ_PUB, &station->stream_out, error)) {
        return false;
    }
    set_option(station->stream_out, ZMQ_SNDHWM, 0); /* or a slow kernel would lose data */
    return bind_socket(station, station->stream_out, STREAM_OUT_PORTS, error);
}

static bool open_stream_in(struct station *station, struct error *error)
{
    /*
     * The kernel binds this port, if there is one. Each try costs CPU, so more ranks try less
     * often. ZeroMQ waits up to twice this long, and ACCL's kernels allow a second.
     */
    const uint32_t retry_ms = min32(50 * station->server->config.ranks, 450);

    if (!create_socket(station, ZMQ_SUB, &station->stream_in, error)) {
        return false;
    }
    set_option(station->stream_in, ZMQ_RCVHWM, 0);
    set_option(station->stream_in, ZMQ_RECONNECT_IVL, (int)retry_ms);
    zmq_setsockopt(station->stream_in, ZMQ_SUBSCRIBE, "", 0);
    return zmq_connect(station->stream_in, address_of(station, STREAM_IN_PORTS).text) == 0 ||
           FAIL(error, "cannot connect to port %u: %s", port_of(station, STREAM_IN_PORTS),
                zmq_strerror(errno));
}

bool station_open(struct station *station, bool loopback, struct error *error)
{
    const bool has_kernel = station_has_kernel(station);

    station->is_open = station->server->config.port == 0 ||
                       (open_stream_out(station, error) &&
                        (loopback || has_kernel || open_stream_in(station, error)) &&
                        open_commands(station, error));
    if (!station->is_open) {
        station_close(station);
        return false;
    }
    access_set_loopback(station->server->cluster, station->rank, loopback && !has_kernel);
    return true;
}

static void close_socket(void **socket)
{
    if (*socket) {
        zmq_close(*socket);
        *socket = NULL;
    }
}

void station_close(struct station *station)
{
    attachments_detach(station);
    for (uint32_t controller = 0; controller < CONTROLLER_COUNT; controller++) {
        call_queue_disown(&station->calls[controller]);
        station->calls[controller].owner_has_left = true;
    }
    station->is_open = false;
    calls_advance(station);
    streams_discard(station);
    if (station->commands) {
        zmq_socket_monitor(station->commands, NULL, 0);
    }
    close_socket(&station->commands);
    close_socket(&station->monitor);
    close_socket(&station->stream_out);
    close_socket(&station->stream_in);
    connections_forget_all(station);
    station->visit = (struct visit){0};
}

void station_fail_calls(struct station *station)
{
    access_fail_calls(station->server->cluster, station->rank);
    streams_discard(station);
}

void station_reprogram(struct station *station)
{
    struct runtime *const runtime = &station->server->cluster->runtime;

    for (uint32_t controller = 0; controller < CONTROLLER_COUNT; controller++) {
        call_queue_disown(&station->calls[controller]);
    }
    while (controllers_are_busy(&station->card->controllers)) {
        if (runtime->out_of_memory || runtime->is_halted) {
            return;
        }
        station_fail_calls(station);
        runtime_run(runtime, EVENTS_PER_TURN);
    }
    access_reprogram(station->server->cluster, station->rank);
    station->shell = (struct shell){0};
}
