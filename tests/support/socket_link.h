/* One ZeroMQ socket on 127.0.0.1, and the requests of ACCL's emulator over it. */
#ifndef TESTS_SUPPORT_SOCKET_LINK_H
#define TESTS_SUPPORT_SOCKET_LINK_H

#include <zmq.h>

#include "core/registers.h"
#include "core/util.h"

/* Each has its own context, so that its port and connection are gone once it is closed. */
struct socket_link {
    void *context;
    void *socket;
    char *received;
};

/* The other end need not be there yet. */
struct socket_link socket_connect(int type, uint32_t port);
struct socket_link socket_bind(int type, uint32_t port);
void socket_close(struct socket_link *link);

void socket_send(struct socket_link *link, const char *text, int flags);
bool socket_has_message(struct socket_link *link);

/* Waits for one part of a message. The text lasts until the next. */
const char *socket_receive(struct socket_link *link);

/* The rest is for a ZMQ_REQ socket to a rank's command port. */

const char *socket_ask(struct socket_link *link, const char *format, ...) PRINTF_LIKE(2);

int64_t status_of(const char *reply);

/* These check that the request is granted. */
uint32_t socket_read_word(struct socket_link *link, uint64_t offset);
void socket_write_word(struct socket_link *link, uint64_t offset, uint32_t value);
void socket_allocate(struct socket_link *link, bool host, uint64_t address, uint64_t bytes);
void socket_read(struct socket_link *link, bool host, uint64_t address, void *data, uint64_t bytes);
void socket_write(struct socket_link *link, bool host, uint64_t address, const void *data,
                  uint64_t bytes);
void socket_start(struct socket_link *link, uint32_t controller, const struct call_words *words);

/* Leaves the reply unread. */
void socket_send_start(struct socket_link *link, uint32_t controller,
                       const struct call_words *words);

/* Polls once. Returns whether a call has ended. */
bool socket_poll(struct socket_link *link, uint32_t controller);

/* Polls until a call has ended, and gives the card's latest return code. */
uint32_t socket_finish(struct socket_link *link, uint32_t controller);

#endif
