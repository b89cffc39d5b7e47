#include "host/backends/emulator_socket.h"

#include <errno.h>
#include <zmq.h>

#include "core/machine.h"

enum {
    RETRY_MS = 20
};

/* Returns the event, or 0 if none has come by the socket's own timeout. */
static uint16_t take_event(void *monitor)
{
    uint16_t event = 0;
    char address[1];

    if (zmq_recv(monitor, &event, sizeof event, 0) >= 0) {
        zmq_recv(monitor, address, sizeof address, 0);
    }
    return event;
}

static void set_option(void *socket, int option, int value)
{
    zmq_setsockopt(socket, option, &value, sizeof value);
}

static bool create_sockets(struct emulator_socket *socket)
{
    static const char EVENTS[] = "inproc://events";

    socket->context = zmq_ctx_new();
    socket->requests = zmq_socket(socket->context, ZMQ_REQ);
    socket->monitor = zmq_socket(socket->context, ZMQ_PAIR);
    set_option(socket->requests, ZMQ_LINGER, 0);
    set_option(socket->requests, ZMQ_RECONNECT_IVL, RETRY_MS);
    set_option(socket->monitor, ZMQ_RCVTIMEO, RETRY_MS);
    return socket->requests && socket->monitor &&
           zmq_socket_monitor(socket->requests, EVENTS,
                              ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_DISCONNECTED) == 0 &&
           zmq_connect(socket->monitor, EVENTS) == 0 &&
           zmq_connect(socket->requests, socket->address.text) == 0;
}

bool emulator_socket_open(struct emulator_socket *socket, const char *host, uint32_t port,
                          uint64_t deadline, struct error *error)
{
    error_set(&socket->address, "tcp://%.80s:%u", host, port);
    /* ZeroMQ aborts if it cannot have its two threads. */
    if (!machine_can_allocate(2 * machine_thread_bytes() + 2 * MIB)) {
        return FAIL(error, "out of memory");
    }
    if (!create_sockets(socket)) {
        return FAIL(error, "cannot connect to %s: %s", socket->address.text, zmq_strerror(errno));
    }
    while (take_event(socket->monitor) != ZMQ_EVENT_HANDSHAKE_SUCCEEDED) {
        if (machine_clock_ns() >= deadline) {
            return FAIL(error, "no emulator answers at %s", socket->address.text);
        }
    }
    return true;
}

void emulator_socket_close(struct emulator_socket *socket)
{
    if (socket->requests) {
        zmq_socket_monitor(socket->requests, NULL, 0);
        zmq_close(socket->requests);
    }
    if (socket->monitor) {
        zmq_close(socket->monitor);
    }
    while (socket->context && zmq_ctx_term(socket->context) != 0 && errno == EINTR) {
    }
}

/* ZeroMQ would wait for ever for an emulator that has gone, so the monitor is watched too. */
static bool await_reply(const struct emulator_socket *socket)
{
    zmq_pollitem_t items[] = {{.socket = socket->requests, .events = ZMQ_POLLIN},
                              {.socket = socket->monitor, .events = ZMQ_POLLIN}};

    while (zmq_poll(items, ARRAY_LENGTH(items), -1) < 0 && errno == EINTR) {
    }
    return items[0].revents != 0;
}

static bool send_request(const struct emulator_socket *socket, const char *request, size_t length)
{
    int sent = 0;

    do {
        sent = zmq_send(socket->requests, request, length, 0);
    } while (sent < 0 && errno == EINTR);
    return sent >= 0;
}

bool emulator_socket_ask(struct emulator_socket *socket, const char *request, size_t length,
                         struct emulator_reply *reply, struct error *error)
{
    zmq_msg_t message;

    zmq_msg_init(&message);
    const bool is_answered = send_request(socket, request, length) && await_reply(socket) &&
                             zmq_msg_recv(&message, socket->requests, 0) >= 0;
    const bool ok =
        is_answered && emulator_reply_read(zmq_msg_data(&message), zmq_msg_size(&message), reply);

    zmq_msg_close(&message);
    if (reply->lacks_memory) {
        return FAIL(error, "out of memory");
    }
    return ok ||
           FAIL(error, "the emulator at %s %s", socket->address.text,
                is_answered ? "has given a reply that is not of ACCL's protocol" : "has gone");
}
