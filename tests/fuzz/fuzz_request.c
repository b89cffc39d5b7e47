/*
 * ACCL's socket protocol, over sockets within the process. See server_rig.h for the script.
 *
 *   qR JSON  a request to rank R      +R  a client connects     tN  N tenths of a second pass
 *   sR JSON  a kernel's message       -R  it disconnects        aN JSON  an emulator's reply
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/backends/emulator_reply.h"
#include "sim/server/request.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/server_rig.h"

enum {
    CONNECTION = -1, /* what ZeroMQ calls any that is within the process */
    READ_MEMORY = 2,
    POLL_CALL = 6,
    MOST_READ_BYTES = 64 * KIB,
};

struct channel {
    void *ours;
    void *servers;
};

/* They outlast a server, because making them takes longer than most scripts. */
static struct wiring {
    struct channel commands;
    struct channel stream_in;
    struct channel stream_out;
} wirings[RIG_RANKS];

static struct channel connect_pair(void *context, int our_type, int servers_type)
{
    const struct channel channel = {zmq_socket(context, our_type),
                                    zmq_socket(context, servers_type)};
    const int no_limit = 0;
    char address[48];

    snprintf(address, sizeof address, "inproc://%p", channel.ours);
    zmq_setsockopt(channel.servers, ZMQ_SNDHWM, &no_limit, sizeof no_limit);
    const bool ok =
        zmq_bind(channel.servers, address) == 0 && zmq_connect(channel.ours, address) == 0;

    assert(ok);
    return channel;
}

static void make_wirings(void)
{
    void *const context = zmq_ctx_new();

    zmq_ctx_set(context, ZMQ_IO_THREADS, 0);
    for (uint32_t rank = 0; rank < RIG_RANKS; rank++) {
        wirings[rank] = (struct wiring){connect_pair(context, ZMQ_REQ, ZMQ_ROUTER),
                                        connect_pair(context, ZMQ_PAIR, ZMQ_PAIR),
                                        connect_pair(context, ZMQ_PAIR, ZMQ_PAIR)};
    }
}

static void lend_sockets(struct station *station, const struct wiring *wiring)
{
    station->commands = wiring->commands.servers;
    station->stream_in = wiring->stream_in.servers;
    station->stream_out = wiring->stream_out.servers;
}

static bool has_number(const struct request *request, enum request_key key, uint64_t least,
                       uint64_t most)
{
    return request->kinds[key] == VALUE_NUMBER && request->numbers[key] >= least &&
           request->numbers[key] <= most;
}

/* There is just one, the backend can read it, and a refusal gives its cause. */
static void check_reply(void *socket, const struct request *request)
{
    static uint8_t bytes[MOST_READ_BYTES];
    struct emulator_reply reply = {.wants_word = has_number(request, KEY_TYPE, 0, 0)};
    zmq_msg_t message;

    if (has_number(request, KEY_TYPE, READ_MEMORY, READ_MEMORY)) {
        reply.bytes = bytes;
        reply.byte_count = clip(request->numbers[KEY_LEN], MOST_READ_BYTES);
    }
    zmq_msg_init(&message);
    const int length = zmq_msg_recv(&message, socket, ZMQ_DONTWAIT);
    const bool is_sound =
        length > 0 && emulator_reply_read(zmq_msg_data(&message), (size_t)length, &reply);

    assert(is_sound);
    assert(reply.status == 0 || memmem(zmq_msg_data(&message), (size_t)length, "\"error\"", 7) ||
           (reply.status == 1 && has_number(request, KEY_TYPE, POLL_CALL, POLL_CALL)));
    zmq_msg_close(&message);
}

static void ask(struct server_rig *rig, struct station *station, const struct script_line *line)
{
    void *const socket = wirings[station->rank].commands.ours;
    struct request request;
    struct error error;

    request_parse(line->matter, line->length, KEY_WDATA, &request, &error);

    /* A long read that is within the limit only takes the time that it must. */
    if (!has_number(&request, KEY_TYPE, READ_MEMORY, READ_MEMORY) ||
        !has_number(&request, KEY_LEN, MOST_READ_BYTES + 1, REQUEST_MAX_BYTES)) {
        zmq_send(socket, line->matter, line->length, 0);
        commands_serve(station);
        rig_turn(rig, NS_PER_MS);
        check_reply(socket, &request);
    }
    request_destroy(&request);
}

static void stream_in(struct station *station, const struct script_line *line)
{
    void *const socket = wirings[station->rank].stream_in.ours;

    zmq_send(socket, "0", 1, ZMQ_SNDMORE);
    zmq_send(socket, line->matter, line->length, 0);
    streams_serve(station);
}

/* What a card streams out must be fit to stream in. */
static void check_output(const struct wiring *wiring)
{
    zmq_msg_t part;

    zmq_msg_init(&part);
    while (zmq_msg_recv(&part, wiring->stream_out.ours, ZMQ_DONTWAIT) >= 0) {
        struct request request = {0};
        struct error error;
        const bool is_sound =
            zmq_msg_more(&part) ||
            (request_parse(zmq_msg_data(&part), zmq_msg_size(&part), KEY_DATA, &request, &error) &&
             request_has_bytes(&request, KEY_DATA, &error));

        assert(is_sound);
        request_destroy(&request);
    }
    zmq_msg_close(&part);
}

/* It is for a word, or for so many bytes. */
static void read_reply(const struct script_line *line)
{
    const size_t count = line->subject % 16;
    struct emulator_reply reply = {
        .wants_word = count == 0, .bytes = count > 0 ? malloc(count) : NULL, .byte_count = count};

    emulator_reply_read(line->matter, line->length, &reply);
    free(reply.bytes);
}

static void play(struct server_rig *rig, const struct script_line *line)
{
    struct station *const station = &rig->server->stations[line->subject % RIG_RANKS];

    switch (line->verb) {
    case 'q':
        ask(rig, station, line);
        return;
    case 'a':
        read_reply(line);
        return;
    case 's':
        stream_in(station, line);
        break;
    case '+':
        connections_add(station, CONNECTION);
        break;
    case '-':
        programs_note_disconnection(station, CONNECTION);
        break;
    default:
        break;
    }
    rig_turn(rig, line->verb == 't' ? line->subject % 16 * (100 * NS_PER_MS) : 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct server_rig rig;
    struct script_line line;

    if (!wirings[0].commands.ours) {
        make_wirings();
    }
    rig_open(&rig, bytes, length);
    for (uint32_t rank = 0; rank < RIG_RANKS; rank++) {
        lend_sockets(&rig.server->stations[rank], &wirings[rank]);
    }
    while (rig_next_line(&rig, &line)) {
        play(&rig, &line);
    }
    for (uint32_t rank = 0; rank < RIG_RANKS; rank++) {
        check_output(&wirings[rank]);
        lend_sockets(&rig.server->stations[rank], &(struct wiring){0});
    }
    rig_close(&rig);
    return 0;
}
