/* The kernel-stream sockets. A message has two parts: a stream's id, and {"data": [...]}. */
#include <stdio.h>
#include <string.h>

#include "sim/server/request.h"
#include "sim/server/state.h"

/* A move's output is one message, unless that would be longer than this. */
#define LONGEST_MESSAGE (16 * MIB)

enum {
    MESSAGES_PER_TURN = 256
};

static void send_output(struct station *station, uint8_t stream)
{
    char id[4];
    zmq_msg_t message;

    if (!byte_array_finish(&station->output[stream], &message)) {
        station->server->cluster->runtime.out_of_memory = true;
        return;
    }
    snprintf(id, sizeof id, "%u", stream);
    zmq_send(station->stream_out, id, strlen(id), ZMQ_SNDMORE);
    if (zmq_msg_send(&message, station->stream_out, 0) < 0) {
        zmq_msg_close(&message);
    }
}

void streams_publish(struct station *station, uint8_t stream, const struct payload *data, bool last)
{
    struct byte_array *const output = &station->output[stream];
    uint8_t bytes[BURST_BYTES];

    if (!station->stream_out) {
        return;
    }
    if (!output->text && !output->has_failed) {
        byte_array_open(output, "{\"data\":[");
    }
    payload_read(data, bytes, data->bytes);
    byte_array_add(output, bytes, data->bytes);
    if (last || output->length >= LONGEST_MESSAGE) {
        send_output(station, stream);
    }
}

void streams_discard(struct station *station)
{
    for (uint32_t stream = 0; stream < STREAM_IDS; stream++) {
        byte_array_discard(&station->output[stream]);
    }
}

static void take_input(struct station *station, zmq_msg_t *body)
{
    struct request request;
    struct error error;

    if (request_parse(zmq_msg_data(body), zmq_msg_size(body), KEY_DATA, &request, &error) &&
        request_has_bytes(&request, KEY_DATA, &error)) {
        access_stream_in(station->server->cluster, station->rank, request.bytes,
                         request.byte_count);
    } else {
        server_note(station->server, NOTE_WARNING, station->rank,
                    "rank %u drops a message on its kernel stream: %s", station->rank, error.text);
    }
    request_destroy(&request);
}

/* The card has one input stream, so the id in the first part makes no difference. */
void streams_serve(struct station *station)
{
    zmq_msg_t part;

    zmq_msg_init(&part);
    for (uint32_t served = 0;
         served < MESSAGES_PER_TURN && zmq_msg_recv(&part, station->stream_in, ZMQ_DONTWAIT) >= 0;
         served++) {
        if (!zmq_msg_more(&part)) {
            take_input(station, &part);
        }
    }
    zmq_msg_close(&part);
}
