#include "sim/server/client.h"

#include <string.h>
#include <xxhash.h>

#include "core/error.h"

bool envelope_receive(void *socket, struct envelope *envelope, zmq_msg_t *body)
{
    *envelope = (struct envelope){.socket = socket};
    zmq_msg_init(body);
    if (zmq_msg_recv(body, socket, ZMQ_DONTWAIT) < 0) {
        zmq_msg_close(body);
        return false;
    }
    envelope->client.id = XXH3_64bits(zmq_msg_data(body), zmq_msg_size(body));

    /* The envelope ends at the empty frame of a REQ socket. Of the rest, the last part counts. */
    for (bool in_envelope = true; zmq_msg_more(body); zmq_msg_recv(body, socket, 0)) {
        if (in_envelope && envelope->frame_count < ENVELOPE_MAX_FRAMES) {
            zmq_msg_t *const frame = &envelope->frames[envelope->frame_count++];

            in_envelope = zmq_msg_size(body) > 0;
            zmq_msg_init(frame);
            zmq_msg_move(frame, body);
        }
    }
    envelope->client.connection = zmq_msg_get(body, ZMQ_SRCFD);
    return true;
}

void envelope_move(struct envelope *to, struct envelope *from)
{
    *to = (struct envelope){from->socket, from->client, .frame_count = from->frame_count};
    for (uint32_t index = 0; index < from->frame_count; index++) {
        zmq_msg_init(&to->frames[index]);
        zmq_msg_move(&to->frames[index], &from->frames[index]);
    }
    from->frame_count = 0;
}

/* A reply to a client that has left is dropped. */
static void send_frame(void *socket, zmq_msg_t *frame, int flags)
{
    if (zmq_msg_send(frame, socket, flags | ZMQ_DONTWAIT) < 0) {
        zmq_msg_close(frame);
    }
}

void envelope_reply(struct envelope *envelope, zmq_msg_t *message)
{
    for (uint32_t index = 0; index < envelope->frame_count; index++) {
        send_frame(envelope->socket, &envelope->frames[index], ZMQ_SNDMORE);
    }
    envelope->frame_count = 0;
    send_frame(envelope->socket, message, 0);
}

void envelope_reply_json(struct envelope *envelope, const char *format, ...)
{
    struct error json;
    va_list arguments;
    zmq_msg_t message;

    va_start(arguments, format);
    error_set_list(&json, format, arguments);
    va_end(arguments);
    if (zmq_msg_init_size(&message, strlen(json.text)) == 0) {
        memcpy(zmq_msg_data(&message), json.text, zmq_msg_size(&message));
    } else {
        zmq_msg_init(&message);
    }
    envelope_reply(envelope, &message);
}
