/* The other end of a command socket, and the way to answer it. */
#ifndef SIM_SERVER_CLIENT_H
#define SIM_SERVER_CLIENT_H

#include <stdbool.h>
#include <stdint.h>
#include <zmq.h>

#include "core/util.h"

enum {
    ENVELOPE_MAX_FRAMES = 4
};

struct client {
    uint64_t id;
    int connection; /* as the socket's monitor names it */
};

/* The frames before a request's body, which lead the reply back. It must be answered once. */
struct envelope {
    void *socket;
    struct client client;
    uint32_t frame_count;
    zmq_msg_t frames[ENVELOPE_MAX_FRAMES];
};

/* Returns false if no request is waiting. Otherwise the caller closes `body`. */
bool envelope_receive(void *socket, struct envelope *envelope, zmq_msg_t *body);

/* Moves an envelope, whose frames may not be copied as bytes. */
void envelope_move(struct envelope *to, struct envelope *from);

/* Consumes the message. */
void envelope_reply(struct envelope *envelope, zmq_msg_t *message);

void envelope_reply_json(struct envelope *envelope, const char *format, ...) PRINTF_LIKE(2);

#endif
