#include "tests/support/socket_link.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/process.h"
#include "tests/support/socket_json.h"

static void set_option(void *socket, int option, int value)
{
    assert_return_code(zmq_setsockopt(socket, option, &value, sizeof value), errno);
}

static struct socket_link open_link(int type, uint32_t port, int (*attach)(void *, const char *))
{
    struct socket_link link = {.context = zmq_ctx_new()};
    char address[32];

    link.socket = zmq_socket(link.context, type);
    assert_non_null(link.socket);
    set_option(link.socket, ZMQ_LINGER, 0);
    set_option(link.socket, ZMQ_SNDHWM, 0);
    set_option(link.socket, ZMQ_RECONNECT_IVL, 5);
    set_option(link.socket, ZMQ_RCVTIMEO, PATIENCE_MS);
    set_option(link.socket, ZMQ_SNDTIMEO, PATIENCE_MS);
    snprintf(address, sizeof address, "tcp://127.0.0.1:%u", port);
    assert_return_code(attach(link.socket, address), errno);
    return link;
}

struct socket_link socket_connect(int type, uint32_t port)
{
    return open_link(type, port, zmq_connect);
}

struct socket_link socket_bind(int type, uint32_t port)
{
    return open_link(type, port, zmq_bind);
}

void socket_close(struct socket_link *link)
{
    zmq_close(link->socket);
    zmq_ctx_term(link->context);
    free(link->received);
    *link = (struct socket_link){0};
}

void socket_send(struct socket_link *link, const char *text, int flags)
{
    assert_return_code(zmq_send(link->socket, text, strlen(text), flags), errno);
}

bool socket_has_message(struct socket_link *link)
{
    return zmq_poll(&(zmq_pollitem_t){.socket = link->socket, .events = ZMQ_POLLIN}, 1, 0) > 0;
}

const char *socket_receive(struct socket_link *link)
{
    zmq_msg_t message;

    zmq_msg_init(&message);
    if (zmq_msg_recv(&message, link->socket, 0) < 0) {
        fail_msg("no message has come: %s", zmq_strerror(errno));
    }
    free(link->received);
    link->received = strndup(zmq_msg_data(&message), zmq_msg_size(&message));
    zmq_msg_close(&message);
    assert_non_null(link->received);
    return link->received;
}

const char *socket_ask(struct socket_link *link, const char *format, ...)
{
    char *request = NULL;
    va_list arguments;

    va_start(arguments, format);
    const int length = vasprintf(&request, format, arguments);

    va_end(arguments);
    assert_return_code(length, errno);
    socket_send(link, request, 0);
    free(request);
    return socket_receive(link);
}

static int64_t number_in(const char *reply, const char *key)
{
    yajl_val tree = tree_parse(reply);
    const int64_t number = tree_number(tree, key);

    yajl_tree_free(tree);
    return number;
}

int64_t status_of(const char *reply)
{
    return number_in(reply, "status");
}

static const char *granted(const char *reply)
{
    if (status_of(reply) != 0) {
        fail_msg("a request was refused: %s", reply);
    }
    return reply;
}

static const char *boolean(bool value)
{
    return value ? "true" : "false";
}

uint32_t socket_read_word(struct socket_link *link, uint64_t offset)
{
    const char *const reply = socket_ask(link, "{\"type\":0,\"addr\":%" PRIu64 "}", offset);
    const int64_t value = number_in(granted(reply), "rdata");

    assert_in_range(value, 0, UINT32_MAX);
    return (uint32_t)value;
}

void socket_write_word(struct socket_link *link, uint64_t offset, uint32_t value)
{
    granted(socket_ask(link, "{\"type\":1,\"addr\":%" PRIu64 ",\"wdata\":%u}", offset, value));
}

void socket_read(struct socket_link *link, bool host, uint64_t address, void *data, uint64_t bytes)
{
    const char *const reply =
        socket_ask(link, "{\"type\":2,\"addr\":%" PRIu64 ",\"len\":%" PRIu64 ",\"host\":%s}",
                   address, bytes, boolean(host));

    assert_contains(reply, "\"status\":0");
    assert_contains(reply, "\"rdata\":");
    assert_int_equal(bytes_from_json(reply, data, bytes), bytes);
}

void socket_write(struct socket_link *link, bool host, uint64_t address, const void *data,
                  uint64_t bytes)
{
    char *const array = bytes_to_json(data, bytes);

    granted(socket_ask(link, "{\"type\":3,\"addr\":%" PRIu64 ",\"wdata\":%s,\"host\":%s}", address,
                       array, boolean(host)));
    free(array);
}

void socket_allocate(struct socket_link *link, bool host, uint64_t address, uint64_t bytes)
{
    granted(socket_ask(link, "{\"type\":4,\"addr\":%" PRIu64 ",\"len\":%" PRIu64 ",\"host\":%s}",
                       address, bytes, boolean(host)));
}

void socket_send_start(struct socket_link *link, uint32_t controller,
                       const struct call_words *words)
{
    char request[512];

    snprintf(request, sizeof request,
             "{\"type\":5,\"ctrl_id\":%u,\"scenario\":%u,\"count\":%u,\"comm\":%u,"
             "\"root_src_dst\":%u,\"function\":%u,\"tag\":%u,\"arithcfg\":%u,"
             "\"compression_flags\":%u,\"stream_flags\":%u,\"addr_0\":%" PRIu64
             ",\"addr_1\":%" PRIu64 ",\"addr_2\":%" PRIu64 "}",
             controller, words->operation, words->count, words->comm, words->root, words->function,
             words->tag, words->arith, words->compression, words->buffer_flags, words->op0,
             words->op1, words->result);
    socket_send(link, request, 0);
}

void socket_start(struct socket_link *link, uint32_t controller, const struct call_words *words)
{
    socket_send_start(link, controller, words);
    granted(socket_receive(link));
}

bool socket_poll(struct socket_link *link, uint32_t controller)
{
    const int64_t status = status_of(socket_ask(link, "{\"type\":6,\"ctrl_id\":%u}", controller));

    assert_in_range(status, 0, 1);
    return status == 0;
}

uint32_t socket_finish(struct socket_link *link, uint32_t controller)
{
    struct patience patience = {0};

    while (!socket_poll(link, controller)) {
        keep_waiting(&patience, "a call to end");
    }
    return socket_read_word(link, REG_RETURN_CODE);
}
